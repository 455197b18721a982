package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Expression.Input.Source;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Groups: their geometry, shared arrays, barriers and collectives; and atomics. */
final class GroupOperations {
  private static final int MAX_SHARED_BYTES = 48 * 1024;

  private final KernelEvaluator pe;
  private final IrBuilder ir;
  private final List<Integer> group;
  private final Map<List<Object>, Buffer> shared = new HashMap<>();
  private long sharedBytes;
  private boolean usesGroup;
  private boolean hasBarriers;

  GroupOperations(KernelEvaluator pe, IrBuilder ir, List<Integer> group) {
    this.pe = pe;
    this.ir = ir;
    this.group = group;
  }

  /**
   * Empty if the kernel takes no notice of groups, so that a target may cut the range its own way.
   */
  List<Integer> usedGroup() {
    return usesGroup ? group : List.of();
  }

  boolean usesShared() {
    return !shared.isEmpty();
  }

  boolean hasBarriers() {
    return hasBarriers;
  }

  private void requireIndices(Builtin builtin) {
    pe.requireKernel();
    if (pe.code().isElementKernel()) {
      throw HeddleError.rule(
              "`"
                  + builtin
                  + "` cannot be used in an element kernel, which has no range and no groups")
          .withHint("give the kernel indices, as in `kernel " + pe.code().name() + "[i](...)`");
    }
  }

  private void requireGroup(Builtin builtin) {
    requireIndices(builtin);
    if (group.isEmpty()) {
      throw HeddleError.rule(
              "`"
                  + builtin
                  + "` needs a group size, and the kernel `"
                  + pe.code().name()
                  + "` has none")
          .withHint(
              "write `@group(...)` before the kernel, or `group=...` after the launch's extents");
    }
    usesGroup = true;
  }

  PartialValue geometry(Builtin which, long dimension) {
    requireIndices(which);
    if (dimension < 0 || dimension >= pe.code().rank()) {
      throw HeddleError.rule(
          "`"
              + which
              + "` is asked for dimension "
              + dimension
              + ", but the kernel has "
              + Wording.count(pe.code().rank(), "index", "indices"));
    }
    int d = (int) dimension;
    if (which == Builtin.RANGE_SIZE) {
      return PartialValue.of(ir.input(Source.RANGE_SIZE, d));
    }
    requireGroup(which);
    Constant size = Constant.i64(group.get(d));
    return PartialValue.of(
        switch (which) {
          case LOCAL_ID -> ir.input(Source.LOCAL_ID, d);
          case GROUP_ID -> ir.input(Source.GROUP_ID, d);
          case NUM_GROUPS ->
              ir.apply(
                  Op.FLOOR_DIV,
                  ir.apply(Op.ADD, ir.input(Source.RANGE_SIZE, d), Constant.i64(size.bits() - 1)),
                  size);
          default -> size;
        });
  }

  PartialValue shared(ScalarType type, long[] shape) {
    requireGroup(Builtin.SHARED);
    long size = Shapes.checkedSize(shape);
    Buffer buffer =
        shared.computeIfAbsent(
            List.of(pe.frame().positions(), type, MemoryOperations.constants(shape)),
            _ -> {
              sharedBytes += size * type.bytes();
              if (sharedBytes > MAX_SHARED_BYTES) {
                throw HeddleError.rule(
                    "the kernel's shared arrays take "
                        + sharedBytes
                        + " bytes, but a group has 48 KiB ("
                        + MAX_SHARED_BYTES
                        + " bytes)");
              }
              return pe.memory().allocate(type, Buffer.Space.SHARED, size);
            });
    return MemoryOperations.whole(buffer, shape);
  }

  PartialValue barrier() {
    synchronize(Builtin.BARRIER);
    ir.emit(new Statement.Barrier(ir.site()));
    return PartialValue.Static.NONE;
  }

