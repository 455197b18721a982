package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.value.ElementArgument;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Generates where an element's {@code inc}, {@code min} and {@code max} updates go. Float sums
 * follow the launch's {@code ElementSchedule}; the others have no order, and are left to the
 * backend.
 */
final class ElementSums {
  private final KernelEvaluator pe;
  private final IrBuilder ir;
  private final MemoryOperations memory;
  private final ElementLoop loop;
  private final Map<Integer, Staging> stagings = new HashMap<>();
  private final Map<Integer, Buffer> partials = new HashMap<>();

  /** The tables of a plan, and how far the block has got in its places. */
  private record Staging(Buffer isStaged, Buffer places, Buffer stage, Variable next) {}

  /** Takes the schedule's tables. */
  ElementSums(KernelEvaluator pe, IrBuilder ir, ElementLoop loop, Signature signature) {
    this.pe = pe;
    this.ir = ir;
    this.loop = loop;
    memory = pe.memory();
    int number = 0;
    for (int position = 0; position < signature.arguments.size(); position++) {
      String name = pe.code().arguments().get(position).name();
      for (ValueSignature.Element form : signature.arguments.get(position).elements().toList()) {
        ScalarType type = form.array().type();
        if (form.isSharedSum() && form.route() == ElementArgument.Route.VIA) {
          stagings.put(number, staging(name, type));
        } else if (form.isSharedSum()) {
          partials.put(number, pe.inputs().table(name + ".partials", type, Access.RW));
        }
        number++;
      }
    }
  }

  private Staging staging(String name, ScalarType type) {
    Buffer isStaged = pe.inputs().table(name + ".staged", ScalarType.BOOL, Access.READ);
    Buffer places = pe.inputs().table(name + ".places", ScalarType.I32, Access.READ);
    Buffer starts = pe.inputs().table(name + ".starts", ScalarType.I32, Access.READ);
    Buffer stage = pe.inputs().table(name + ".stage", type, Access.WRITE);
    Variable next = ir.variable(name + ".next", ScalarType.I64, Variable.Role.SLOT);
    loop.beforeEachBlock(
        block -> ir.assign(next, ir.convert(ir.load(starts, block), ScalarType.I64)));
    return new Staging(isStaged, places, stage, next);
  }

  /** A float sum in the element's own row. */
  View inPlace(View row) {
    Buffer array = row.buffers().getFirst();
    return window(array, array, Access.INC, row);
  }

  /** The element collects its updates, and hands them on row by row when it ends. */
  View throughMap(int number, View array, ElementInputs.Entries map, Access access, long[] shape) {
    long size = Shapes.size(shape);
    Buffer updates = memory.allocate(array.type(), Buffer.Space.PRIVATE, size);
    Constant identity = new Constant(array.type(), access.identity(array.type()));
    repeat(Constant.i64(size), at -> ir.store(updates, at, identity));
    Staging staging = stagings.get(number);
    long width = size / Math.max(1, map.slots());
    Consumer<Operand> scatter =
        slot -> {
          Operand first = ir.apply(Op.MUL, slot, Constant.i64(width));
          Runnable apply =
              () ->
                  apply(
                      updates, first, pe.views().select(array, 0, map.row().apply(slot)), identity);
          if (staging == null) {
            apply.run();
            return;
          }
          Operand entry =
              ir.apply(Op.ADD, ir.apply(Op.MUL, loop.element(), Constant.i64(map.slots())), slot);
          ir.branch(
              ir.load(staging.isStaged, entry), () -> stage(staging, updates, first, width), apply);
        };
    View view =
        window(updates, array.buffers().getFirst(), access, MemoryOperations.whole(updates, shape));
    loop.afterEachElement(() -> {
      // An array that is never updated may have a type that cannot be. A stage is always read.
      if (staging != null || memory.wasWritten(view.buffers().getFirst())) {
        repeat(Constant.i64(map.slots()), scatter);
      }
    });
    return view;
  }

  private void stage(Staging staging, Buffer updates, Operand first, long width) {
    Constant count = Constant.i64(width);
    Operand place = ir.convert(ir.load(staging.places, staging.next), ScalarType.I64);
    copy(updates, first, staging.stage, ir.apply(Op.MUL, place, count), count);
    ir.assign(staging.next, ir.apply(Op.ADD, staging.next, Constant.i64(1)));
  }

  private void apply(Buffer updates, Operand first, View row, Constant identity) {
    long[] shape = Objects.requireNonNull(row.staticShape());
    View dense = MemoryOperations.whole(updates, shape);
    ir.forEach(
        row.shape(),
        at -> {
          Operand update = ir.load(updates, ir.apply(Op.ADD, first, memory.offset(dense, at)));
          if (MemoryOperations.accumulation(row) == null) {
            memory.store(row, at, ir.apply(Op.ADD, memory.load(row, at), update));
          } else if (pe.isDifferentiating()) {
            // An update of 0 still has a derivative.
            memory.store(row, at, update);
          } else {
            // It may be atomic, which is worth a test.
            ir.when(ir.apply(Op.NE, update, identity), () -> memory.store(row, at, update));
          }
        });
  }

  /**
   * A float sum in the run's own copy of an array. One of {@code held} values, if that is not 0,
   * stays in registers until the run ends.
   */
  View intoWhole(int number, View array, int held) {
    Buffer copies = Objects.requireNonNull(partials.get(number));
    Constant identity = new Constant(array.type(), Access.INC.identity(array.type()));
    List<Operand> strides = new ArrayList<>(List.of(Constant.i64(1)));
    for (int axis = array.rank() - 1; axis > 0; axis--) {
      strides.addFirst(ir.apply(Op.MUL, strides.getFirst(), array.shape().get(axis)));
    }
    Buffer real = array.buffers().getFirst();
    if (held > 0) {
      Buffer own = memory.allocate(array.type(), Buffer.Space.PRIVATE, held);
      Constant size = Constant.i64(held);
      loop.aroundEachRun(
          () -> repeat(size, at -> ir.store(own, at, identity)),
          () -> copy(own, Constant.i64(0), copies, ir.apply(Op.MUL, loop.run(), size), size));
      return window(own, real, Access.INC, array.with(Constant.i64(0), array.shape(), strides));
    }
    loop.aroundEachRun(
        () -> {
          Operand size = pe.inputs().sizeAgain(array);
          Operand first = ir.apply(Op.MUL, loop.run(), size);
          repeat(size, at -> ir.store(copies, ir.apply(Op.ADD, first, at), identity));
        },
        () -> {});
    Operand first = ir.apply(Op.MUL, loop.run(), pe.arrays().size(array));
    return window(copies, real, Access.INC, array.with(first, array.shape(), strides));
  }

  /** {@code layout} in {@code target}, under the name of the argument {@code array}. */
  private View window(Buffer target, Buffer array, Access access, View layout) {
    Buffer window = memory.open(target.id(), access, VirtualBuffer.onto(target, array));
    return new View(
        List.of(window),
        Constant.i64(window.id()),
        layout.offset(),
        layout.shape(),
        layout.strides());
  }

  private void copy(Buffer source, Operand from, Buffer target, Operand to, Operand count) {
    repeat(
        count,
        at ->
            ir.store(
                target, ir.apply(Op.ADD, to, at), ir.load(source, ir.apply(Op.ADD, from, at))));
  }

  private void repeat(Operand count, Consumer<Operand> body) {
    ir.forEach(List.of(count), at -> body.accept(at.getFirst()));
  }
}
