package dev.heddle.language.derivative;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Emits copies of statements, with variables and labels of their own. It copies each statement at
 * most once.
 */
class Copier {
  final IrBuilder ir;
  final Map<Operand, Operand> names = new HashMap<>();
  final Map<Label, Label> labels = new HashMap<>();
  final Map<Buffer, Buffer> buffers = new HashMap<>();

  /** False if code is to follow the copy of a kernel's body. */
  boolean endsWorkItem = true;

  Copier(IrBuilder ir) {
    this.ir = ir;
  }

  /** What stands for an operand in the copies. */
  Operand read(Operand original) {
    return names.getOrDefault(original, original);
  }

  Variable define(Variable original) {
    return (Variable)
        names.computeIfAbsent(
            original, _ -> ir.variable(original.name(), original.type(), original.role()));
  }

  Buffer buffer(Buffer original) {
    return buffers.getOrDefault(original, original);
  }

  void copy(List<Statement> body) {
    for (Statement statement : body) {
      ir.moveTo(statement.site());
      copy(statement);
    }
  }

  /** A subclass overrides it to change some statements, at any depth. */
  void copy(Statement statement) {
    ir.emit(copied(statement));
  }

  final List<Statement> copied(List<Statement> body) {
    return ir.capture(() -> copy(body));
  }

  final Statement copied(Statement original) {
    Statement copy =
        switch (original) {
          case Statement.Block s -> {
            Label label =
                new Label(
                    s.label().kind() == Label.Kind.FINISH && !endsWorkItem
                        ? Label.Kind.RETURN
                        : s.label().kind());
            labels.put(s.label(), label);
            yield new Statement.Block(label, copied(s.body()), s.site());
          }
          case Statement.Exit s ->
              new Statement.Exit(labels.getOrDefault(s.label(), s.label()), s.site());
          default -> head(original).mapBodies(this::copied);
        };
    ir.moveTo(original.site());
    return copy;
  }

  /** The copy of a statement, but for the statements inside it. */
  final Statement head(Statement original) {
    return withBuffer(original.map(this::read, this::define, original.site()), this::buffer);
  }

  /** The copy of a loop, from its {@link #head} and a body that is already copied. */
  final Statement withBody(Statement head, List<Statement> body) {
    return head instanceof Statement.For s
        ? new Statement.For(s.counter(), s.start(), s.end(), copied(s.finish()), body, s.site())
        : new Statement.Loop(body, head.site());
  }

  /** Emits a custom call as the plain copies that it comes to. */
  final void copyValues(Statement.Call call) {
    int first = call.arguments().size() - call.results().size();
    for (int i = 0; i < call.results().size(); i++) {
      Operand value = read(call.arguments().get(first + i));
      ir.assign(define(call.results().get(i)), value);
    }
  }

  /** Emits a statement, without what it says only for a later derivative. */
  final void copyForLastTime(Statement statement) {
    switch (statement) {
      case Statement.Call call -> copyValues(call);
      case Statement.Assign(Variable target, Expression.Apply apply, var _)
          when apply.operation().op() == Op.WITH_SLOPE -> {
        Operand value = read(apply.operands().getFirst());
        ir.assign(define(target), value);
      }
      default -> ir.emit(copied(statement));
    }
  }

  static Statement withBuffer(Statement statement, UnaryOperator<Buffer> replace) {
    return switch (statement) {
      case Statement.Store s ->
          new Statement.Store(
              replace.apply(s.buffer()), s.offset(), s.subscripts(), s.value(), s.site());
      case Statement.Assign(Variable target, Expression.Load load, Site site) ->
          new Statement.Assign(
              target,
              new Expression.Load(replace.apply(load.buffer()), load.offset(), load.subscripts()),
              site);
      case Statement.Assign(Variable target, Expression.Atomic atomic, Site site) ->
          new Statement.Assign(
              target,
              new Expression.Atomic(atomic.op(), replace.apply(atomic.buffer()), atomic.operands()),
              site);
      default -> statement;
    };
  }
}
