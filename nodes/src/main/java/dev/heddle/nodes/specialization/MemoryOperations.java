package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.names.Misuse;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.specialization.PartialValue.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Loads and stores through views, under the access descriptors; and private and shared arrays. */
class MemoryOperations {
  /** Keeps the ids of a kernel's own buffers clear of its arguments', which are still growing. */
  private static final int FIRST_OWN_ID = 1_000_000;

  private static final int MAX_PRIVATE_ELEMENTS = 1024;

  private final IrBuilder ir;
  private final PartialEvaluator pe;
  private final Set<Buffer> read = new HashSet<>();
  private final Set<Buffer> written = new HashSet<>();
  private final Map<Buffer, VirtualBuffer> windows = new HashMap<>();
  private int nextId = FIRST_OWN_ID;

  /** Empty where any array may have changed. */
  private final List<Optional<View>> writes = new ArrayList<>();

  MemoryOperations(PartialEvaluator pe, IrBuilder ir) {
    this.ir = ir;
    this.pe = pe;
  }

  /** The id that the next private or shared buffer gets. */
  int nextId() {
    return nextId;
  }

  Buffer allocate(ScalarType type, Buffer.Space space, long size) {
    return new Buffer(
        nextId++,
        space == Buffer.Space.SHARED ? "shared" : "private",
        type,
        space,
        (int) Math.max(1, size),
        Access.RW);
  }

  /** The buffer through which views reach a window. It has the name of the window's argument. */
  Buffer open(int id, Access access, VirtualBuffer window) {
    Buffer array = window.array();
    Buffer buffer = new Buffer(id, array.name(), array.type(), array.space(), 0, access);
    windows.put(buffer, window);
    return buffer;
  }

  /** The argument that a window stands for; any other buffer itself. */
  Buffer behind(Buffer buffer) {
    VirtualBuffer window = windows.get(buffer);
    return window == null ? buffer : window.array();
  }

  /** Where a debugger finds a buffer's elements; null if it cannot. */
  @Nullable Buffer shown(Buffer buffer) {
    VirtualBuffer window = windows.get(buffer);
    return window == null ? buffer : window.shown();
  }

  static View whole(Buffer buffer, long[] shape) {
    return new View(
        List.of(buffer),
        Constant.i64(buffer.id()),
        Constant.i64(0),
        constants(shape),
        constants(Shapes.rowMajorStrides(shape)));
  }

  static List<Operand> constants(long[] values) {
    return Arrays.stream(values).<Operand>mapToObj(Constant::i64).toList();
  }

  static boolean fitsPrivate(long @Nullable [] shape) {
    return shape != null && Shapes.checkedSize(shape) <= MAX_PRIVATE_ELEMENTS;
  }

  /** A fresh private array, filled by {@code element}. */
  View create(ScalarType type, long @Nullable [] shape, Function<List<Operand>, Operand> element) {
    View view = allocatePrivate(type, shape);
    ir.forEach(view.shape(), position -> store(view, position, element.apply(position)));
    return view;
  }

  /** A fresh private array, for the caller to fill. */
  View allocatePrivate(ScalarType type, long @Nullable [] shape) {
    if (shape == null) {
      throw needsStaticShape();
    }
    long size = Shapes.checkedSize(shape);
    if (size > MAX_PRIVATE_ELEMENTS) {
      throw HeddleError.rule(
              "a new array in a kernel has at most "
                  + MAX_PRIVATE_ELEMENTS
                  + " elements, not "
                  + size)
          .withHint("pass it in as an argument");
    }
    return whole(allocate(type, Buffer.Space.PRIVATE, size), shape);
  }

  static HeddleError needsStaticShape() {
    return HeddleError.rule("a new array in a kernel needs a static shape")
        .withHint(
            "annotate the length with a number or `const`, as in `x: [n, 3]` or `x: [n, const d]`");
  }

  Operand offset(View view, List<Operand> position) {
    return ir.flatten(view.offset(), view.element(position).subscripts());
  }

  void checkReadable(View view) {
    for (Buffer buffer : view.buffers()) {
      if (buffer.access() != Access.READ && buffer.access() != Access.RW) {
        throw denied(buffer, "read");
      }
      read.add(buffer);
    }
  }

  /** {@code update} is the accumulating access that the write has the form of, if any. */
  void checkWritable(View view, @Nullable Access update) {
    for (Buffer buffer : view.buffers()) {
      if (update != null
          ? buffer.access() != update
          : buffer.access() != Access.WRITE && buffer.access() != Access.RW) {
        throw denied(buffer, buffer.access().accumulates() ? "assigned like this" : "written");
      }
      written.add(buffer);
    }
    writes.add(Optional.of(view));
  }

