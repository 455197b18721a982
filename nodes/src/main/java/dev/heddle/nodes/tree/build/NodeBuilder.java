package dev.heddle.nodes.tree.build;

import com.oracle.truffle.api.instrumentation.StandardTags;
import com.oracle.truffle.api.instrumentation.Tag;
import com.oracle.truffle.api.nodes.RootNode;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.Capture;
import dev.heddle.language.names.Resolver;
import dev.heddle.language.names.Scope;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.Stmt;
import dev.heddle.nodes.runtime.CountedSlots;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeatNode;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.tree.base.SampledNode;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.tree.call.ParameterNode;
import dev.heddle.nodes.tree.coverage.Coverage;
import dev.heddle.nodes.tree.expression.ConstantNode;
import dev.heddle.nodes.tree.index.WriteIndexNode;
import dev.heddle.nodes.tree.statement.AssignNode;
import dev.heddle.nodes.tree.statement.BlockNode;
import dev.heddle.nodes.tree.statement.EvaluateNode;
import dev.heddle.nodes.tree.statement.ExtremumNode;
import dev.heddle.nodes.tree.statement.ForNode;
import dev.heddle.nodes.tree.statement.IfNode;
import dev.heddle.nodes.tree.statement.ImportNode;
import dev.heddle.nodes.tree.statement.JumpNode;
import dev.heddle.nodes.tree.statement.ReturnNode;
import dev.heddle.nodes.tree.statement.TryNode;
import dev.heddle.nodes.tree.statement.UpdateNode;
import dev.heddle.nodes.tree.statement.WhileNode;
import dev.heddle.nodes.tree.variable.UnpackNode;
import dev.heddle.nodes.tree.variable.WriteGlobalNode;
import dev.heddle.nodes.tree.variable.WriteLocalNode;
import dev.heddle.nodes.tree.variable.WriteLocalNodeGen;
import dev.heddle.nodes.tree.variable.WriteMemberNode;
import dev.heddle.nodes.value.None;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds the statements of one scope. */
final class NodeBuilder {
  private final NodeContext context;
  private final Globals globals;
  private final Scope scope;
  private final CountedSlots slots;
  private final BitSet assigned = new BitSet();
  private final ExpressionBuilder expressions;

  private final CoverageBuilder counting;

  NodeBuilder(NodeContext context, Globals globals, Scope scope) {
    this(context, globals, scope, CoverageBuilder.NONE);
  }

  private NodeBuilder(NodeContext context, Globals globals, Scope scope, CoverageBuilder counting) {
    this.counting = counting;
    this.context = context;
    this.globals = globals;
    this.scope = scope;
    this.slots = new CountedSlots(context.state().references());

    this.expressions =
        new ExpressionBuilder(
            scope, globals, counting, context.state().checksNans(), this::closure);
  }

  static RootNode program(
      NodeContext context,
      Coverage coverage,
      SourceText source,
      List<Stmt> program,
      Globals globals) {
    List<Stmt> body = new ArrayList<>(program);
    if (!body.isEmpty() && body.getLast() instanceof Stmt.Evaluate(Expr value, Span span)) {
      body.set(body.size() - 1, new Stmt.Return(value, span));
    } else if (!body.isEmpty() && body.getLast() instanceof Stmt.Define last) {
      body.add(new Stmt.Result(last.name(), last.name().span()));
    }

    NodeBuilder builder =
        new NodeBuilder(
            context,
            globals,
            Resolver.program(body),
            new CoverageBuilder(coverage.of(source), null));
    return builder.root(
        source.name(), List.of(), body, new Span(source, 0, source.text().length()));
  }

  /** The builder for a function defined in this scope; a kernel's binder has no {@code span}. */
  NodeBuilder nested(Definition function, @Nullable Span span) {
    return new NodeBuilder(
        context, globals, scope.of(function), new CoverageBuilder(counting.file(), span));
  }

  Scope scope() {
    return scope;
  }

  ExpressionBuilder expressions() {
    return expressions;
  }

  HeddleRootNode root(String name, List<ParameterNode> parameters, List<Stmt> body, Span span) {
    int heading = scope.isTopLevel() ? 0 : span.line();
    StatementNode block =
        counting.calls(
            name,
            new BlockNode(
                span,
                counting.block(body, heading, this::statement),
                StandardTags.RootBodyTag.class,
                slots.references()));
    int[] captureSlots = scope.captures().stream().mapToInt(Capture::slot).toArray();
    int slotCount = scope.slots().size();
    IntStream.concat(parameters.stream().mapToInt(ParameterNode::slot), Arrays.stream(captureSlots))
        .filter(slot -> !assigned.get(slot))
        .forEach(slot -> slots.borrow(slot, slotCount));
    return new HeddleRootNode(
        context,
        name,
        scope.slots(),
        scope.constants(),
        new BodyNode(
            span,
            parameters,
            captureSlots,
            scope.selfSlot(),
            slots,
            scope.isTopLevel() ? null : heat(span, false),
            block));
  }

  private HeatNode heat(Span span, boolean countsSteps) {
    return new HeatNode(context, slots, span, countsSteps);
  }

  private ExpressionNode closure(Definition definition) {
    return FunctionBuilder.function(nested(definition, definition.span()), definition);
  }

