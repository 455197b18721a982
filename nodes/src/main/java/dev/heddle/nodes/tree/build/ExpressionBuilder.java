package dev.heddle.nodes.tree.build;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.Scope;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.tree.call.MethodCallNode;
import dev.heddle.nodes.tree.expression.ArrayLiteralNode;
import dev.heddle.nodes.tree.expression.ConditionalNode;
import dev.heddle.nodes.tree.expression.ConstantNode;
import dev.heddle.nodes.tree.expression.DefaultTypeNode;
import dev.heddle.nodes.tree.expression.FormatNode;
import dev.heddle.nodes.tree.expression.LogicalNode;
import dev.heddle.nodes.tree.expression.MatrixProductNode;
import dev.heddle.nodes.tree.expression.MemberNodeGen;
import dev.heddle.nodes.tree.expression.MergeNode;
import dev.heddle.nodes.tree.expression.NotNode;
import dev.heddle.nodes.tree.expression.RecordNode;
import dev.heddle.nodes.tree.expression.TupleNode;
import dev.heddle.nodes.tree.index.IndexNode;
import dev.heddle.nodes.tree.index.SubscriptsNode;
import dev.heddle.nodes.tree.operator.ChainNode;
import dev.heddle.nodes.tree.operator.OperatorNode;
import dev.heddle.nodes.tree.variable.ReadGlobalNode;
import dev.heddle.nodes.tree.variable.ReadLocalNodeGen;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Scalars;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the expressions of one scope, and decides where literals stop adapting. */
final class ExpressionBuilder {
  private static final int LONGEST_SUBJECT = 40;

  private final Scope scope;
  private final Globals globals;
  private final CoverageBuilder counting;
  private final boolean checksNans;
  private final Function<Definition, ExpressionNode> lambdas;

  ExpressionBuilder(
      Scope scope,
      Globals globals,
      CoverageBuilder counting,
      boolean checksNans,
      Function<Definition, ExpressionNode> lambdas) {
    this.checksNans = checksNans;
    this.counting = counting;
    this.scope = scope;
    this.globals = globals;
    this.lambdas = lambdas;
  }

  /** An expression whose value is stored or passed on, and so is never a literal. */
  ExpressionNode value(Expr expr) {
    if (expr instanceof Expr.Constant(Literal literal, Span span)
        && literal.fits(literal.ownType())) {
      return new ConstantNode(span, Scalars.withDefaultType(literal));
    }
    return mayBeLiteral(expr) ? new DefaultTypeNode(operand(expr)) : operand(expr);
  }

  /**
   * Whether it is one cannot be told before it runs: {@code pi} or {@code sqrt} may be shadowed.
   */
  private boolean mayBeLiteral(Expr expr) {
    return switch (expr) {
      case Expr.Constant e -> e.value() instanceof Literal;
      case Expr.Imaginary _ -> true;
      case Expr.Name e -> scope.slot(e.name()) < 0 || scope.constDeclaration(e.name()) != null;
      case Expr.Unary e -> mayBeLiteral(e.operand());
      case Expr.Binary e ->
          !e.op().isComparison() && mayBeLiteral(e.right()) && mayBeLiteral(e.left());
      case Expr.Call e ->
          !e.arguments().isEmpty() && e.arguments().stream().allMatch(this::mayBeLiteral);
      default -> false;
    };
  }

  /** An expression for a parent that adapts literals. */
  ExpressionNode operand(Expr expr) {
    Span span = expr.span();
    return switch (expr) {
      case Expr.Constant e -> new ConstantNode(span, e.value());
      case Expr.Imaginary e ->
          new ConstantNode(
              span, new ComplexValue(new Literal.Real(0), new Literal.Real(e.value())));
      case Expr.None _ -> new ConstantNode(span, None.VALUE);
      case Expr.Name e -> {
        int slot = scope.slot(e.name());
        yield slot < 0
            ? new ReadGlobalNode(span, globals.cell(e.name()))
            : ReadLocalNodeGen.create(span, slot, globals);
      }
      case Expr.Format e ->
          new FormatNode(
              span,
              values(e.pieces().stream().map(Expr.Piece::value).toList()),
              e.pieces().stream().map(Expr.Piece::format).toList());
      case Expr.ArrayOf e -> arrayLiteral(e);
      case Expr.TupleOf e -> new TupleNode(span, values(e.elements()));
      case Expr.RecordOf e -> new RecordNode(span, e.names(), values(e.values()));
      case Expr.Merge e -> new MergeNode(span, values(e.records()));
      case Expr.Lambda e -> lambdas.apply(e.definition());
      case Expr.Unary e -> new OperatorNode(span, e.op(), fused(e.operand()));
      case Expr.Binary e -> {
        OperatorNode node = new OperatorNode(span, e.op(), fused(e.left()), fused(e.right()));
        if (checksNans(span)) {
          node.operation().checkNans();
        }
        yield node;
      }
      case Expr.MatrixProduct e ->
          new MatrixProductNode(span, value(e.left()), value(e.right()), checksNans(span));
      case Expr.Chain e -> new ChainNode(span, e.ops(), operands(e.operands()));
      case Expr.Not e -> new NotNode(span, value(e.operand()));
      case Expr.Logical e ->
          new LogicalNode(span, e.isAnd(), condition(e.left()), value(e.right()));
      case Expr.Conditional e ->
          new ConditionalNode(
              span, condition(e.condition()), value(e.then()), value(e.otherwise()));
      case Expr.Call e -> call(e);
      case Expr.Index e -> index(e);
      case Expr.Member e ->
          MemberNodeGen.create(
              span,
              e.name(),
              e.target() instanceof Expr.Index rows ? index(rows, e.name()) : value(e.target()));
    };
  }

