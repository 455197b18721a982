package dev.heddle.language.interpreter;

import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.PlaceContent;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A kernel's statements in one row, with jumps, so that a work-item can stop at a barrier and go on
 * later.
 */
final class LinearCode {
  /** What an instruction does. */
  enum Action {
    RUN,
    JUMP,
    /** Unless its operand is true. */
    JUMP_UNLESS,
    /** Gives a counter its start. */
    START,
    /** If a counter is below its end. */
    JUMP_IF_BELOW,
    /** Adds one to a counter, and jumps. */
    NEXT
  }

  /** Its operands and its target are registers. */
  static final class Instruction {
    final Action action;
    final Statement statement;
    final int[] operands;
    final int target;
    int jump;

    private Instruction(Action action, Statement statement, int[] operands, int target) {
      this.action = action;
      this.statement = statement;
      this.operands = operands;
      this.target = target;
    }
  }

  private final List<Instruction> instructions = new ArrayList<>();
  private final Map<Object, Integer> registers = new HashMap<>();
  private final Map<Label, List<Instruction>> exits = new HashMap<>();

  LinearCode(List<Statement> body) {
    add(body);
  }

  Instruction[] instructions() {
    return instructions.toArray(Instruction[]::new);
  }

  /** What the registers hold at the start. */
  long[] constants() {
    long[] values = new long[registers.size()];
    registers.forEach((held, register) ->
        values[register] = held instanceof Constant constant ? constant.bits() : 0);
    return values;
  }

  private void add(List<Statement> body) {
    for (Statement statement : body) {
      switch (statement) {
        case Statement.If s -> {
          Instruction test = add(Action.JUMP_UNLESS, s, s.operands());
          add(s.then());
          Instruction skip = add(Action.JUMP, s, List.of());
          test.jump = instructions.size();
          add(s.otherwise());
          skip.jump = instructions.size();
        }
        case Statement.For s -> {
          add(Action.START, s, s.operands());
          int top = instructions.size();
          Instruction test = add(Action.JUMP_IF_BELOW, s, List.of(s.end()));
          add(s.finish());
          test.jump = instructions.size();
          add(s.body());
          add(Action.NEXT, s, List.of()).jump = top;
        }
        case Statement.Loop s -> {
          int top = instructions.size();
          add(s.body());
          add(Action.JUMP, s, List.of()).jump = top;
        }
        case Statement.Block s -> {
          List<Instruction> leaving = new ArrayList<>();
          exits.put(s.label(), leaving);
          add(s.body());
          leaving.forEach(exit -> exit.jump = instructions.size());
        }
        case Statement.Exit s ->
            Objects.requireNonNull(exits.get(s.label())).add(add(Action.JUMP, s, List.of()));
        case Statement.Show s when s.content() instanceof PlaceContent.Scalar ->
            copy(s, s.values().getFirst(), s.place());
        case Statement.Assign(Variable target, Expression.Recall recall, var _) ->
            copy(statement, recall.place(), target);
        case Statement.Show _, Statement.Mark _ -> {}
        default -> add(Action.RUN, statement, statement.operands());
      }
    }
  }

  private void copy(Statement statement, Object from, Object to) {
    instructions.add(
        new Instruction(Action.START, statement, new int[] {register(from)}, register(to)));
  }

  private Instruction add(Action action, Statement statement, List<Operand> operands) {
    List<Variable> defined = statement.defined();
    instructions.add(
        new Instruction(
            action,
            statement,
            operands.stream().mapToInt(this::register).toArray(),
            defined.isEmpty() ? -1 : register(defined.getFirst())));
    return instructions.getLast();
  }

  private int register(Object held) {
    return registers.computeIfAbsent(held, _ -> registers.size());
  }
}
