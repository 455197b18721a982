package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.element.ElementSchedule.Word;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The loop around one element's code, as an {@code ElementSchedule} cuts it. The code is evaluated
 * as a work-item's would be, and only then wrapped, so each element starts with fresh locals.
 */
final class ElementLoop {
  private final IrBuilder ir;
  private final boolean hasBlocks;
  private final Variable element;
  private final Variable run;
  private final List<Consumer<Operand>> beforeBlock = new ArrayList<>();
  private final List<Runnable> beforeRun = new ArrayList<>();
  private final List<Runnable> afterRun = new ArrayList<>();
  private final List<Runnable> afterElement = new ArrayList<>();

  /** Without blocks, a work-item is one element, and there is no loop. */
  ElementLoop(IrBuilder ir, boolean hasBlocks) {
    this.ir = ir;
    this.hasBlocks = hasBlocks;
    element =
        hasBlocks
            ? ir.variable("element", ScalarType.I64, Variable.Role.TEMPORARY)
            : ir.input(Expression.Input.Source.INDEX, 0);
    run = ir.variable("run", ScalarType.I64, Variable.Role.TEMPORARY);
  }

  boolean hasBlocks() {
    return hasBlocks;
  }

  Operand element() {
    return element;
  }

  /** The number of the element's run. */
  Operand run() {
    return run;
  }

  /** {@code code} is given the number of the block. */
  void beforeEachBlock(Consumer<Operand> code) {
    beforeBlock.add(code);
  }

  void aroundEachRun(Runnable before, Runnable after) {
    beforeRun.add(before);
    afterRun.add(after);
  }

  void afterEachElement(Runnable code) {
    afterElement.add(code);
  }

  /** Emits what follows the element's own code, which its {@code return} also reaches. */
  void endElement() {
    afterElement.forEach(Runnable::run);
  }

  List<Statement> around(List<Statement> body) {
    return hasBlocks ? ir.capture(() -> block(body)) : body;
  }

  private void block(List<Statement> body) {
    Operand block = ir.input(Expression.Input.Source.INDEX, 0);
    beforeBlock.forEach(code -> code.accept(block));
    if (beforeRun.isEmpty()) {
      // Then a block is one run.
      ir.assign(run, block);
      run(body);
      return;
    }
    part(block, word(Word.RUNS_PER_BLOCK), word(Word.RUNS), run, () -> run(body));
  }

  private void run(List<Statement> body) {
    beforeRun.forEach(Runnable::run);
    part(run, word(Word.RUN_LENGTH), word(Word.ELEMENTS), element, () -> body.forEach(ir::emit));
    afterRun.forEach(Runnable::run);
  }

  /**
   * Takes {@code counter} through one of the parts that the numbers below {@code end} are cut in.
   */
  private void part(Operand number, Operand length, Operand end, Variable counter, Runnable body) {
    Operand first = ir.apply(Op.MUL, number, length);
    ir.repeat(
        ir.apply(Op.MIN, length, ir.apply(Op.SUB, end, first)),
        step -> {
          ir.assign(counter, ir.apply(Op.ADD, first, step));
          body.run();
        });
  }

  private Operand word(Word word) {
    return ir.input(Expression.Input.Source.ARGUMENT, word.ordinal());
  }
}
