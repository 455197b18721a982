package dev.heddle.backend.routine;

import dev.heddle.backend.emit.Arithmetic;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Emits the calls of one routine. */
final class CallEmitter {
  /** In simple operations. Less work is done before another core could have joined. */
  private static final long LEAST_SHARED_COST = 150_000;

  private static final String WORDS = RuntimeFunctions.WORDS;

  private final LlvmBuilder code;
  private final UnitModule module;
  private final Arithmetic arithmetic;

  CallEmitter(LlvmBuilder code, UnitModule module) {
    this.code = code;
    this.module = module;
    arithmetic = new Arithmetic(code);
  }

  /** Gives its results. */
  List<Value> call(Statement.Call call, List<Value> arguments) {
    List<ScalarType> types = call.results().stream().map(Variable::type).toList();
    return switch (call.callee()) {
      case Callee.Direct(int routine) -> direct(routine, arguments);
      case Callee.Parallel callee -> parallel(callee, arguments);
      case Callee.Host(int request, boolean returns) -> host(request, returns, arguments, types);
      case Callee.Custom _ -> throw new IllegalArgumentException("a unit has no derivatives");
      case Callee.Scratch(int bytes) -> List.of(stackAddress(bytes, 64));
      case Callee.Primitive primitive -> primitive(primitive, arguments);
    };
  }

  private Value stackAddress(int bytes, int alignment) {
    return code.let(
        ScalarType.I64,
        1,
        "ptrtoint ptr "
            + code.allocate("[" + Math.max(1, bytes) + " x i8]", alignment)
            + " to i64");
  }

  static String resultType(List<ScalarType> results) {
    return results.isEmpty()
        ? "void"
        : results.stream()
            .map(type -> Value.llvmType(type, 1))
            .collect(Collectors.joining(", ", "{", "}"));
  }

  private static String list(List<Value> values) {
    return values.stream().map(value -> ", " + value.typed()).collect(Collectors.joining());
  }

  private List<Value> direct(int number, List<Value> arguments) {
    List<ScalarType> types = module.routine(number).results();
    String type = resultType(types);
    String passed =
        module.takesRange(number)
            ? ", " + pack(arguments.subList(2, arguments.size())) + list(arguments.subList(0, 2))
            : list(arguments);
    String call = "call " + type + " " + module.symbol(number) + "(" + WORDS + passed + ")";
    if (types.isEmpty()) {
      code.emit(call);
      return List.of();
    }
    String all = code.let(call);
    return IntStream.range(0, types.size())
        .mapToObj(i -> code.let(types.get(i), 1, "extractvalue " + type + " " + all + ", " + i))
        .toList();
  }

  /** A routine that workers can run takes its own arguments from memory, a word for each. */
  private String pack(List<Value> arguments) {
    String area = code.area((long) Long.BYTES * arguments.size());
    for (int i = 0; i < arguments.size(); i++) {
      code.store(arguments.get(i), code.word(area, i));
    }
    return area;
  }

  private List<Value> parallel(Callee.Parallel callee, List<Value> arguments) {
    Value count = arguments.get(0);
    Value cost = arguments.get(1);
    String area = pack(arguments.subList(2, arguments.size()));
    String symbol = module.symbol(callee.routine());
    Value most = Value.i64(LEAST_SHARED_COST);
    Value total =
        code.binary("mul", code.call("llvm.umin", count, most), code.call("llvm.umin", cost, most));
    module.use("suspend");
    code.ifElse(
        code.compare("ult", total, most),
        () ->
            code.emit(
                "call void "
                    + symbol
                    + "("
                    + WORDS
                    + ", "
                    + area
                    + ", i64 0, "
                    + count.typed()
                    + ")"),
        () ->
            code.emit(
                "call void "
                    + module.use("parallel")
                    + "("
                    + WORDS
                    + ", ptr "
                    + symbol
                    + ", "
                    + area
                    + list(List.of(count, cost, Value.i64(callee.grain())))
                    + ")"));
    return List.of();
  }

  private List<Value> host(
      int request, boolean returns, List<Value> arguments, List<ScalarType> results) {
    for (int i = 0; i < arguments.size(); i++) {
      RuntimeFunctions.set(
          code, WORDS, RuntimeWords.TRANSFER + i, arithmetic.toWord(arguments.get(i)));
    }
    module.use("suspend");
    code.emit(RuntimeFunctions.request(Value.i64(request)) + (returns ? "" : " cold noreturn"));
    if (!returns) {
      code.end("unreachable");
      return List.of();
    }
    return IntStream.range(0, results.size())
        .mapToObj(i ->
            arithmetic.fromWord(
                RuntimeFunctions.get(code, WORDS, RuntimeWords.TRANSFER + i), results.get(i)))
        .toList();
  }

  private List<Value> primitive(Callee.Primitive primitive, List<Value> arguments) {
    return switch (primitive) {
      case RETURN -> leave(arguments);
      case ALLOCATE -> {
        module.use("suspend");
        Value handle =
            code.let(
                ScalarType.I64,
                1,
                "call i64 " + module.use("allocate") + "(" + WORDS + list(arguments) + ")");
        yield List.of(
            handle,
            RuntimeFunctions.get(
                code, RuntimeFunctions.pointer(code, handle), RuntimeWords.ADDRESS));
      }
      case RETAIN, RELEASE -> {
        code.emit(
            "call void "
                + module.use(primitive.toString())
                + "("
                + arguments.getFirst().typed()
                + ")");
        yield List.of();
      }
      case IS_FREED -> {
        LlvmBuilder.Slot word = code.slot(Value.i64(0));
        RuntimeFunctions.withHeader(
            code,
            arguments.getFirst(),
            header -> code.set(word, RuntimeFunctions.get(code, header, RuntimeWords.IS_FREED)));
        yield List.of(arithmetic.convert(code.get(word), ScalarType.BOOL));
      }
      case HAS_STACK ->
          List.of(
              code.compare(
                  "ugt",
                  stackAddress(1, 1),
                  RuntimeFunctions.get(code, WORDS, RuntimeWords.STACK_LIMIT)));
      case POLL -> {
        Value asked =
            code.let(
                ScalarType.I64,
                1,
                "load volatile i64, " + code.word(WORDS, RuntimeWords.POLL) + AliasTags.RUNTIME);
        code.unless(
            code.compare("eq", asked, Value.i64(0)),
            () -> host(RuntimeWords.POLL_REQUEST, true, List.of(), List.of()));
        yield List.of();
      }
      case MULTIPLY -> {
        List<Value> transferred = new ArrayList<>(arguments);
        transferred.set(0, Value.i64(arguments.getFirst().type().ordinal()));
        yield host(RuntimeWords.MULTIPLY_REQUEST, true, transferred, List.of());
      }
    };
  }

  private List<Value> leave(List<Value> results) {
    String type = resultType(results.stream().map(Value::type).toList());
    String all = "poison";
    for (int i = 0; i < results.size(); i++) {
      all = code.let("insertvalue " + type + " " + all + ", " + results.get(i).typed() + ", " + i);
    }
    code.end(results.isEmpty() ? "ret void" : "ret " + type + " " + all);
    return List.of();
  }
}
