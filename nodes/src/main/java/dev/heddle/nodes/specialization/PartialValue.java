package dev.heddle.nodes.specialization;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the partial evaluator knows of a value. */
sealed interface PartialValue {

  /** Known now: a scalar, a literal, a string, {@code none}, a type or a builtin. */
  record Static(Object value) implements PartialValue {
    static final PartialValue NONE = new Static(None.VALUE);
  }

  /** A scalar of a known type. */
  record Dynamic(Operand operand) implements PartialValue {}

  /**
   * Made of parts; {@code kind} is a {@link Plain}, {@link Fields}, {@link Complex}, {@link Text}
   * or a function's code.
   */
  record Compound(Object kind, List<PartialValue> parts) implements PartialValue {}

  /** The compounds that their parts describe fully. A range has its start, count and step. */
  enum Plain {
    TUPLE,
    RANGE
  }

  /** The kind of a record or a table. */
  record Fields(List<String> names, boolean isTable) {
    static Fields of(RecordValue record) {
      return new Fields(record.names(), record.isTable());
    }
  }

  /**
   * The kind of a complex number, of rank 0, or array. Its parts are the real and the imaginary
   * one.
   */
  record Complex(ComplexType type, int rank) {
    static Complex of(ComplexValue value) {
      return new Complex(value.type(), value.rank());
    }
  }

  /** The kind of a string that is built for a message: a format for each part. */
  record Text(List<String> formats) {}

  /** An array. Its lengths are {@code i64} operands, and static where they are constants. */
  sealed interface ArrayLike extends PartialValue {
    ScalarType type();

    List<Operand> shape();

    default int rank() {
      return shape().size();
    }

    /** Null unless every length is static. */
    default long @Nullable [] staticShape() {
      return shape().stream().allMatch(Constant.class::isInstance)
          ? shape().stream().mapToLong(length -> ((Constant) length).bits()).toArray()
          : null;
    }
  }

  /**
   * Memory in the buffer whose id is {@code which}, one of {@code buffers}. In ordinary code the
   * one buffer is the heap, and {@code which} is the handle of the memory.
   *
   * @param subscripts those that selected a view of rank 0, which is one element. They add to its
   *     offset. No variable holds such a view
   */
  record View(
      List<Buffer> buffers,
      Operand which,
      Operand offset,
      List<Subscript> subscripts,
      List<Operand> shape,
      List<Operand> strides)
      implements ArrayLike {
    View(
        List<Buffer> buffers,
        Operand which,
        Operand offset,
        List<Operand> shape,
        List<Operand> strides) {
      this(buffers, which, offset, List.of(), shape, strides);
    }

    /** The element at a position that is known to be inside. */
    View element(List<Operand> position) {
      List<Subscript> all = new ArrayList<>(subscripts);
      for (int axis = 0; axis < position.size(); axis++) {
        all.add(new Subscript(position.get(axis), strides.get(axis)));
      }
      return new View(buffers, which, offset, List.copyOf(all), List.of(), List.of());
    }

    @Override
    public ScalarType type() {
      return buffers.getFirst().type();
    }

    /** As {@link NdArray#arranged}. */
    View arranged(int[] order) {
      Shapes.checkRank(order.length);
      UnaryOperator<List<Operand>> arrange =
          axes ->
              IntStream.of(order)
                  .mapToObj(axis -> axis == NdArray.NEW_AXIS ? Constant.i64(1) : axes.get(axis))
                  .toList();
      return with(offset, arrange.apply(shape), arrange.apply(strides));
    }

    View transposed() {
      return with(offset, shape.reversed(), strides.reversed());
    }

    View with(Operand newOffset, List<Operand> newShape, List<Operand> newStrides) {
      return new View(buffers, which, newOffset, List.copyOf(newShape), List.copyOf(newStrides));
    }
  }

  /**
   * An elementwise result that is computed where it is used, so that a reduction needs no memory. A
   * variable holds one only if it is too large for private memory.
   *
   * @param element emits the code for one position
   * @param sources the memory that it reads
   */
  record Lazy(
      ScalarType type,
      List<Operand> shape,
      Function<List<Operand>, Operand> element,
      List<View> sources,
      Origin origin)
      implements ArrayLike {}

  /**
   * The same in ordinary code, where the loop that computes it chooses how to load its {@code
   * leaves}.
   *
   * @param element emits the code for one position, given the element of each leaf there
   */
  record Fused(
      ScalarType type,
      List<Operand> shape,
      Function<Function<View, Operand>, Operand> element,
      List<View> leaves,
      Origin origin)
      implements ArrayLike {}

  /** A Java object that ordinary code holds by a handle, and can only pass back. */
  record Opaque(Representation.Content content, Operand handle) implements PartialValue {}

  /** Where a lazy array was made, and how many writes and loops had been begun by then. */
  record Origin(List<Statement> place, int writes, int loops) {}

  /**
   * One of several values, told apart at run time by the discriminant; see {@link
   * VariableSlots#tagOf}.
   */
  record Choice(Operand tag, SortedMap<Integer, PartialValue> cases) implements PartialValue {}

  /** A variable that has no value yet. */
  record Unset() implements PartialValue {}

  /** Values that no slot can hold together. That is an error only if the variable is read. */
  record Conflict(String first, String second) implements PartialValue {}

  static PartialValue of(Operand operand) {
    return operand instanceof Constant(ScalarType type, long bits)
        ? new Static(Scalars.box(type, bits))
        : new Dynamic(operand);
  }

  static PartialValue tuple(List<PartialValue> elements) {
    return new Compound(Plain.TUPLE, elements);
  }

  /** Null unless it is a typed scalar. */
  default @Nullable Operand scalar() {
    if (this instanceof Static(Object value)) {
      ScalarType type = Scalars.typeOf(value);
      return type == null ? null : new Constant(type, Scalars.bits(value, type));
    }
    return this instanceof Dynamic(Operand operand) ? operand : null;
  }

  /** Null unless it is a scalar or a literal. */
  default @Nullable OperandType operandType() {
    return this instanceof Static(Object value)
        ? Scalars.operandType(value)
        : this instanceof Dynamic(Operand operand) ? operand.type() : null;
  }

  default boolean isLiteral() {
    return operandType() instanceof Literal;
  }

  default boolean isText() {
    return this instanceof Static(String _) || this instanceof Compound(Text _, var _);
  }

  default PartialValue withDefaultType() {
    if (this instanceof Compound(Complex kind, List<PartialValue> parts)) {
      return new Compound(kind, parts.stream().map(PartialValue::withDefaultType).toList());
    }
    return this instanceof Static(Literal literal)
        ? new Static(Scalars.withDefaultType(literal))
        : this;
  }

  /** As {@link ValueKinds#of} names the value at run time. */
  default String describe() {
    return switch (this) {
      case Static(Object value) -> ValueKinds.of(value);
      case Dynamic(Operand operand) -> operand.type().toString();
      case Compound(Plain plain, var _) -> plain == Plain.TUPLE ? "a tuple" : "a range";
      case Compound(Fields fields, var _) -> fields.isTable() ? "a table" : "a record";
      case Compound(Text _, var _) -> "a string";
      case Compound(Complex complex, var _) -> complex.type().describe(complex.rank());
      case Compound _ -> "a function";
      case ArrayLike array -> ValueKinds.array(array.type());
      case Choice choice ->
          choice.cases().values().stream()
              .map(PartialValue::describe)
              .collect(Collectors.joining(" or "));
      case Opaque _ -> "a value";
      case Unset _, Conflict _ -> "no value";
    };
  }
}
