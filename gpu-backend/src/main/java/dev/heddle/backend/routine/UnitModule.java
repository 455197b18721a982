package dev.heddle.backend.routine;

import dev.heddle.backend.dwarf.DebugInfo;
import dev.heddle.backend.dwarf.Metadata;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The LLVM module of a unit. Its first function takes the {@link RuntimeWords} and the top of a
 * stack to start on, or null to resume, and gives the next request. The module leaves {@code
 * heddle_switch} and {@code heddle_launch} to be defined after it.
 */
public final class UnitModule {
  /** LLVM reports each stack frame that is larger. */
  public static final int SMALL_FRAME = 4096;

  /** The emitter has vectorized the array loops, and every pass delays a program's first run. */
  private static final String PASSES =
      "function(lower-expect,sroa,early-cse,simplifycfg),cgscc(inline),globaldce,"
          + "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,correlated-propagation,simplifycfg,"
          + "loop-mssa(loop-rotate,licm,simple-loop-unswitch),simplifycfg,loop(indvars,loop-deletion),gvn,"
          + "instcombine<no-verify-fixpoint>,loop-mssa(licm),adce,simplifycfg)";

  private static final String VECTORIZER =
      ",function(loop-vectorize,loop-load-elim,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg)";

  private final NativeUnit unit;
  private final Machine machine;
  private final Map<Operation, MathFunction> definitions = new HashMap<>();
  private final Set<Integer> parallel = new HashSet<>();
  private final Map<Integer, Integer> callSites = new HashMap<>();
  private final Set<String> defined = new HashSet<>();
  private final List<String> functions = new ArrayList<>();

  private final List<Routine.Function> origins;
  private final @Nullable DebugInfo lines;

  /**
   * {@code symbol} names the first function. With {@code isDescribed}, the module has DWARF lines
   * and frame pointers.
   */
  public UnitModule(NativeUnit unit, Machine machine, String symbol, boolean isDescribed) {
    origins = RoutineOrigins.of(unit);
    lines =
        isDescribed
            ? DebugInfo.forUnit(origins.getFirst().name(), unit.definition(), AliasTags.NODES)
            : null;
    this.unit = unit;
    this.machine = machine;
    unit.functions().forEach(function -> definitions.put(function.operation(), function));
    for (Routine routine : unit.routines()) {
      for (Statement statement : Statement.all(routine.body())) {
        if (statement instanceof Statement.Call call
            && call.callee() instanceof Callee.Parallel callee) {
          parallel.add(callee.routine());
        } else if (statement instanceof Statement.Call call
            && call.callee() instanceof Callee.Direct callee) {
          callSites.merge(callee.routine(), 1, Integer::sum);
        }
      }
    }
    functions.add(RuntimeFunctions.entry(symbol, symbol(0)));
    for (int number = 0; number < unit.routines().size(); number++) {
      functions.add(emit(number));
    }
  }

  public String text() {
    return String.join("\n", functions)
        + "\nattributes #0 = { nounwind \"min-legal-vector-width\"=\"512\" \"prefer-vector-width\"=\"512\" \"warn-stack-size\"=\""
        + SMALL_FRAME
        + (lines == null ? "\" }\n" : "\" \"frame-pointer\"=\"all\" }\n")
        + AliasTags.metadata()
        + (lines == null ? "" : lines.text());
  }

  /** LLVM's passes. Its vectorizer runs only where one of the program's own loops may gain. */
  public String passes() {
    boolean mayGain =
        unit.routines().stream()
            .filter(routine -> !routine.isBounded())
            .flatMap(routine -> Statement.all(routine.body()).stream())
            .anyMatch(s -> s instanceof Statement.For loop && isStraight(loop));
    return mayGain ? PASSES + VECTORIZER : PASSES;
  }

  private static boolean isStraight(Statement.For loop) {
    List<Statement> body = Statement.all(loop.body());
    return body.stream().noneMatch(s -> s.isLoop() || s instanceof Statement.Call)
        && body.stream().anyMatch(s -> s.touched() != null);
  }

  public int functionCount() {
    return functions.size();
  }

  Machine machine() {
    return machine;
  }

  Routine routine(int number) {
    return unit.routines().get(number);
  }

  /**
   * Its number keeps it apart from the C library's names, and from the function's other routines.
   */
  String symbol(int routine) {
    return "@" + Metadata.quote(origins.get(routine).name() + "." + routine);
  }

  /** Gives the code that follows this position, if the module has any. */
  void locate(LlvmBuilder code, Site site) {
    if (lines != null) {
      code.at(lines.location(site));
    }
  }

  /** Whether workers call it, with the words, a block of its other arguments, and a range. */
  boolean takesRange(int routine) {
    return parallel.contains(routine);
  }

