package dev.heddle.backend.routine;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.scalar.ScalarType;
import java.util.function.Consumer;

/** The part of the runtime that is native code. Each unit's module has a copy. */
public final class RuntimeFunctions {
  /** The first parameter of every routine. */
  static final String WORDS = "ptr %words";

  /**
   * What a {@link RuntimeWords#PARALLEL_REQUEST} transfers. The function takes the words, the
   * arguments, and a range. The unit runs the range in {@code BEGIN} and {@code END} each time that
   * it is resumed, and goes on once that is empty.
   */
  public enum ParallelWord {
    FUNCTION,
    ARGUMENTS,
    COUNT,
    COST,
    GRAIN,
    BEGIN,
    END;

    public int word() {
      return RuntimeWords.TRANSFER + ordinal();
    }
  }

  private RuntimeFunctions() {}

  /** It starts the unit on the stack below {@code top}, or resumes it if that is null. */
  static String entry(String symbol, String firstRoutine) {
    LlvmBuilder code = new LlvmBuilder();
    String save = code.word(WORDS, RuntimeWords.JAVA_STACK);
    code.ifElse(
        code.let(ScalarType.BOOL, 1, "icmp eq ptr %top, null"),
        () ->
            code.emit(
                "call void @heddle_switch("
                    + save
                    + ", "
                    + pointer(code, get(code, WORDS, RuntimeWords.NATIVE_STACK))
                    + ")"),
        () ->
            code.emit(
                "call void @heddle_launch("
                    + save
                    + ", ptr %top, ptr "
                    + firstRoutine
                    + ", "
                    + WORDS
                    + ")"));
    code.end("ret " + get(code, WORDS, RuntimeWords.REQUEST).typed());
    return code.function("define i64 @" + symbol + "(" + WORDS + ", ptr %top) #0");
  }

  static String definition(String name) {
    LlvmBuilder code = new LlvmBuilder();
    String header =
        switch (name) {
          case "suspend" -> suspend(code);
          case "parallel" -> parallel(code);
          case "allocate" -> allocate(code);
          case "retain" -> retain(code);
          case "release" -> release(code);
          default -> throw new IllegalArgumentException(name);
        };
    code.end("ret void");
    return code.function("define internal " + header + " #0");
  }

  static Value get(LlvmBuilder code, String base, int word) {
    return get(code, code.word(base, word));
  }

  private static Value get(LlvmBuilder code, String pointer) {
    return code.let(ScalarType.I64, 1, "load i64, " + pointer + AliasTags.RUNTIME);
  }

  static void set(LlvmBuilder code, String base, int word, Value value) {
    code.emit("store " + value.typed() + ", " + code.word(base, word) + AliasTags.RUNTIME);
  }

  static String pointer(LlvmBuilder code, Value address) {
    return "ptr " + code.let("inttoptr " + address.typed() + " to ptr");
  }

  /** The call of {@code suspend}, which keeps most registers for a loop that polls. */
  static String request(Value request) {
    return "call preserve_mostcc void @suspend(" + WORDS + ", " + request.typed() + ")";
  }

  private static Value parameter(String name) {
    return new Value("%" + name, ScalarType.I64, 1);
  }

  private static String suspend(LlvmBuilder code) {
    set(code, WORDS, RuntimeWords.REQUEST, parameter("request"));
    code.emit(
        "call void @heddle_switch("
            + code.word(WORDS, RuntimeWords.NATIVE_STACK)
            + ", "
            + pointer(code, get(code, WORDS, RuntimeWords.JAVA_STACK))
            + ")");
    return "preserve_mostcc void @suspend(" + WORDS + ", i64 %request) noinline";
  }

