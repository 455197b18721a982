package dev.heddle.backend.emit;

import static dev.heddle.language.scalar.ScalarType.BOOL;

import dev.heddle.backend.llvm.Architecture;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.scalar.ScalarType;
import java.util.Arrays;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Typed instructions and control flow. Variables are stack slots, which LLVM turns into registers.
 */
public final class LlvmBuilder extends FunctionText {
  /** A stack slot for values of one type. */
  public record Slot(String pointer, ScalarType type, int lanes) {}

  /** The functions that {@code -g} puts beside a kernel, without their {@code heddle_}. */
  private static final Set<String> RUNTIME_FUNCTIONS = Set.of("fault", "launch", "switch", "wait");

  private final @Nullable Architecture withF16;

  /** For code that any machine runs. */
  public LlvmBuilder() {
    this(null);
  }

  /** For an architecture whose instructions for {@code f16} may be used, if it is not null. */
  public LlvmBuilder(@Nullable Architecture withF16) {
    this.withF16 = withF16;
  }

  public static LlvmBuilder of(Machine machine) {
    return new LlvmBuilder(machine.convertsF16() ? machine.architecture() : null);
  }

  boolean hasF16Instructions() {
    return withF16 != null;
  }

  boolean isForGpu() {
    return withF16 == Architecture.NVPTX;
  }

  /** A kernel's name as a symbol that every assembler takes. */
  public static String symbol(String name) {
    return "heddle_"
        + (RUNTIME_FUNCTIONS.contains(name) ? "kernel_" : "")
        + name.codePoints()
            .mapToObj(c ->
                c < 128 && (Character.isLetterOrDigit(c) || c == '_')
                    ? Character.toString(c)
                    : "u" + Integer.toHexString(c))
            .collect(Collectors.joining());
  }

  public Value let(ScalarType type, int lanes, String instruction) {
    return new Value(let(instruction), type, lanes);
  }

  public void branch(Value condition, String then, String otherwise) {
    end("br " + condition.typed() + ", label %" + then + ", label %" + otherwise);
  }

  /** Goes on if the condition holds, and else to {@code otherwise}. */
  public void require(Value condition, String otherwise) {
    String next = label("next");
    branch(condition, next, otherwise);
    begin(next);
  }

  public void ifElse(Value condition, Runnable then, Runnable otherwise) {
    String second = label("else");
    String done = label("endif");
    require(condition, second);
    then.run();
    jump(done);
    begin(second);
    otherwise.run();
    begin(done);
  }

  /** Keeps {@code rare} out of the way of the code that follows. */
  public void unless(Value likely, Runnable rare) {
    ifElse(call(BOOL, 1, "llvm.expect", likely, likely.like(1)), () -> {}, rare);
  }

  /**
   * Runs {@code body} for each value from {@code first} by {@code step} while below {@code limit}.
   */
  public void count(Value first, Value limit, Value step, Consumer<Value> body) {
    Slot counter = slot(first);
    String top = label("count");
    String done = label("counted");
    begin(top);
    Value current = get(counter);
    require(compare("slt", current, limit), done);
    body.accept(current);
    set(counter, binary("add nsw", current, step));
    jump(top);
    begin(done);
  }

  /**
   * Runs {@code body} on the whole vectors from one position up to another, and then on a partial
   * one.
   */
  void sweep(Value from, Value to, int lanes, BiConsumer<Value, @Nullable Value> body) {
    Value rest = binary("and", to, Value.i64(-lanes));
    count(from, rest, Value.i64(lanes), at -> body.accept(at, null));
    ifElse(
        compare("slt", rest, to),
        () -> body.accept(rest, firstLanes(binary("sub", to, rest), lanes)),
        () -> {});
  }

  /** Runs {@code body} on each piece of {@code size}, given its start and its end. */
  void pieces(Value from, Value to, Value size, BiConsumer<Value, Value> body) {
    count(from, to, size, at -> body.accept(at, call("llvm.smin", binary("add", at, size), to)));
  }

  public Slot slot(ScalarType type, int lanes) {
    return new Slot(
        allocate(
            Value.llvmType(type, lanes), Math.min(64, Integer.highestOneBit(type.bytes() * lanes))),
        type,
        lanes);
  }

