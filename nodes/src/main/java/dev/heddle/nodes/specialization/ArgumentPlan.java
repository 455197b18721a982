package dev.heddle.nodes.specialization;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.KernelCode;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where each value of a launch goes among its words and arrays, with the guards that let a later
 * launch skip the binder and the search for a version. It admits arrays of the same layouts, and
 * any scalars of the same types but those that are lengths. It allocates nothing.
 */
public final class ArgumentPlan {
  /** Stands in a launch's arrays between runs, so that a plan keeps no memory alive. */
  private static final NdArray ABSENT = NdArray.zeros(ScalarType.U8, 0);

  private final LaunchValues values;
  private final KernelInputs.Assumptions assumptions;
  private final long[] words;
  private final NdArray[] arrays;
  private final Slot[] arguments;
  private final Slot closure;
  private final Global[] globals;
  private final Slot[] globalSlots;
  private final int[] scalarWords;

  /** Checks one value, and puts its parts in their places. */
  private interface Slot {
    boolean take(@Nullable Object value, long[] words, NdArray[] arrays);
  }

  /** A value whose words, if it has any, stay as they are. */
  private record Same(@Nullable Object expected) implements Slot {
    @Override
    public boolean take(@Nullable Object value, long[] words, NdArray[] arrays) {
      return Objects.equals(expected, value);
    }
  }

  private record Scalar(ScalarType from, ScalarType to, int word) implements Slot {
    @Override
    public boolean take(@Nullable Object value, long[] words, NdArray[] arrays) {
      if (value == null || !Scalars.is(value, from)) {
        return false;
      }
      long bits = Scalars.bits(value, from);
      words[word] = from == to ? bits : Conversions.convert(from, to, bits);
      return true;
    }
  }

  private record Array(NdArray.Layout layout, int id) implements Slot {
    @Override
    public boolean take(@Nullable Object value, long[] words, NdArray[] arrays) {
      if (value instanceof ArrayValue array && layout.admits(array.data())) {
        arrays[id] = array.data();
        return true;
      }
      return false;
    }
  }

  /** {@code kind} is as in {@link PartialValue.Compound}. */
  private record Parts(Object kind, Slot[] slots) implements Slot {
    @Override
    public boolean take(@Nullable Object value, long[] words, NdArray[] arrays) {
      @Nullable Object[] parts = partsOf(value, kind);
      boolean fits = parts != null && parts.length == slots.length;
      for (int i = 0; fits && parts != null && i < slots.length; i++) {
        fits = slots[i].take(parts[i], words, arrays);
      }
      return fits;
    }
  }

  /** Null unless the value is of that kind. */
  private static @Nullable Object @Nullable [] partsOf(@Nullable Object value, Object kind) {
    if (value instanceof Closure function) {
      return kind.equals(function.code()) ? function.captured() : null;
    }
    if (value instanceof ComplexValue complex) {
      return kind instanceof PartialValue.Complex known && known.type() == complex.type()
          ? complex.parts()
          : null;
    }
    if (value instanceof RecordValue record) {
      return kind instanceof PartialValue.Fields fields
              && fields.isTable() == record.isTable()
              && fields.names().equals(record.names())
          ? record.values()
          : null;
    }
    return kind == PartialValue.Plain.TUPLE && value instanceof TupleValue tuple
        ? tuple.elements()
        : null;
  }

  /** Numbers the words and arrays as {@link LaunchValues} does. */
  private static final class Numbering {
    private final List<Integer> scalarWords = new ArrayList<>();
    private int words;
    private int arrays;

