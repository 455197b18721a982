package dev.heddle.backend.emit;

import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;

/** Emits checks and prints, which write to the {@link StatusWords} words. */
final class ReportEmitter {
  private final LlvmBuilder code;
  private final Target target;
  private final UniformityAnalysis lanes;
  private final VariableStorage variables;
  private final Arithmetic arithmetic;

  ReportEmitter(
      LlvmBuilder code, Target target, UniformityAnalysis lanes, VariableStorage variables) {
    this.code = code;
    this.target = target;
    this.lanes = lanes;
    this.variables = variables;
    this.arithmetic = new Arithmetic(code);
  }

  void check(Statement.Check check, Value mask) {
    check(variables.get(check.condition()), mask, check);
  }

  void check(Statement.CheckIndex check, Value mask) {
    Operand index = check.index();
    if (lanes.isUniform(index) && lanes.isUniform(check.length())) {
      check(code.compare("ult", variables.get(index), variables.get(check.length())), mask, check);
      return;
    }
    Runnable eachLane =
        () ->
            check(
                code.compare("ult", variables.vector(index), variables.vector(check.length())),
                mask,
                check);
    long stride = lanes.stride(index);
    if (lanes.isVarying(index)
        || Math.abs(stride) > Integer.MAX_VALUE
        || !lanes.isUniform(check.length())) {
      eachLane.run();
      return;
    }
    // One comparison covers the vector: its lowest index against the length less its reach.
    long reach = Math.abs(stride) * (mask.lanes() - 1);
    Value lowest = code.binary("sub", variables.get(index), Value.i64(stride < 0 ? reach : 0));
    code.unless(
        code.compare(
            "ult",
            lowest,
            code.call("llvm.usub.sat", variables.get(check.length()), Value.i64(reach))),
        eachLane);
  }

  private void check(Value holds, Value mask, Statement.Fallible check) {
    Value failing = holds.lanes() == 1 ? mask : code.both(mask, code.not(holds));
    code.unless(
        holds.lanes() == 1 ? holds : code.not(code.any(failing)),
        () -> fail(code.firstLane(code.bits(failing)), check));
  }

  /** The first fault of a launch is recorded; any fault ends this thread's share of the work. */
  private void fail(Value lane, Statement.Fallible check) {
    String claim =
        code.let(
            "cmpxchg "
                + status(StatusWords.STOPPED)
                + ", i64 0, i64 "
                + (check.fault() + 1)
                + " monotonic monotonic");
    code.ifElse(
        code.let(ScalarType.BOOL, 1, "extractvalue { i64, i1 } " + claim + ", 1"),
        () -> {
          code.store(
              code.binary("add", target.workItemOf(check), lane), status(StatusWords.WORK_ITEM));
          code.store(Value.i64(check.values().size()), status(StatusWords.FAULT_COUNT));
          record(status(StatusWords.FAULT_VALUES), check.values(), lane);
          target.failing();
        },
        () -> {});
    code.end("ret void");
  }

  void print(Statement.Print print, Value mask) {
    long words = (long) StatusWords.RECORD_HEADER + print.values().size();
    code.eachLane(
        mask,
        lane -> {
          Value at = add(StatusWords.PRINT_END, words);
          Value room = code.load(ScalarType.I64, 1, status(StatusWords.PRINT_ROOM));
          String record =
              code.element(
                  "ptr " + code.let("load ptr, " + status(StatusWords.PRINT_BUFFER)),
                  ScalarType.I64,
                  at);
          code.ifElse(
              code.compare("ule", code.binary("add", at, Value.i64(words)), room),
              () -> {
                code.store(code.binary("add", target.workItem(), lane), record);
                code.store(
                    Value.i64((long) print.format() << 32 | print.values().size()),
                    code.word(record, 1));
                record(code.word(record, StatusWords.RECORD_HEADER), print.values(), lane);
              },
              () -> {
                code.ifElse(
                    code.compare("ule", at, room),
                    () -> code.store(Value.i64(0), code.word(record, 1)),
                    () -> {});
                add(StatusWords.DROPPED_LINES, print.format() == Statement.Print.ELEMENT ? 0 : 1);
              });
        });
  }

  /** Returns if the launch is to stop. */
  void poll() {
    target.poll(this::readStatus);
  }

  private void readStatus() {
    Value stopped =
        code.let(
            ScalarType.I64, 1, "load volatile i64, " + status(StatusWords.STOPPED) + ", align 8");
    code.unless(
        code.compare("eq", stopped, Value.i64(0)),
        () -> {
          target.stopping();
          code.end("ret void");
        });
  }

  private void record(String pointer, List<Operand> values, Value lane) {
    for (int i = 0; i < values.size(); i++) {
      code.store(arithmetic.toWord(variables.inLane(values.get(i), lane)), code.word(pointer, i));
    }
  }

  private Value add(int word, long amount) {
    return code.let(
        ScalarType.I64, 1, "atomicrmw add " + status(word) + ", i64 " + amount + " monotonic");
  }

  private String status(int word) {
    return code.word(target.status(), word);
  }
}