  public Slot slot(Value initial) {
    Slot slot = slot(initial.type(), initial.lanes());
    set(slot, initial);
    return slot;
  }

  public Value get(Slot slot) {
    return load(slot.type, slot.lanes, "ptr " + slot.pointer);
  }

  public void set(Slot slot, Value value) {
    store(value, "ptr " + slot.pointer);
  }

  /** Here and below, a pointer comes with its type, which holds the address space. */
  public Value load(ScalarType type, int lanes, String pointer) {
    return let(
        type,
        lanes,
        "load " + Value.llvmType(type, lanes) + ", " + pointer + ", align " + type.bytes());
  }

  public void store(Value value, String pointer) {
    emit("store " + value.typed() + ", " + pointer + ", align " + value.type().bytes());
  }

  /** The pointer {@code index} elements further on; a vector of pointers for a vector index. */
  public String element(String pointer, ScalarType type, Value index) {
    String pointerType = pointer.substring(0, pointer.lastIndexOf(' '));
    String result = let("getelementptr i" + type.bits() + ", " + pointer + ", " + index.typed());
    return (index.lanes() == 1 ? pointerType : "<" + index.lanes() + " x " + pointerType + ">")
        + " "
        + result;
  }

  public String word(String pointer, long index) {
    return element(pointer, ScalarType.I64, Value.i64(index));
  }

  public Value binary(String instruction, Value a, Value b) {
    return let(a.type(), a.lanes(), instruction + " " + a.typed() + ", " + b.text());
  }

  public Value compare(String predicate, Value a, Value b) {
    return let(
        BOOL,
        a.lanes(),
        (a.type().isFloat() ? "fcmp " : "icmp ") + predicate + " " + a.typed() + ", " + b.text());
  }

  public Value cast(String instruction, Value value, ScalarType to) {
    return let(
        to,
        value.lanes(),
        instruction + " " + value.typed() + " to " + Value.llvmType(to, value.lanes()));
  }

  public Value select(Value condition, Value then, Value otherwise) {
    return condition.isAllTrue()
        ? then
        : let(
            then.type(),
            then.lanes(),
            "select " + condition.typed() + ", " + then.typed() + ", " + otherwise.typed());
  }

  /**
   * Unlike LLVM's {@code and}, ignores poison in the lanes of {@code b} that {@code a} turns off.
   */
  public Value both(Value a, Value b) {
    return select(a, b, b.like(0));
  }

  /** Makes the lanes that are switched off, which may hold anything, safe to branch on. */
  public Value freeze(Value value) {
    return let(value.type(), value.lanes(), "freeze " + value.typed());
  }

  public Value not(Value value) {
    return binary("xor", value, value.like(-1));
  }

  public Value call(ScalarType type, int lanes, String intrinsic, Value... arguments) {
    return let(
        type,
        lanes,
        "call "
            + Value.llvmType(type, lanes)
            + " @"
            + intrinsic
            + Arrays.stream(arguments)
                .map(Value::typed)
                .collect(Collectors.joining(", ", "(", ")")));
  }

  /** An intrinsic whose result has the type of its first argument. */
  public Value call(String intrinsic, Value... arguments) {
    return call(arguments[0].type(), arguments[0].lanes(), intrinsic, arguments);
  }

  /** The same float, of which LLVM's optimizer knows nothing. It takes no instruction. */
  public Value fence(Value value) {
    return value.known() != null ? value : call("llvm.arithmetic.fence", value);
  }

  /**
   * LLVM 20 concludes from {@code fabs(x) > 0} that x is positive, so it must not see the source.
   */
  public Value abs(Value value) {
    return fence(call("llvm.fabs", value));
  }

  /** LLVM 20 moves a select across such a cast, and then loses the sign of a zero. */
  public Value resizeFloat(Value value, ScalarType to) {
    Value resized = cast(to.format().holds(value.type().format()) ? "fpext" : "fptrunc", value, to);
    return value.known() != null ? resized : fence(resized);
  }

  /** The same integer, of which LLVM's optimizer knows nothing. It takes no instruction. */
  public Value opaque(Value value) {
    return let(
        value.type(),
        1,
        "call "
            + value.llvmType()
            + " asm \"\", \"=r,0\"("
            + value.typed()
            + ") nounwind willreturn memory(none)");
  }

