package dev.heddle.language.pass;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An innermost loop in the form that {@code for} has: it leaves once its counter, which is never
 * negative, has reached the number of turns, and it steps the counter last.
 *
 * @param offsets for each variable that is the counter plus something fixed, that something
 */
record CountedLoop(
    Statement.Loop statement,
    Variable counter,
    Operand turns,
    Statement.Exit exit,
    List<Variable> assigned,
    Map<Operand, Operand> offsets) {
  /** Null unless the loop has that form, and at most {@code largest} statements. */
  static @Nullable CountedLoop of(Statement.Loop loop, int largest) {
    return of(loop, largest, _ -> false);
  }

  /** The same, but it may hold loops that {@code isAllowed}. */
  static @Nullable CountedLoop of(
      Statement.Loop loop, int largest, Predicate<Statement.Loop> isAllowed) {
    List<Statement> turn = loop.body();
    List<Statement> all = Statement.all(turn);
    if (!loop.counted()
        || turn.size() < 4
        || all.size() > largest
        || all.stream()
            .anyMatch(s ->
                (s instanceof Statement.Loop inner && !isAllowed.test(inner))
                    || s instanceof Statement.Barrier
                    || s instanceof Statement.Assign(var _, Expression.Collective _, var _))
        || !(turn.get(0) instanceof Statement.Assign(Variable done, Expression.Apply test, var _)
            && test.operation().op() == Op.GE
            && test.operands().getFirst() instanceof Variable counter)
        || !(turn.get(1) instanceof Statement.If leave
            && leave.condition().equals(done)
            && leave.otherwise().isEmpty()
            && leave.then().getLast() instanceof Statement.Exit exit
            && leave.then().stream().noneMatch(Statement.Assign.class::isInstance))) {
      return null;
    }
    List<Variable> targets = Statement.assigned(turn);
    Operand turns = test.operands().getLast();
    Set<Operand> changing = Set.copyOf(targets);
    if (Collections.frequency(targets, counter) != 1
        || changing.contains(turns)
        || !(turn.getLast() instanceof Statement.Assign step && step.target().equals(counter))) {
      return null;
    }
    Map<Operand, Operand> offsets = new HashMap<>(Map.of(counter, Constant.i64(0)));
    for (Statement statement : turn) {
      if (statement instanceof Statement.Assign s && s.target().role() == Variable.Role.TEMPORARY) {
        offsets.compute(s.target(), (_, _) -> offset(s.value(), offsets, changing));
      }
    }
    return new CountedLoop(
        loop, counter, turns, exit, targets.stream().distinct().toList(), offsets);
  }

  private static @Nullable Operand offset(
      Expression value, Map<Operand, Operand> offsets, Set<Operand> changing) {
    if (value instanceof Expression.Copy(Operand source)) {
      return offsets.get(source);
    }
    if (value instanceof Expression.Apply(Operation operation, List<Operand> both)
        && operation.op() == Op.ADD) {
      for (List<Operand> order : List.of(both, both.reversed())) {
        if (Constant.i64(0).equals(offsets.get(order.getFirst()))
            && !changing.contains(order.getLast())) {
          return order.getLast();
        }
      }
    }
    return null;
  }

  @Nullable Operand offsetOf(Operand operand) {
    return offsets.get(operand);
  }

  /** Those that every turn makes, of an index that nothing assigns afterwards. */
  List<Statement.CheckIndex> checksOfFixedLengths() {
    return statement.body().stream()
        .flatMap(s -> s instanceof Statement.CheckIndex check ? Stream.of(check) : Stream.empty())
        .filter(check -> !(check.length() instanceof Variable length && assigned.contains(length)))
        .filter(check ->
            check.index() instanceof Variable index && index.role() == Variable.Role.TEMPORARY)
        .toList();
  }

  /** Whether, but for these checks, it only loads and computes until its last turn. */
  boolean onlyReadsWith(List<Statement.CheckIndex> checks) {
    return Statement.all(statement.body()).stream()
        .allMatch(each ->
            switch (each) {
              case Statement.Assign s -> !s.value().hasEffect();
              case Statement.CheckIndex s -> checks.contains(s);
              case Statement.If _ -> true;
              case Statement.Exit s -> s.equals(exit);
              default -> false;
            });
  }
}
