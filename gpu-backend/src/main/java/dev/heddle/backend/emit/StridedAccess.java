package dev.heddle.backend.emit;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Loads and stores {@link StrideAnalysis} elements one at a time, at addresses that scalar code
 * computes. Most processors take longer over a gather or a scatter.
 */
final class StridedAccess {
  /** With fewer lanes, LLVM does the same by itself. */
  private static final int FEWEST_LANES = 8;

  // In bytes.
  private static final long FARTHEST_AHEAD = 1 << 16;
  private static final long AHEAD_IN_LONG_ROW = 256;

  private final LlvmBuilder code;
  private final Target target;
  private final UniformityAnalysis lanes;
  private final StrideAnalysis strided;
  private final VariableStorage variables;
  private final Map<Operand, Series> known = new HashMap<>();

  /** How many more elements may get instructions of their own; each takes time to compile. */
  private int budget = 512;

  /** The value in lane 0, and what each lane adds. */
  private record Series(Value first, Value step) {}

  StridedAccess(
      LlvmBuilder code,
      Target target,
      Kernel kernel,
      UniformityAnalysis lanes,
      VariableStorage variables) {
    this.code = code;
    this.target = target;
    this.lanes = lanes;
    this.variables = variables;
    strided = new StrideAnalysis(kernel, lanes);
  }

  /** Follows an assignment in scalar code, which LLVM drops if no access uses it. */
  void follow(Statement.Assign assign, int width) {
    Variable variable = assign.target();
    if (width < FEWEST_LANES
        || !strided.isAtUnknownDistance(variable)
        || !variables.isRegister(variable)) {
      return;
    }
    Series a = series(assign.operands().getFirst());
    Series b = series(assign.operands().getLast());
    if (a == null || b == null) {
      return;
    }
    if (!(assign.value() instanceof Expression.Apply apply)) {
      known.put(variable, a);
    } else if (apply.operation().op() == Op.MUL) {
      boolean scalesFirst = lanes.isUniform(assign.operands().getLast());
      known.put(
          variable,
          new Series(
              code.binary("mul", a.first, b.first),
              scalesFirst
                  ? code.binary("mul", a.step, b.first)
                  : code.binary("mul", a.first, b.step)));
    } else {
      String instruction = apply.operation().op() == Op.ADD ? "add" : "sub";
      known.put(
          variable,
          new Series(
              code.binary(instruction, a.first, b.first),
              code.binary(instruction, a.step, b.step)));
    }
  }

  private @Nullable Series series(Operand operand) {
    return lanes.isVarying(operand)
        ? known.get(operand)
        : new Series(variables.get(operand), Value.i64(lanes.stride(operand)));
  }

  /** An operand's value in one lane, by scalar code if it can be. */
  Value inLane(Operand operand, Value lane) {
    Series series = known.get(operand);
    return series == null
        ? variables.inLane(operand, lane)
        : code.binary("add", start(series), code.binary("mul", series.step, lane));
  }

  /**
   * If LLVM saw how it moves in a loop, it would keep a counter for every lane, most of them in
   * memory.
   */
  private Value start(Series series) {
    return series.first.known() != null ? series.first : code.opaque(series.first);
  }

  /**
   * How far ahead lanes that walk along rows should fetch; null if they are not evenly apart. A
   * processor cannot follow short rows by itself, so there it is the next vector's rows.
   */
  @Nullable Value bytesAhead(Buffer buffer, Operand offset, int width) {
    Series series = known.get(offset);
    if (series == null) {
      return null;
    }
    Value toNextVector =
        code.binary("mul", series.step, Value.i64((long) width * buffer.type().bytes()));
    return code.select(
        code.compare("ule", toNextVector, Value.i64(FARTHEST_AHEAD)),
        toNextVector,
        Value.i64(AHEAD_IN_LONG_ROW));
  }

  /** Null if a gather has to do it. */
  @Nullable Value load(Buffer buffer, Operand offset, Value mask) {
    List<String> pointers = pointers(buffer, offset, mask);
    if (pointers.isEmpty()) {
      return null;
    }
    ScalarType type = Value.stored(buffer.type());
    Value vector = new Value("poison", type, mask.lanes());
    for (int lane = 0; lane < mask.lanes(); lane++) {
      Value element = code.load(type, 1, pointers.get(lane));
      vector = code.insert(vector, element, Value.i64(lane));
    }
    return vector;
  }

  /** False if a scatter has to do it. */
  boolean store(Buffer buffer, Operand offset, Value vector, Value mask) {
    List<String> pointers = pointers(buffer, offset, mask);
    for (int lane = 0; lane < pointers.size(); lane++) {
      code.store(code.lane(vector, Value.i64(lane)), pointers.get(lane));
    }
    return !pointers.isEmpty();
  }

  private List<String> pointers(Buffer buffer, Operand offset, Value mask) {
    int width = mask.lanes();
    Series series =
        width < FEWEST_LANES
                || width > budget
                || !mask.isAllTrue()
                || buffer.space() == Buffer.Space.PRIVATE
            ? null
            : series(offset);
    if (series == null) {
      return List.of();
    }
    budget -= width;
    String first = code.element(target.base(buffer), buffer.type(), start(series));
    return IntStream.range(0, width)
        .mapToObj(lane ->
            code.element(first, buffer.type(), code.binary("mul", series.step, Value.i64(lane))))
        .toList();
  }
}
