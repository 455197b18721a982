package dev.heddle.backend.emit;

import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Works out where lane 0 is in the range. A target enters a row and then a column, or a group and
 * then a place in it. A row is all the indices but the last, as one number.
 */
public final class WorkItemPosition {
  private final LlvmBuilder code;
  private final List<Value> starts;
  private final List<Value> extents;
  private final List<Value> group;
  private final int last;

  // Per dimension. An offset counts from the start of the range.
  private final Value[] offsets;
  private final Value[] indices;
  private List<Value> groupIds = List.of();
  private List<Value> localIds = List.of();
  private Value subgroup = Value.i64(0);

  public WorkItemPosition(
      LlvmBuilder code, Kernel kernel, List<Value> starts, List<Value> extents) {
    this.code = code;
    this.starts = starts;
    this.extents = extents;
    this.group = kernel.group().stream().map(Value::i64).toList();
    this.last = kernel.rank() - 1;
    this.offsets = new Value[kernel.rank()];
    this.indices = new Value[kernel.rank()];
  }

  public Value rows() {
    return extents.subList(0, last).stream()
        .reduce(Value.i64(1), (a, b) -> code.binary("mul", a, b));
  }

  public Value columns() {
    return extents.get(last);
  }

  public void enterRow(Value row) {
    List<Value> outer = unravel(row, extents.subList(0, last));
    IntStream.range(0, last).forEach(d -> enter(d, outer.get(d)));
  }

  /** Enters the first of {@code height} rows, and gives how many exist from there on. */
  public Value enterBlock(Value number, int height) {
    List<Value> shape = new ArrayList<>(extents.subList(0, last));
    shape.set(last - 1, parts(shape.getLast(), Value.i64(height)));
    List<Value> outer = unravel(number, shape);
    IntStream.range(0, last - 1).forEach(d -> enter(d, outer.get(d)));
    enter(last - 1, code.binary("mul", outer.getLast(), Value.i64(height)));
    return code.binary("sub", extents.get(last - 1), offsets[last - 1]);
  }

  public void moveDown(Value rows) {
    enter(last - 1, code.binary("add", offsets[last - 1], rows));
  }

  public void enterColumn(Value column) {
    enter(last, column);
  }

  public void enterGroup(List<Value> ids) {
    groupIds = ids;
  }

  public void enterGroup(Value number) {
    groupIds =
        unravel(
            number,
            IntStream.rangeClosed(0, last)
                .mapToObj(d -> parts(extents.get(d), group.get(d)))
                .toList());
  }

  /**
   * Gives how many work-items exist from this one to the end of its row in the group, or less than
   * 1.
   */
  public Value enterLocal(Value row, Value column) {
    localIds =
        Stream.concat(unravel(row, group.subList(0, last)).stream(), Stream.of(column)).toList();
    for (int d = 0; d <= last; d++) {
      enter(
          d,
          code.binary("add", code.binary("mul", groupIds.get(d), group.get(d)), localIds.get(d)));
    }
    subgroup =
        code.binary(
            "udiv",
            code.binary("add", code.binary("mul", row, group.get(last)), column),
            Value.i64(ExecutionScope.LANES));
    Value present =
        code.call(
            "llvm.smin",
            code.binary("sub", columns(), offsets[last]),
            code.binary("sub", group.get(last), column));
    for (int d = 0; d < last; d++) {
      present = code.select(code.compare("slt", offsets[d], extents.get(d)), present, Value.i64(0));
    }
    return present;
  }

  /** How many parts of {@code size} it takes to cover {@code total}. */
  public Value parts(Value total, Value size) {
    return code.binary(
        "udiv", code.binary("add", total, code.binary("sub", size, Value.i64(1))), size);
  }

  private void enter(int d, Value offset) {
    offsets[d] = offset;
    indices[d] = code.binary("add", starts.get(d), offset);
  }

  /** The first digit is not reduced, so a number past the end stays past the end. */
  private List<Value> unravel(Value number, List<Value> shape) {
    Value[] digits = new Value[shape.size()];
    Value rest = number;
    for (int d = digits.length - 1; d >= 0; d--) {
      digits[d] = d == 0 ? rest : code.binary("urem", rest, shape.get(d));
      rest = d == 0 ? rest : code.binary("udiv", rest, shape.get(d));
    }
    return List.of(digits);
  }

  public Value get(Expression.Input input) {
    return switch (input.source()) {
      case INDEX -> indices[input.index()];
      case LOCAL_ID -> localIds.get(input.index());
      case GROUP_ID -> groupIds.get(input.index());
      case SUBGROUP_ID -> subgroup;
      case RANGE_SIZE -> extents.get(input.index());
      case LANE -> Value.i64(0);
      case ARGUMENT, ADDRESS -> throw new IllegalArgumentException("an argument is not a position");
    };
  }

  /** Emits the row-major number; only the rare paths ask for it. */
  public Value workItem() {
    Value number = offsets[0];
    for (int d = 1; d <= last; d++) {
      number = code.binary("add", code.binary("mul", number, extents.get(d)), offsets[d]);
    }
    return number;
  }
}