  /** It cannot fault, so the pointer may be past the end of its array. */
  public void prefetch(String pointer, Value bytesAhead) {
    emit(
        "call void @llvm.prefetch("
            + element(pointer, ScalarType.U8, bytesAhead)
            + ", i32 0, i32 3, i32 1)");
  }

  public Value splat(Value scalar, int lanes) {
    if (scalar.lanes() == lanes) {
      return scalar;
    }
    if (scalar.known() != null) {
      return Value.constant(scalar.type(), scalar.known(), lanes);
    }
    String type = Value.llvmType(scalar.type(), lanes);
    String first = let("insertelement " + type + " poison, " + scalar.typed() + ", i64 0");
    return let(
        scalar.type(),
        lanes,
        "shufflevector "
            + type
            + " "
            + first
            + ", "
            + type
            + " poison, <"
            + lanes
            + " x i32> zeroinitializer");
  }

  /** Lanes {@code first}, {@code first + step} and so on, {@code count} of them. */
  public Value shuffle(Value vector, int first, int step, int count) {
    return count == 1
        ? lane(vector, Value.i64(first))
        : shuffle(vector, count, i -> first + i * step);
  }

  /** {@code source} gives each lane's origin. */
  public Value shuffle(Value vector, int count, IntUnaryOperator source) {
    return shuffle(vector, new Value("poison", vector.type(), vector.lanes()), count, source);
  }

  /**
   * The same of two vectors, where the lanes of {@code b} are numbered after those of {@code a}.
   */
  public Value shuffle(Value a, Value b, int count, IntUnaryOperator source) {
    String order =
        IntStream.range(0, count)
            .mapToObj(i -> "i32 " + source.applyAsInt(i))
            .collect(Collectors.joining(", ", "<", ">"));
    return let(
        a.type(),
        count,
        "shufflevector " + a.typed() + ", " + b.typed() + ", <" + count + " x i32> " + order);
  }

  public Value lane(Value vector, Value lane) {
    return vector.lanes() == 1
        ? vector
        : let(vector.type(), 1, "extractelement " + vector.typed() + ", " + lane.typed());
  }

  public Value insert(Value vector, Value element, Value lane) {
    return vector.lanes() == 1
        ? element
        : let(
            vector.type(),
            vector.lanes(),
            "insertelement " + vector.typed() + ", " + element.typed() + ", " + lane.typed());
  }

  /** The mask of the first {@code count} lanes. */
  public Value firstLanes(Value count, int lanes) {
    Value limited = cast("trunc", call("llvm.smin", count, Value.i64(lanes)), ScalarType.I32);
    return compare("slt", Value.steps(ScalarType.I32, 1, lanes), splat(limited, lanes));
  }

  /** A mask as an {@code i64} with a bit per lane. */
  public Value bits(Value mask) {
    String packed = let("bitcast " + mask.typed() + " to i" + mask.lanes());
    return mask.lanes() == 64
        ? new Value(packed, ScalarType.I64, 1)
        : let(ScalarType.I64, 1, "zext i" + mask.lanes() + " " + packed + " to i64");
  }

  public Value any(Value mask) {
    return mask.lanes() == 1 ? mask : compare("ne", bits(mask), Value.i64(0));
  }

  public Value all(Value mask) {
    return compare("eq", bits(mask), Value.i64(-1L >>> (64 - mask.lanes())));
  }

  /** The lowest set bit, of which there must be one. */
  public Value firstLane(Value bits) {
    return call("llvm.cttz", bits, Value.constant(BOOL, 1, 1));
  }

  /** Runs {@code body} for each lane of a mask that is not empty, in order. */
  public void eachLane(Value mask, Consumer<Value> body) {
    if (mask.lanes() == 1) {
      body.accept(Value.i64(0));
      return;
    }
    Slot left = slot(bits(mask));
    String top = label("lane");
    begin(top);
    Value lanes = get(left);
    body.accept(firstLane(lanes));
    Value rest = binary("and", lanes, binary("sub", lanes, Value.i64(1)));
    set(left, rest);
    require(compare("eq", rest, Value.i64(0)), top);
  }
}