  /** The unit's own share runs on its own stack, since that of a Java thread may be too small. */
  private static String parallel(LlvmBuilder code) {
    set(
        code,
        WORDS,
        ParallelWord.FUNCTION.word(),
        code.let(ScalarType.I64, 1, "ptrtoint ptr %function to i64"));
    set(
        code,
        WORDS,
        ParallelWord.ARGUMENTS.word(),
        code.let(ScalarType.I64, 1, "ptrtoint ptr %arguments to i64"));
    set(code, WORDS, ParallelWord.COUNT.word(), parameter("count"));
    set(code, WORDS, ParallelWord.COST.word(), parameter("cost"));
    set(code, WORDS, ParallelWord.GRAIN.word(), parameter("grain"));
    String top = code.label("share");
    String done = code.label("done");
    code.begin(top);
    code.emit(request(Value.i64(RuntimeWords.PARALLEL_REQUEST)));
    Value begin = get(code, WORDS, ParallelWord.BEGIN.word());
    Value end = get(code, WORDS, ParallelWord.END.word());
    code.require(code.compare("slt", begin, end), done);
    code.emit(
        "call void %function("
            + WORDS
            + ", ptr %arguments, "
            + begin.typed()
            + ", "
            + end.typed()
            + ")");
    code.jump(top);
    code.begin(done);
    return "void @parallel("
        + WORDS
        + ", ptr %function, ptr %arguments, i64 %count, i64 %cost, i64 %grain) noinline";
  }

  /** It is never inlined: accesses to a block of another type must not move across its reuse. */
  private static String allocate(LlvmBuilder code) {
    Value bytes = parameter("bytes");
    Value zeroed = new Value("%zeroed", ScalarType.BOOL, 1);
    String ask = code.label("ask");
    code.require(code.compare("sle", bytes, get(code, WORDS, RuntimeWords.LARGEST_POOLED)), ask);
    Value last =
        code.binary(
            "sub",
            code.call("llvm.smax", bytes, Value.i64(1L << RuntimeWords.SMALLEST_CLASS)),
            Value.i64(1));
    Value sizeClass =
        code.binary("sub", Value.i64(Long.SIZE), code.call("llvm.ctlz", last, zeroed.like(1)));
    String list = code.element(code.word(WORDS, RuntimeWords.FREE), ScalarType.I64, sizeClass);
    Value handle = get(code, list);
    code.require(code.compare("ne", handle, Value.i64(0)), ask);
    String header = pointer(code, handle);
    set(code, list, 0, get(code, header, RuntimeWords.NEXT));
    set(code, header, RuntimeWords.COUNT, Value.i64(1));
    code.ifElse(
        zeroed,
        () ->
            code.emit(
                "call void @llvm.memset.p0.i64("
                    + pointer(code, get(code, header, RuntimeWords.ADDRESS))
                    + ", i8 0, "
                    + bytes.typed()
                    + ", i1 false)"),
        () -> {});
    code.end("ret " + handle.typed());
    code.begin(ask);
    set(code, WORDS, RuntimeWords.TRANSFER, bytes);
    set(code, WORDS, RuntimeWords.TRANSFER + 1, code.cast("zext", zeroed, ScalarType.I64));
    code.emit(request(parameter("request")));
    code.end("ret " + get(code, WORDS, RuntimeWords.TRANSFER).typed());
    return "i64 @allocate(" + WORDS + ", i64 %bytes, i1 %zeroed, i64 %request) noinline";
  }

  private static String retain(LlvmBuilder code) {
    withHeader(code, parameter("handle"), header -> count(code, header, 1));
    return "void @retain(i64 %handle)";
  }

  private static String release(LlvmBuilder code) {
    Value handle = parameter("handle");
    withHeader(
        code,
        handle,
        header ->
            code.ifElse(
                code.compare("eq", count(code, header, -1), Value.i64(0)),
                () -> {
                  String list = pointer(code, get(code, header, RuntimeWords.LIST));
                  set(code, header, RuntimeWords.NEXT, get(code, list));
                  set(code, list, 0, handle);
                },
                () -> {}));
    return "void @release(i64 %handle)";
  }

  private static Value count(LlvmBuilder code, String header, int change) {
    Value count = code.binary("add", get(code, header, RuntimeWords.COUNT), Value.i64(change));
    set(code, header, RuntimeWords.COUNT, count);
    return count;
  }

  /** Runs {@code body} unless the handle is 0. */
  static void withHeader(LlvmBuilder code, Value handle, Consumer<String> body) {
    code.ifElse(
        code.compare("ne", handle, Value.i64(0)),
        () -> body.accept(pointer(code, handle)),
        () -> {});
  }
}
