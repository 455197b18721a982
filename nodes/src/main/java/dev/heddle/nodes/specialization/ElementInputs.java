package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.element.ElementSchedule;
import dev.heddle.nodes.library.element.ElementSet;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.value.ElementArgument.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Generates what an element sees of each array: its row, the rows that a map names, or all. */
final class ElementInputs {
  private static final Constant ZERO = Constant.i64(0);
  private static final Constant ONE = Constant.i64(1);

  /** The entries of a map this narrow are loaded once, and stay in registers. */
  private static final int MOST_HELD_ENTRIES = 16;

  private final KernelEvaluator pe;
  private final IrBuilder ir;
  private final ElementLoop loop;
  private final ElementSums sums;
  private final List<Entries> maps = new ArrayList<>();

  /**
   * The element's row of a map.
   *
   * @param gathers whether the map has two axes
   * @param row gives the row that a slot names
   */
  record Entries(boolean gathers, long slots, UnaryOperator<Operand> row) {}

  /** Takes the inputs that come before the arguments, in the order of {@link LaunchValues}. */
  ElementInputs(KernelEvaluator pe, IrBuilder ir, Signature signature) {
    this.pe = pe;
    this.ir = ir;
    pe.inputs().skipWords(ElementSchedule.Word.values().length);
    loop =
        new ElementLoop(
            ir,
            signature.arguments.stream()
                .flatMap(ValueSignature::elements)
                .anyMatch(ValueSignature.Element::isSharedSum));
    sums = new ElementSums(pe, ir, loop, signature);
    for (ValueSignature.Element map : signature.maps) {
      maps.add(entries(map));
    }
  }

  ElementLoop loop() {
    return loop;
  }

  private Entries entries(ValueSignature.Element form) {
    View map = array(form, "map", Access.READ);
    View own = row(map, loop.element());
    long slots = Objects.requireNonNull(own.staticShape())[0];
    MemoryOperations memory = pe.memory();
    Function<List<Operand>, Operand> entry = at -> ir.convert(memory.load(own, at), ScalarType.I64);
    if (slots > MOST_HELD_ENTRIES) {
      return new Entries(true, slots, slot -> entry.apply(List.of(slot)));
    }
    View held = memory.create(ScalarType.I64, new long[] {slots}, entry);
    return new Entries(map.rank() == 2, slots, slot -> memory.load(held, List.of(slot)));
  }

  /** {@code number} is that of its binding. */
  View bind(ValueSignature.Element form, int number, String name, @Nullable Access access) {
    if (form.route() == Route.WHOLE) {
      if (form.isOrdered()) {
        return sums.intoWhole(number, array(form, name, Access.READ), form.heldValues());
      }
      View whole = array(form, name, access == null ? Access.READ : access);
      if (access == null) {
        pe.inputs().markCommon(whole.buffers(), "declare it `inc`, `min` or `max`");
      }
      return whole;
    }
    if (form.route() == Route.ROW) {
      return form.isOrdered()
          ? sums.inPlace(row(array(form, name, Access.RW), loop.element()))
          : row(array(form, name, access), loop.element());
    }
    Entries map = maps.get(form.map());
    if (access != null && access.accumulates()) {
      View array = array(form, name, form.isOrdered() ? Access.RW : access);
      return sums.throughMap(number, array, map, access, shape(array, map));
    }
    if (!map.gathers()) {
      return row(array(form, name, access), map.row().apply(ZERO));
    }
    // A debugger is shown the rows, also of an array that the kernel may not read.
    return gathered(array(form, name, access == Access.WRITE ? Access.RW : access), map, access);
  }

  private View array(ValueSignature.Element form, String name, @Nullable Access access) {
    View array = pe.inputs().array(form.array(), name, access);
    if (!form.isDense()) {
      return array;
    }
    long[] lengths = form.array().lengths().stream().mapToLong(length -> length).toArray();
    return array.with(
        ZERO, array.shape(), MemoryOperations.constants(Shapes.rowMajorStrides(lengths)));
  }

  private View row(View array, Operand row) {
    View selected = pe.views().select(array, 0, row);
    return array.rank() > 1
        ? selected
        : selected.with(selected.offset(), List.of(ONE), List.of(ONE));
  }

  private static long[] shape(View array, Entries map) {
    LongStream row = array.shape().stream().skip(1).mapToLong(length -> ((Constant) length).bits());
    return map.gathers() || array.rank() == 1
        ? LongStream.concat(LongStream.of(map.slots()), row).toArray()
        : row.toArray();
  }

  private View gathered(View array, Entries map, @Nullable Access access) {
    MemoryOperations memory = pe.memory();
    long[] shape = shape(array, map);
    long size = Shapes.size(shape);
    Buffer real = array.buffers().getFirst();
    UnaryOperator<Operand> place = offset -> place(array, map, shape, offset);
    Buffer copy =
        memory.allocate(real.type(), Buffer.Space.PRIVATE, Math.min(size, ElementSet.MAX_KEPT));
    boolean isShown = pe.debug().isOn() && size <= ElementSet.MAX_KEPT;
    if (isShown) {
      ir.forEach(
          List.of(Constant.i64(size)),
          at -> ir.store(copy, at.getFirst(), ir.load(real, place.apply(at.getFirst()))));
    }
    Buffer window =
        memory.open(
            copy.id(),
            access == null ? Access.RW : access,
            new VirtualBuffer(real, real, place, isShown ? copy : null));
    return MemoryOperations.whole(window, shape);
  }

  /** Where in the array an offset of the dense view lies. */
  private Operand place(View array, Entries map, long[] shape, Operand offset) {
    List<Operand> position = new ArrayList<>();
    // Unsigned division by a constant is the cheapest, and an offset is never negative.
    Operand rest = ir.convert(offset, ScalarType.U64);
    for (int axis = shape.length - 1; axis > 0; axis--) {
      Constant length = new Constant(ScalarType.U64, Math.max(1, shape[axis]));
      position.addFirst(ir.convert(ir.apply(Op.MOD, rest, length), ScalarType.I64));
      rest = ir.apply(Op.FLOOR_DIV, rest, length);
    }
    position.addFirst(map.row().apply(ir.convert(rest, ScalarType.I64)));
    return pe.memory().offset(array, position);
  }
}