  private StatementNode block(List<Stmt> body, Span span) {
    return block(body, span, null);
  }

  private StatementNode block(List<Stmt> body, Span span, @Nullable Class<? extends Tag> role) {
    return new BlockNode(
        span, counting.block(body, span.line(), this::statement), role, slots.references());
  }

  private StatementNode statement(Stmt statement) {
    StatementNode node = plainStatement(statement);
    return context.state().isSampled() && !scope.isKernel() && !node.span().source().isInternal()
        ? new SampledNode(context.state(), node)
        : node;
  }

  private StatementNode plainStatement(Stmt statement) {
    Span span = statement.span();
    return switch (statement) {
      case Stmt.Evaluate s -> new EvaluateNode(span, expressions.value(s.value()));
      case Stmt.Assign s when isExtremum(s) ->
          new ExtremumNode(span, target(s.target()), (CallNode) expressions.fused(s.value()));
      case Stmt.Assign s ->
          new AssignNode(
              span,
              target(s.target()),
              element(s.target()) != null
                  ? expressions.stored(s.value())
                  : expressions.value(s.value()));
      case Stmt.Update s -> update(s);
      case Stmt.Const s ->
          new AssignNode(span, variable(s.name(), true), expressions.operand(s.value()));
      case Stmt.If s ->
          new IfNode(
              span,
              expressions.condition(s.condition()),
              block(s.then(), span),
              block(s.otherwise(), span));
      case Stmt.While s ->
          new WhileNode(
              span,
              expressions.condition(s.condition()),
              block(s.body(), span),
              slots.references(),
              heat(span, true));
      case Stmt.For s ->
          new ForNode(
              span,
              target(s.variable()),
              expressions.value(s.sequence()),
              block(s.body(), span),
              slots,
              heat(
                  span,
                  s.sequence() instanceof Expr.Call call
                      && call.callee().span().text().equals("range")),
              scope.hidden(ForNode.SLOTS),
              counting.loop(span));
      case Stmt.Try s ->
          new TryNode(
              span,
              block(s.body(), span, StandardTags.TryBlockTag.class),
              target(s.error()),
              block(s.handler(), span));
      case Stmt.Break _ -> new JumpNode(span, true);
      case Stmt.Continue _ -> new JumpNode(span, false);
      case Stmt.Return s -> leave(s);
      case Stmt.Result s -> new ReturnNode(span, expressions.value(s.value()), false);
      case Stmt.Define s -> new AssignNode(span, target(s.name()), define(s.definition()));
      case Stmt.Import s ->
          new ImportNode(span, s.path(), globals, s.alias() == null ? null : target(s.alias()));
      case Stmt.Broken _ -> throw new IllegalArgumentException("a syntax error at " + span);
    };
  }

  private StatementNode update(Stmt.Update update) {
    Expr target = update.target();
    UpdateNode node =
        new UpdateNode(
            update.span(),
            update.op(),
            target(target),
            element(target) == null ? expressions.value(target) : null,
            expressions.fused(update.value()));
    if (expressions.checksNans(update.span())) {
      node.operation().checkNans();
    }
    return node;
  }

  /** The index expression that a target is, or is a member of. */
  private static Expr.@Nullable Index element(Expr target) {
    return (target instanceof Expr.Member member ? member.target() : target)
            instanceof Expr.Index index
        ? index
        : null;
  }

  private StatementNode leave(Stmt.Return statement) {
    Expr value = statement.value();

    return new ReturnNode(
        statement.span(),
        value == null ? new ConstantNode(statement.span(), None.VALUE) : expressions.value(value),
        true);
  }

  private ExpressionNode define(Definition definition) {
    Definition.KernelHeader header = definition.kernel();
    return header == null ? closure(definition) : KernelBuilder.kernel(this, definition, header);
  }

  private static boolean isExtremum(Stmt.Assign assign) {
    return assign.target() instanceof Expr.Index target
        && assign.value()
            instanceof Expr.Call(Expr.Name callee, List<Expr> arguments, List<String> names, var _)
        && (callee.name().equals("min") || callee.name().equals("max"))
        && arguments.size() == 2
        && names.isEmpty()
        && arguments.getFirst() instanceof Expr.Index element
        && element
            .span()
            .text()
            .replaceAll("\\s", "")
            .equals(target.span().text().replaceAll("\\s", ""));
  }

  private TargetNode target(Expr target) {
    return switch (target) {
      case Expr.TupleOf tuple ->
          new UnpackNode(tuple.span(), tuple.elements().stream().map(this::target).toList());
      case Expr.Index index -> new WriteIndexNode(expressions.index(index));
      case Expr.Member(Expr.Index rows, String name, var _) ->
          new WriteIndexNode(expressions.index(rows, name));
      case Expr.Member member -> new WriteMemberNode(member.span(), member.name());
      default -> variable((Expr.Name) target, false);
    };
  }

  private TargetNode variable(Expr.Name name, boolean declaresConst) {
    if (scope.isTopLevel()) {
      return new WriteGlobalNode(name.span(), globals.cell(name.name()), declaresConst);
    }

    assigned.set(scope.slot(name.name()));
    return local(name);
  }

  WriteLocalNode local(Expr.Name name) {
    return WriteLocalNodeGen.create(name.span(), slots, scope.slot(name.name()));
  }
}
