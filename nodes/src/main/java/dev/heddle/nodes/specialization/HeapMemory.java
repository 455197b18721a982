package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.None;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Loads, stores and allocation in ordinary code, where every array is on the one heap. */
final class HeapMemory extends MemoryOperations {
  private static final Constant ZERO = Constant.i64(0);
  private static final Constant ONE = Constant.i64(1);

  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final Set<Operand> allocated = new HashSet<>();
  private final Set<ScalarType> written = EnumSet.noneOf(ScalarType.class);

  HeapMemory(UnitEvaluator pe, IrBuilder ir) {
    super(pe, ir);
    this.pe = pe;
    this.ir = ir;
  }

  static List<Buffer> buffers(ScalarType type, boolean isReadOnly) {
    return List.of(
        isReadOnly
            ? new Buffer(-1, "heap", type, Buffer.Space.HEAP, 0, Access.READ)
            : Buffer.heap(type));
  }

  /** Whether it may be. */
  static boolean isReadOnly(View view) {
    return view.buffers().stream().anyMatch(buffer -> buffer.access() == Access.READ);
  }

  Set<ScalarType> written() {
    return Set.copyOf(written);
  }

  /**
   * A new array, which the statement owns. Its shape has been checked, or is that of another array.
   */
  View allocate(ScalarType type, List<Operand> shape, boolean isZeroed) {
    pe.note(UnitResidual.Trait.USES_ARRAYS);
    List<Variable> block =
        ir.call(
            Callee.Primitive.ALLOCATE,
            List.of(
                ir.apply(Op.MUL, ir.size(shape), Constant.i64(type.bytes())),
                isZeroed ? Constant.TRUE : Constant.FALSE,
                Constant.i64(pe.host().add(new Request.Allocation(ir.site())))),
            List.of(ScalarType.I64, ScalarType.I64));
    allocated.add(block.getFirst());
    pe.counters().countAllocation();
    Operand offset =
        ir.apply(
            Op.SHR, block.getLast(), Constant.i64(Integer.numberOfTrailingZeros(type.bytes())));
    return pe.references()
        .own(
            new View(
                buffers(type, false),
                block.getFirst(),
                offset,
                List.copyOf(shape),
                rowMajorStrides(shape, ONE)));
  }

  List<Operand> rowMajorStrides(List<Operand> shape, Operand last) {
    List<Operand> strides = new ArrayList<>(List.of(last));
    for (int axis = shape.size() - 1; axis > 0; axis--) {
      strides.addFirst(ir.apply(Op.MUL, strides.getFirst(), shape.get(axis)));
    }
    return List.copyOf(strides);
  }

  /** {@link Shapes#checkedSize} in IR. */
  void checkShape(List<Operand> shape) {
    Shapes.checkRank(shape.size());
    int rank = shape.size();
    pe.messages().check(isPossible(shape), shape, values -> Shapes.impossible(values.values(rank)));
  }

  Operand isPossible(List<Operand> shape) {
    Operand signs = shape.stream().reduce(ZERO, (a, b) -> ir.apply(Op.OR, a, b));
    if (shape.size() == 1) {
      return pe.messages().isBelow(signs, Constant.i64(Shapes.MAX_SIZE + 1));
    }
    Operand bound =
        shape.stream()
            .map(length -> ir.convert(ir.apply(Op.MAX, length, ONE), ScalarType.F64))
            .reduce((a, b) -> ir.apply(Op.MUL, a, b))
            .orElseThrow();
    return ir.apply(
        Op.AND,
        ir.apply(Op.GE, signs, ZERO),
        ir.apply(Op.LT, bound, ir.convert(Constant.i64(Shapes.MAX_SIZE), ScalarType.F64)));
  }

  /** One of the prelude's constant vectors, in the frame of the function that reads it. */
  View table(NdArray data) {
    Buffer buffer = allocate(data.type(), Buffer.Space.PRIVATE, data.size());
    for (long k = 0; k < data.size(); k++) {
      ir.store(buffer, Constant.i64(k), new Constant(data.type(), data.load(k)));
    }
    return new View(List.of(buffer), ZERO, ZERO, List.of(Constant.i64(data.size())), List.of(ONE));
  }

  /**
   * Whether two arrays are sure to be in different blocks, since one was made while the other was
   * in use.
   */
  @Override
  boolean areApart(View a, View b) {
    return a.which() instanceof Variable x
        && b.which() instanceof Variable y
        && !x.equals(y)
        && x.role() == Variable.Role.TEMPORARY
        && y.role() == Variable.Role.TEMPORARY
        && allocated.contains(x.id() > y.id() ? x : y);
  }

  @Override
  void checkReadable(View view) {
    if (pe.facts().has(UnitResidual.Trait.FREES) && !pe.scalars().isDefining()) {
      Operand isFreed =
          ir.call(Callee.Primitive.IS_FREED, List.of(view.which()), List.of(ScalarType.BOOL))
              .getFirst();
      pe.host()
          .failUnless(
              ir.apply(
                  Op.OR,
                  ir.apply(Op.INVERT, isFreed),
                  ir.apply(Op.EQ, ir.size(view.shape()), ZERO)),
              new Callbacks.Fallback(
                  "a freed array",
                  (values, _) -> {
                    ((ArrayValue) Objects.requireNonNull(values[0])).data().storage().checkUsable();
                    return None.VALUE;
                  }),
              List.of(view.with(view.offset(), List.of(ONE), List.of(ONE))));
    }
  }

  @Override
  void checkWritable(View view, @Nullable Access update) {
    if (isReadOnly(view)) {
      throw HeddleError.rule("the array may be read-only");
    }
    checkReadable(view);
    if (!allocated.contains(view.which())) {
      written.add(view.type());
    }
    noteWrite();
  }

  @Override
  Operand load(View view, List<Operand> position) {
    View element = view.element(position);
    Buffer buffer = view.buffers().getFirst();
    return ir.load(
        buffer.space() == Buffer.Space.PRIVATE ? buffer : Buffer.heap(view.type()),
        element.offset(),
        element.subscripts());
  }

  @Override
  void store(View view, List<Operand> position, Operand value) {
    View element = view.element(position);
    ir.store(Buffer.heap(view.type()), element.offset(), element.subscripts(), value);
  }
}