  private HeddleError denied(Buffer buffer, String verb) {
    String name = buffer.name();
    if (pe.kernel().inputs().isGlobal(buffer)) {
      return Misuse.writesGlobal(name);
    }
    String advice = pe.kernel().inputs().adviceIfCommon(buffer);
    if (advice != null) {
      return HeddleError.rule("every element sees all of `" + name + "`, so none may write it")
          .withHint(advice);
    }
    return Misuse.denied(buffer.access(), name, verb);
  }

  /** The accumulating access of a view, if it has one. */
  static @Nullable Access accumulation(View view) {
    return view.buffers().stream()
        .map(Buffer::access)
        .filter(Access::accumulates)
        .findFirst()
        .orElse(null);
  }

  Operand load(View view, List<Operand> position) {
    View element = view.element(position);
    return fromAny(view, buffer -> load(buffer, element));
  }

  private Operand load(Buffer buffer, View element) {
    VirtualBuffer window = windows.get(buffer);
    if (window == null) {
      return ir.load(buffer, element.offset(), element.subscripts());
    }
    Operand offset = offset(element, List.of());
    // A debugger may change its copy, which serves unless another view could make it stale.
    Buffer copy = window.copy();
    return copy != null && pe.kernel().inputs().isOnlyWayToWrite(window.array())
        ? ir.load(copy, offset)
        : ir.load(window.target(), window.place().apply(offset));
  }

  void store(View view, List<Operand> position, Operand value) {
    View element = view.element(position);
    inAny(view, 0, buffer -> store(buffer, element, value));
  }

  private void store(Buffer buffer, View element, Operand value) {
    VirtualBuffer window = windows.get(buffer);
    if (window == null) {
      ir.store(buffer, element.offset(), element.subscripts(), value);
      return;
    }
    Operand offset = offset(element, List.of());
    Operand at = window.place().apply(offset);
    Access access = buffer.access();
    ir.store(
        window.target(),
        at,
        access.accumulates()
            ? ir.apply(access.combiner(), ir.load(window.target(), at), value)
            : value);
    refresh(window, offset);
  }

  /** {@code operands} start with the offset. */
  Operand atomic(AtomicOp op, Buffer buffer, List<Operand> operands) {
    VirtualBuffer window = windows.get(buffer);
    if (window == null) {
      return ir.temporary(new Expression.Atomic(op, buffer, operands));
    }
    List<Operand> moved = new ArrayList<>(operands);
    moved.set(0, window.place().apply(operands.getFirst()));
    Operand old = ir.temporary(new Expression.Atomic(op, window.target(), moved));
    refresh(window, operands.getFirst());
    return old;
  }

  private void refresh(VirtualBuffer window, Operand offset) {
    Buffer copy = window.copy();
    if (copy != null) {
      ir.store(copy, offset, ir.load(window.target(), window.place().apply(offset)));
    }
  }

  /** The result of {@code access} on whichever buffer the view is in. */
  Operand fromAny(View view, Function<Buffer, Operand> access) {
    if (view.buffers().size() == 1) {
      return access.apply(view.buffers().getFirst());
    }
    Variable result = ir.slot(new Constant(view.type(), 0));
    inAny(view, 0, buffer -> ir.assign(result, access.apply(buffer)));
    return ir.snapshot(result);
  }

  private void inAny(View view, int from, Consumer<Buffer> access) {
    Buffer buffer = view.buffers().get(from);
    if (from == view.buffers().size() - 1) {
      access.accept(buffer);
    } else {
      ir.branch(
          ir.apply(Op.EQ, view.which(), Constant.i64(buffer.id())),
          () -> access.accept(buffer),
          () -> inAny(view, from + 1, access));
    }
  }

  /** Something happened after which a lazy array would read other values. */
  void noteWrite() {
    writes.add(Optional.empty());
  }

  int writes() {
    return writes.size();
  }

  List<Optional<View>> writtenSince(int count) {
    return writes.subList(count, writes.size());
  }

  /** Whether two views share no memory. The version then serves only launches that agree. */
  boolean areApart(View first, View second) {
    return first.buffers().stream()
        .allMatch(a ->
            second.buffers().stream()
                .allMatch(b -> pe.kernel().inputs().areApart(behind(a), behind(b))));
  }

  boolean wasRead(Buffer buffer) {
    return read.contains(buffer);
  }

  boolean wasWritten(Buffer buffer) {
    return written.contains(buffer);
  }

  /** As declared, or else inferred from what the kernel does. */
  Access accessOf(Buffer argument) {
    Buffer used =
        windows.keySet().stream()
            .filter(window -> behind(window).equals(argument))
            .findFirst()
            .orElse(argument);
    return pe.kernel().inputs().hasDeclaredAccess(argument)
        ? used.access()
        : !wasWritten(used) ? Access.READ : wasRead(used) ? Access.RW : Access.WRITE;
  }
}