  /** The symbol of one of the {@link RuntimeFunctions}. */
  String use(String name) {
    if (defined.add(name)) {
      functions.add(RuntimeFunctions.definition(name));
    }
    return "@" + name;
  }

  /** A copy of a loop takes long to compile, and saves only a call. */
  private boolean staysApart(int number) {
    return takesRange(number)
        || (callSites.getOrDefault(number, 0) > 1
            && Statement.all(routine(number).body()).stream()
                .anyMatch(s -> s.isLoop() || s instanceof Statement.Each));
  }

  private String emit(int number) {
    Routine routine = routine(number);
    LlvmBuilder code = LlvmBuilder.of(machine);
    if (lines != null) {
      if (number > 0) {
        lines.begin(origins.get(number).name(), origins.get(number).definition());
      }
      code.at(lines.header());
    }
    BodyValues variables = new BodyValues(code, null, routine.parameters(), routine.body(), 1);
    StringBuilder parameters =
        new StringBuilder(RuntimeFunctions.WORDS + (takesRange(number) ? ", ptr %arguments" : ""));
    for (int i = 0; i < routine.parameters().size(); i++) {
      Variable parameter = routine.parameters().get(i);
      if (takesRange(number) && i >= 2) {
        variables.set(
            parameter, code.load(parameter.type(), 1, code.word("ptr %arguments", i - 2L)));
      } else {
        Value value = new Value("%p" + i, parameter.type(), 1);
        parameters.append(", ").append(value.typed());
        variables.set(parameter, value);
      }
    }
    new RoutineEmitter(
            new RoutineEmitter.Frame(this, code, new ElementAccess(code), null, true),
            variables,
            1,
            null)
        .body(routine.body());
    if (code.isReachable()) {
      throw new IllegalStateException("a path through routine " + number + " has no end");
    }
    return code.function(
        "define internal "
            + CallEmitter.resultType(routine.results())
            + " "
            + symbol(number)
            + "("
            + parameters
            + ")"
            + (staysApart(number) ? " noinline" : "")
            + " #0"
            + (lines == null ? "" : " !dbg " + lines.subprogram()));
  }

  /** The name of the function for an operation on so many lanes; null for a primitive. */
  @Nullable String math(Operation operation, int lanes) {
    MathFunction function = definitions.get(operation);
    if (function == null) {
      return null;
    }
    String name =
        (operation.op().name() + "." + operation.first() + "." + operation.second() + "." + lanes)
            .toLowerCase(Locale.ROOT);
    if (defined.add(name)) {
      functions.add(emit(function, name, lanes));
    }
    return name;
  }

  private String emit(MathFunction function, String name, int lanes) {
    LlvmBuilder code = LlvmBuilder.of(machine);
    BodyValues variables =
        new BodyValues(code, null, function.parameters(), function.body(), lanes);
    List<Value> parameters = new ArrayList<>();
    for (Variable parameter : function.parameters()) {
      parameters.add(new Value("%p" + parameters.size(), parameter.type(), lanes));
      variables.set(parameter, parameters.getLast());
    }
    boolean mayPart =
        lanes > 1 && !function.body().stream().allMatch(Statement.Assign.class::isInstance);
    String byLane = mayPart ? code.label("lanes") : null;
    new RoutineEmitter(
            new RoutineEmitter.Frame(this, code, new ElementAccess(code), byLane, false),
            variables,
            lanes,
            null)
        .body(function.body());
    if (code.isReachable()) {
      code.end("ret " + variables.get(function.result()).vector(code, lanes).typed());
    }
    ScalarType type = function.operation().result();
    if (byLane != null) {
      code.begin(byLane);
      String scalar = Objects.requireNonNull(math(function.operation(), 1));
      LlvmBuilder.Slot result = code.slot(Value.constant(type, 0, lanes));
      code.count(
          Value.i64(0),
          Value.i64(lanes),
          Value.i64(1),
          lane -> {
            String operands =
                parameters.stream()
                    .map(each -> code.lane(each, lane).typed())
                    .collect(Collectors.joining(", "));
            Value one =
                code.let(
                    type,
                    1,
                    "call "
                        + Value.llvmType(type, 1)
                        + " @"
                        + scalar
                        + "("
                        + operands
                        + ") cold noinline");
            code.set(
                result,
                code.let(
                    type,
                    lanes,
                    "insertelement "
                        + code.get(result).typed()
                        + ", "
                        + one.typed()
                        + ", "
                        + lane.typed()));
          });
      code.end("ret " + code.get(result).typed());
    }
    return code.function(
        "define internal "
            + Value.llvmType(type, lanes)
            + " @"
            + name
            + parameters.stream().map(Value::typed).collect(Collectors.joining(", ", "(", ")"))
            + " nosync willreturn memory(none) #0");
  }
}
