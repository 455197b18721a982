package dev.heddle.language.derivative;

import dev.heddle.language.array.Reduction;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Gives each float reduction a derivative. Its value stays the reduction's own, in the order that
 * the language promises, and its slope is that of a plain loop, whose value nothing reads.
 */
final class Surrogates extends Rewriter {
  private final EmitContext context;

  private Surrogates(EmitContext context) {
    super(context.ir());
    this.context = context;
  }

  static List<Statement> add(EmitContext context, List<Statement> body) {
    return new Surrogates(context).copied(body);
  }

  @Override
  void copy(Statement statement) {
    switch (statement) {
      case Statement.Reduce s when s.target().type().isFloat() -> reduction(s);
      case Statement.Assign(Variable target, Expression.Combine collective, var _)
          when target.type().isFloat() && collective.op() != Op.ADD ->
          extremum(target, collective);
      default -> ir.emit(statement instanceof Statement.Reduce ? statement : copied(statement));
    }
  }

  private void reduction(Statement.Reduce reduce) {
    ScalarType type = reduce.target().type();
    Reduction kind = reduce.reduction();
    Copier original = new Copier(ir);
    original.copy(reduce);
    Operand value = original.read(reduce.target());
    boolean isExtremum = kind == Reduction.MIN || kind == Reduction.MAX;
    Variable total = ir.slot(new Constant(type, type.encode(kind == Reduction.PROD ? 1 : 0)));
    Variable winners = ir.slot(Constant.i64(0));
    ir.forEach(
        reduce.shape(),
        position -> {
          Copier element = new Copier(ir);
          IntStream.range(0, position.size())
              .forEach(axis ->
                  element.names.put(reduce.indices().get(axis), ir.snapshot(position.get(axis))));
          copy(element.copied(reduce.body()));
          ir.moveTo(reduce.site());
          Operand term = element.read(reduce.element());
          if (isExtremum) {
            Operand wins = wins(term, value);
            ir.assign(winners, ir.apply(Op.ADD, winners, ir.convert(wins, ScalarType.I64)));
            term = ir.select(wins, term, new Constant(type, 0));
          }
          ir.assign(total, ir.apply(kind == Reduction.PROD ? Op.MUL : Op.ADD, total, term));
        });
    boolean divides = kind == Reduction.MEAN && reduce.extent() == Statement.Reduce.Extent.LINE;
    withSlope(
        reduce.target(),
        value,
        isExtremum
            ? average(total, winners)
            : divides ? average(total, ir.size(reduce.shape())) : total);
  }

  private void extremum(Variable target, Expression.Combine collective) {
    Operand value = ir.temporary(collective);
    Operand wins = wins(collective.value(), value);
    Operand total =
        ir.temporary(
            new Expression.Combine(
                collective.scope(),
                Op.ADD,
                false,
                ir.select(wins, collective.value(), new Constant(target.type(), 0))));
    withSlope(
        target,
        value,
        average(
            total,
            ir.temporary(
                new Expression.Combine(
                    collective.scope(), Op.ADD, false, ir.convert(wins, ScalarType.I32)))));
  }

  private Operand wins(Operand element, Operand extremum) {
    return ir.apply(Op.OR, ir.apply(Op.EQ, element, extremum), ir.apply(Op.NE, element, element));
  }

  private Operand average(Operand total, Operand count) {
    return ir.apply(Op.DIV, total, ir.convert(count, total.type()));
  }

  private void withSlope(Variable target, Operand value, Operand surrogate) {
    ir.assign(
        target,
        context.apply(Operation.of(Op.WITH_SLOPE, target.type()), List.of(value, surrogate)));
  }
}
