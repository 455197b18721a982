package dev.heddle.language.derivative;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Brings a body to the form that both modes take. It has no output for tools, each access has one
 * offset, and only a copy reads a variable that is assigned more than once or outside its loop.
 */
final class Normalization extends Rewriter {
  private final Map<List<Object>, Variable> elements = new LinkedHashMap<>();
  private final Set<Buffer> indexed = new HashSet<>();
  private final Predicate<Buffer> isExternal;

  private Normalization(IrBuilder ir, List<Statement> body, Predicate<Buffer> isExternal) {
    super(ir);
    this.isExternal = isExternal;
    Nesting nesting = new Nesting(body, true);
    Map<Operand, Statement> loopOf = new HashMap<>();
    for (Statement statement : nesting.all()) {
      Buffer buffer = statement.touched();
      if (buffer != null && !(statement.operands().getFirst() instanceof Constant)) {
        indexed.add(buffer);
      }
      for (Operand operand : statement.operands()) {
        if (operand instanceof Variable variable
            && !nesting.contains(loopOf.get(variable), statement)) {
          names.computeIfAbsent(
              variable, _ -> ir.variable("", variable.type(), Variable.Role.SLOT));
        }
      }
      Statement scope = nesting.scope(statement);
      if (scope != null && scope.isLoop()) {
        statement.defined().stream()
            .filter(Normalization::isTemporary)
            .forEach(variable -> loopOf.put(variable, scope));
      }
    }
  }

  /** {@code memory} is as for {@link Slicer}. */
  static List<Statement> run(
      EmitContext context,
      List<Statement> input,
      Predicate<Buffer> isExternal,
      Function<Buffer, Object> memory) {
    IrBuilder ir = context.ir();
    List<Statement> body =
        Surrogates.add(context, Slicer.run(withoutOutput(ir, input), isExternal, memory));
    Normalization pass = new Normalization(ir, body, isExternal);
    List<Statement> rest = pass.copied(body);
    return Slicer.run(
        ir.capture(() -> {
          pass.elements
              .values()
              .forEach(element -> ir.assign(element, new Constant(element.type(), 0)));
          rest.forEach(ir::emit);
        }),
        isExternal,
        memory);
  }

  static List<Statement> withoutOutput(IrBuilder ir, List<Statement> body) {
    return new Rewriter(ir) {
      @Override
      void copy(Statement statement) {
        switch (statement) {
          case Statement.Print _, Statement.Count _ -> {}
          case Statement.Store s ->
              ir.store(s.buffer(), ir.flatten(s.offset(), s.subscripts()), s.value());
          case Statement.Assign(Variable target, Expression.Load load, Site site) ->
              ir.emit(
                  new Statement.Assign(
                      target,
                      new Expression.Load(
                          load.buffer(), ir.flatten(load.offset(), load.subscripts()), List.of()),
                      site));
          default -> super.copy(statement);
        }
      }
    }.copied(body);
  }

  static boolean isTemporary(Operand operand) {
    return operand instanceof Variable variable && variable.role() == Variable.Role.TEMPORARY;
  }

  @Override
  void copy(Statement statement) {
    Statement renamed = statement.map(this::read, this::define, statement.site());
    Buffer buffer = statement.touched();
    // An array that only constants index is so many variables, which need no tape unless a loop
    // carries them.
    if (buffer != null
        && buffer.space() == Buffer.Space.PRIVATE
        && !indexed.contains(buffer)
        && !isExternal.test(buffer)) {
      Variable element =
          elements.computeIfAbsent(
              List.of(buffer, statement.operands().getFirst()),
              _ -> ir.variable("", buffer.type(), Variable.Role.SLOT));
      if (renamed instanceof Statement.Store store) {
        move(element, store.value());
      } else {
        move(renamed.defined().getFirst(), element);
      }
    } else if (renamed
        instanceof Statement.Assign(Variable target, Expression.Copy(Operand source), var _)) {
      move(target, source);
    } else if (statement instanceof Statement.Block || statement instanceof Statement.Exit) {
      super.copy(statement);
    } else {
      // So that the way back finds each result in a temporary too.
      Map<Variable, Variable> results = new LinkedHashMap<>();
      boolean computes =
          statement instanceof Statement.Assign
              || statement instanceof Statement.Call
              || statement instanceof Statement.Reduce;
      Statement head =
          renamed.map(
              ir::snapshot,
              target ->
                  computes && !isTemporary(target)
                      ? results.computeIfAbsent(
                          target, _ -> ir.variable("", target.type(), Variable.Role.TEMPORARY))
                      : target,
              statement.site());
      ir.emit(head.mapBodies(this::copied));
      ir.moveTo(statement.site());
      results.forEach(ir::assign);
    }
  }

  private void move(Variable target, Operand source) {
    ir.assign(target, isTemporary(target) ? source : ir.snapshot(source));
  }
}