    Slot slot(ValueSignature form, @Nullable Object value) {
      if (form instanceof ValueSignature.Scalar(ScalarType type)) {
        scalarWords.add(words);
        return new Scalar(type, type, words++);
      }
      if (value instanceof ArrayValue array) {
        words += 2 * array.data().rank();
        return new Array(array.data().layout(), arrays++);
      }
      if (form instanceof ValueSignature.Parts(Object kind, List<ValueSignature> forms)) {
        @Nullable Object[] parts = partsOf(value, kind);
        Slot[] slots = new Slot[forms.size()];
        for (int i = 0; i < slots.length; i++) {
          slots[i] = slot(forms.get(i), parts == null ? null : parts[i]);
        }
        // A range is the only other compound, and is compared whole.
        return parts == null ? new Same(value) : new Parts(kind, slots);
      }
      return new Same(value);
    }
  }

  /**
   * For a launch whose {@code values} the version has just admitted, and which the plan takes over.
   *
   * @param given the arguments as they were written
   * @param order for each parameter, which of them it takes, or -1 for a default that is constant
   * @param bound what the binder made of them
   */
  public ArgumentPlan(
      Signature signature,
      Residual residual,
      LaunchValues values,
      KernelValue kernel,
      Object[] given,
      int[] order,
      Object[] bound) {
    this.values = values;
    assumptions = residual.assumptions();
    words = values.fixWords();
    arrays = values.fixArrays();
    Numbering numbering = new Numbering();
    arguments = new Slot[given.length];
    for (int i = 0; i < bound.length; i++) {
      Slot slot = numbering.slot(signature.arguments.get(i), bound[i]);
      if (i < order.length && order[i] >= 0) {
        arguments[order[i]] = asWritten(slot, given[order[i]], isLength(kernel.code(), i));
      }
    }
    closure = numbering.slot(signature.closure, kernel.body());
    globals = assumptions.globals().keySet().toArray(new Global[0]);
    globalSlots = new Slot[globals.length];
    int next = 0;
    for (Map.Entry<Global, ValueSignature> assumed : assumptions.globals().entrySet()) {
      globalSlots[next++] = numbering.slot(assumed.getValue(), assumed.getKey().get());
    }
    scalarWords = numbering.scalarWords.stream().mapToInt(word -> word).toArray();
  }

  /** The binder has typed each literal, and converted each scalar that has an annotation. */
  private static Slot asWritten(Slot slot, Object given, boolean isLength) {
    ScalarType from = Scalars.typeOf(given);
    if (slot instanceof Scalar scalar && !isLength && from != null) {
      return new Scalar(from, scalar.to, scalar.word);
    }
    // The binder has made a complex number of a real one, or typed a literal.
    if (slot instanceof Parts parts
        && (partsOf(given, parts.kind) == null
            || (given instanceof ComplexValue complex && complex.real() instanceof Literal))) {
      return new Same(given);
    }
    return slot instanceof Array || slot instanceof Parts ? slot : new Same(given);
  }

  private static boolean isLength(KernelCode code, int position) {
    for (KernelCode.Argument argument : code.arguments()) {
      if (argument.usesLength(position)) {
        return true;
      }
    }
    return false;
  }

  /** Puts a call's values in their places. False if it needs another plan. */
  public boolean takeArguments(Closure body, Object[] given) {
    for (int i = 0; i < arguments.length; i++) {
      if (!arguments[i].take(given[i], words, arrays)) {
        return false;
      }
    }
    return closure.take(body, words, arrays);
  }

  /** The same for the globals that the kernel reads, and for all else that its version assumes. */
  public boolean takeGlobals() {
    for (int i = 0; i < globals.length; i++) {
      if (!globalSlots[i].take(globals[i].get(), words, arrays)) {
        return false;
      }
    }
    return assumptions.guardsHoldFor(values);
  }

  public void setArray(int number, NdArray array) {
    arrays[number] = array;
  }

  public void setScalar(int number, long bits) {
    words[scalarWords[number]] = bits;
  }

  public void forgetArrays() {
    for (int id = 0; id < arrays.length; id++) {
      arrays[id] = ABSENT;
    }
  }

  /** The plan writes to this very array. */
  public long[] words() {
    return words;
  }

  /** Likewise. */
  public List<NdArray> arrays() {
    return values.arrays();
  }
}