  /** The prelude makes NaNs on purpose. */
  boolean checksNans(Span span) {
    return checksNans && !span.source().isInternal();
  }

  private ExpressionNode call(Expr.Call call) {
    ExpressionNode node;
    CallNode invoker;
    Object builtin =
        call.callee() instanceof Expr.Member member
            ? MethodCallNode.meaning(globals.builtin(member.name()))
            : null;
    if (builtin != null
        && call.callee() instanceof Expr.Member(Expr receiver, String name, var _)) {
      MethodCallNode method =
          new MethodCallNode(
              call.span(),
              name,
              builtin,
              Stream.concat(Stream.of(stored(receiver)), call.arguments().stream().map(this::fused))
                  .toList(),
              call.names());
      node = method;
      invoker = method.ofBuiltin();
    } else {
      invoker =
          new CallNode(
              call.span(),
              value(call.callee()),
              call.arguments().stream().map(this::fused).toList(),
              call.names());
      node = invoker;
    }
    if (checksNans(call.span())) {
      invoker.checkNans();
    }
    return node;
  }

  /** An operand whose elementwise work its parent takes over. */
  ExpressionNode fused(Expr expr) {
    return deferring(operand(expr));
  }

  /** A value that is stored in a view, which takes over its elementwise work. */
  ExpressionNode stored(Expr expr) {
    return deferring(value(expr));
  }

  private static ExpressionNode deferring(ExpressionNode node) {
    switch (node) {
      case OperatorNode operator -> operator.defer();
      case CallNode call -> call.defer();
      case MethodCallNode method -> method.ofBuiltin().defer();
      case DefaultTypeNode typed -> deferring(typed.operand());
      case ConditionalNode choice -> {
        deferring(choice.then());
        deferring(choice.otherwise());
      }
      default -> {}
    }
    return node;
  }

  /** An expression that chooses what runs next. */
  ExpressionNode condition(Expr expr) {
    return counting.condition(value(expr));
  }

  private List<ExpressionNode> values(List<Expr> exprs) {
    return exprs.stream().map(this::value).toList();
  }

  private List<ExpressionNode> operands(List<Expr> exprs) {
    return exprs.stream().map(this::operand).toList();
  }

  /** Takes in inner brackets for as long as every element is one, and they are equally long. */
  private ExpressionNode arrayLiteral(Expr.ArrayOf literal) {
    LongStream.Builder shape = LongStream.builder();
    List<Expr> leaves = List.of(literal);
    while (!leaves.isEmpty()
        && leaves.getFirst() instanceof Expr.ArrayOf first
        && sameLength(leaves, first.elements().size())) {
      shape.add(first.elements().size());
      leaves = leaves.stream().flatMap(row -> ((Expr.ArrayOf) row).elements().stream()).toList();
    }
    return new ArrayLiteralNode(literal.span(), shape.build().toArray(), operands(leaves));
  }

  private static boolean sameLength(List<Expr> rows, int length) {
    return rows.stream()
        .allMatch(row -> row instanceof Expr.ArrayOf array && array.elements().size() == length);
  }

  /** For {@code rows.field}. */
  IndexNode index(Expr.Index rows, String field) {
    IndexNode node = index(rows);
    node.useOnly(field);
    return node;
  }

  IndexNode index(Expr.Index index) {
    ExpressionNode target = value(index.target());
    int count = index.subscripts().size();
    Expr.Form[] forms = new Expr.Form[count];
    boolean[] fromEnd = new boolean[SubscriptsNode.PARTS * count];
    @Nullable ExpressionNode[] parts = new ExpressionNode[fromEnd.length];
    for (int i = 0; i < count; i++) {
      Expr.Subscript subscript = index.subscripts().get(i);
      forms[i] = subscript.form();
      for (int side = 0; side < 2; side++) {
        Expr.Bound bound = side == 0 ? subscript.low() : subscript.high();
        if (bound != null) {
          parts[SubscriptsNode.PARTS * i + side] = value(bound.value());
          fromEnd[SubscriptsNode.PARTS * i + side] = bound.fromEnd();
        }
      }
      parts[SubscriptsNode.PARTS * i + 2] =
          subscript.step() == null ? null : value(subscript.step());
    }
    Span written = index.target().span();
    boolean quotable =
        written.end() - written.start() <= LONGEST_SUBJECT && written.text().lines().count() == 1;
    SubscriptsNode subscripts =
        new SubscriptsNode(
            quotable ? "`" + written.text() + "`" : "the array", forms, fromEnd, parts);
    return new IndexNode(
        index.span(), target, subscripts, index.group() == null ? null : value(index.group()));
  }
}