  PartialValue collective(Builtin which, Arguments<PartialValue> arguments) {
    synchronize(which);
    Operand value = arguments.get(0).scalar();
    if (value == null || value.type() == ScalarType.BOOL) {
      throw arguments.misfit(0, "a number", arguments.get(0).describe());
    }
    Operand combined =
        ir.temporary(
            new Expression.Combine(
                which.scope(),
                which.combiner(),
                which.isScan(),
                ir.convert(value, value.type().computedIn())));
    return new PartialValue.Dynamic(ir.convert(combined, value.type()));
  }

  PartialValue lane() {
    requireGroup(Builtin.LANE_ID);
    return PartialValue.of(ir.lane(group));
  }

  PartialValue vote(Builtin which, Arguments<PartialValue> arguments) {
    synchronize(which);
    Operand vote = arguments.get(0).scalar();
    if (vote == null || vote.type() != ScalarType.BOOL) {
      throw arguments.misfit(0, "a bool", arguments.get(0).describe());
    }
    Constant none = new Constant(ScalarType.U32, 0);
    return new PartialValue.Dynamic(
        switch (which) {
          case SUBGROUP_ANY -> ir.apply(Op.NE, ballot(vote), none);
          case SUBGROUP_ALL -> ir.apply(Op.EQ, ballot(ir.apply(Op.INVERT, vote)), none);
          default -> ballot(vote);
        });
  }

  private Operand ballot(Operand vote) {
    return ir.temporary(new Expression.Ballot(vote));
  }

  PartialValue shuffle(Arguments<PartialValue> arguments) {
    synchronize(Builtin.SUBGROUP_SHUFFLE);
    Operand value = arguments.get(0).scalar();
    if (value == null) {
      throw arguments.misfit(0, "a number or a bool", arguments.get(0).describe());
    }
    Operand given = arguments.get(1).scalar();
    if (given == null || !given.type().isInteger()) {
      throw arguments.misfit(1, "an integer", arguments.get(1).describe());
    }
    Operand asked = ir.convert(given, ScalarType.I64);
    Operand lane = ir.apply(Op.AND, asked, Constant.i64(ExecutionScope.LANES - 1));
    // The check comes last, because on a GPU a lane that fails is gone at once.
    Operand present = ballot(Constant.TRUE);
    Operand result = ir.temporary(new Expression.Shuffle(value, lane));
    pe.messages()
        .check(
            ir.apply(Op.AND, ir.apply(Op.EQ, lane, asked), ir.hasLane(present, lane)),
            List.of(asked),
            values -> ValueKinds.absentLane(values.value()));
    return new PartialValue.Dynamic(result);
  }

  private void synchronize(Builtin builtin) {
    requireGroup(builtin);
    hasBarriers = true;
    pe.memory().noteWrite();
  }

  PartialValue atomic(AtomicOp op, Arguments<PartialValue> arguments) {
    pe.requireKernel();
    if (!(arguments.get(0) instanceof PartialValue.View element) || element.rank() > 0) {
      throw HeddleError.rule(
          "the first argument of `"
              + op.spelling()
              + "` must be written as an array's element, such as `a[j]`");
    }
    for (Buffer buffer : element.buffers()) {
      if (buffer.space() == Buffer.Space.PRIVATE || buffer.access() != Access.RW) {
        String found =
            buffer.space() == Buffer.Space.PRIVATE
                ? "a private array"
                : "the `" + buffer.access() + "` array `" + buffer.name() + "`";
        throw HeddleError.rule(
            "`" + op.spelling() + "` works on `rw` and shared arrays, not on " + found);
      }
    }
    op.check(element.type());
    pe.memory().checkReadable(element);
    pe.memory().checkWritable(element, null);
    List<Operand> operands = new ArrayList<>(List.of(pe.memory().offset(element, List.of())));
    for (int i = 1; i <= op.arity(); i++) {
      Operand value = arguments.get(i).scalar();
      if (value == null) {
        throw ValueKinds.cannotStore(arguments.get(i).describe(), element.type());
      }
      Conversions.checkStore(value.type(), element.type());
      operands.add(ir.convert(value, element.type()));
    }
    return new PartialValue.Dynamic(
        pe.memory().fromAny(element, buffer -> pe.memory().atomic(op, buffer, operands)));
  }
}
