package dev.heddle.language.pass;

import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.IrPrinter;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.Statement;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * Every pass between the partial evaluator and the emitter for ordinary code, in order. Math stays
 * an operation, which the emitter calls.
 */
public final class UnitPipeline {
  record Step(String name, UnaryOperator<NativeUnit> rewrite) {}

  private static final Step REMOVE_DEAD_CODE =
      onRoutines("remove-dead-code", (_, routine) -> RemoveDeadCode.run(routine.body(), List.of()));

  static final List<Step> STEPS =
      List.of(
          REMOVE_DEAD_CODE,
          onRoutines(
              "propagate-constants", (ir, routine) -> PropagateConstants.run(ir, routine.body())),
          new Step("expand-array-loops", ExpandArrayLoops::run),
          REMOVE_DEAD_CODE,
          onRoutines("poll-loops", PollLoops::run),
          onRoutines("split-checked-loops", SplitCheckedLoops::run),
          REMOVE_DEAD_CODE);

  private UnitPipeline() {}

  private static Step onRoutines(
      String name, BiFunction<IrBuilder, Routine, List<Statement>> rewrite) {
    return new Step(
        name,
        unit -> {
          IrBuilder ir = unit.builder();
          return unit.with(
              unit.routines().stream()
                  .map(routine -> routine.withBody(rewrite.apply(ir, routine)))
                  .toList(),
              ir);
        });
  }

  /**
   * With Java's assertions on, as in the tests, checks after every pass that no variable is read
   * before it is assigned.
   */
  public static NativeUnit run(NativeUnit input) {
    List<MathFunction> functions = input.functions().stream().map(RemoveDeadCode::run).toList();
    NativeUnit unit =
        new NativeUnit(
            input.name(), input.definition(), input.routines(), functions, input.variableLimit());
    for (Step step : STEPS) {
      unit = step.rewrite.apply(unit);
      assert assignsBeforeReading(unit)
          : "the IR is invalid after " + step.name + "\n" + IrPrinter.print(unit);
    }
    return unit;
  }

  private static boolean assignsBeforeReading(NativeUnit unit) {
    return unit.routines().stream()
        .allMatch(routine -> {
          BitSet unassigned = Liveness.of(routine.body(), List.of()).atEntry();
          routine.parameters().forEach(parameter -> unassigned.clear(parameter.id()));
          return unassigned.isEmpty();
        });
  }
}
