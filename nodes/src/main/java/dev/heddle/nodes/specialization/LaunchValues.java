package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.names.Capture;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.library.element.ElementBinding;
import dev.heddle.nodes.library.element.ElementSchedule;
import dev.heddle.nodes.library.element.ElementSet;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ElementArgument;
import dev.heddle.nodes.value.ElementParts;
import dev.heddle.nodes.value.KernelCode;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a launch's values into their forms and what is passed to compiled code: words and arrays.
 * {@link KernelInputs} reads those back in the same order.
 */
public final class LaunchValues {
  private static final int MAX_PARTS = 100_000;

  /** A float sum into a whole array this small is kept in registers. */
  private static final int MOST_HELD_VALUES = 16;

  /** Keeps the place of a table that the launch's schedule supplies. */
  private static final NdArray NO_TABLE = NdArray.zeros(ScalarType.U8, 0);

  private static final ValueSignature TEXT_COLUMN =
      new ValueSignature.Fixed(RecordOperations.Unreadable.TEXT);

  private long[] words = new long[16];
  private int wordCount;
  private List<NdArray> arrays = new ArrayList<>();
  private int argumentWords;
  private int argumentArrays;
  private int parts;
  private final Purpose purpose;

  /** By word, the scalars that a derivative follows. */
  private final SortedMap<Integer, NdArray> cells = new TreeMap<>();

  /** What the kernel is evaluated for. */
  public enum Purpose {
    LAUNCH,
    /** The sums of an element kernel then have no schedule. */
    DERIVATIVE,
    /**
     * A loop of ordinary code, under a derivative. All lengths are static, so that it can make
     * arrays.
     */
    LOOP
  }

  public LaunchValues() {
    this(Purpose.LAUNCH);
  }

  public LaunchValues(Purpose purpose) {
    this.purpose = purpose;
  }

  /** For a loop, which takes these values. */
  public Signature describe(List<@Nullable Object> values) {
    List<ValueSignature> forms = values.stream().map(value -> describe(value, false)).toList();
    argumentWords = wordCount;
    argumentArrays = arrays.size();
    return new Signature(new ValueSignature.Missing(), forms, List.of(), List.of());
  }

  public SortedMap<Integer, NdArray> cells() {
    return cells;
  }

  private boolean isOrdered(ElementBinding binding) {
    return purpose == Purpose.LAUNCH && binding.isOrdered();
  }

  /** {@code values} are what the kernel's binder returned. */
  public Signature describe(KernelValue kernel, Object[] values) {
    List<ValueSignature> forms = new ArrayList<>();
    for (int i = 0; i < values.length; i++) {
      forms.add(argument(kernel.code(), i, values[i], false));
    }
    return signature(kernel, forms, List.of());
  }

  /**
   * The same for an element kernel, after room for an {@link ElementSchedule}'s values, and the
   * maps.
   */
  public Signature describe(KernelValue kernel, Object[] values, ElementSet set) {
    for (int i = 0; i < ElementSchedule.Word.values().length; i++) {
      add(0);
    }

    boolean[] isRowLength = new boolean[values.length];
    int parameters = kernel.binder().code().parameters().names().size();
    for (ElementBinding binding : set.bindings()) {

      arrays.addAll(
          Collections.nCopies(
              isOrdered(binding) ? ElementSchedule.tableCount(binding) : 0, NO_TABLE));
      for (int source : lengthsIn(kernel.code().arguments().get(binding.position())).toList()) {
        if (source >= parameters && binding.route() != ElementArgument.Route.WHOLE) {
          isRowLength[source] = true;
        }
      }
    }
    List<ValueSignature.Element> maps = new ArrayList<>();
    for (NdArray map : set.maps()) {
      maps.add(byRows(map, ElementArgument.Route.ROW, -1, false));
    }
    List<ValueSignature> forms = new ArrayList<>();
    Iterator<ElementBinding> bindings = set.bindings().iterator();
    for (int i = 0; i < values.length; i++) {
      KernelCode.Argument declared = kernel.code().arguments().get(i);
      forms.add(
          switch (values[i]) {
            case ElementArgument _ -> element(bindings.next(), declared.lengths());
            case ElementParts each -> elements(each.outline(), declared, bindings);
            default -> argument(kernel.code(), i, values[i], isRowLength[i]);
          });
    }
    return signature(kernel, forms, maps);
  }

  private static Stream<Integer> lengthsIn(KernelCode.Argument argument) {
    return Stream.concat(
        argument.lengths().stream(),
        argument.fields().values().stream().flatMap(LaunchValues::lengthsIn));
  }

  private ValueSignature elements(
      Object outline, KernelCode.@Nullable Argument declared, Iterator<ElementBinding> bindings) {
    return switch (outline) {
      case ArrayValue _ ->
          element(bindings.next(), declared == null ? List.of() : declared.lengths());
      case ComplexValue complex ->
          new ValueSignature.Parts(
              PartialValue.Complex.of(complex),
              List.of(
                  elements(complex.real(), declared, bindings),
                  elements(complex.imag(), declared, bindings)));
      case RecordValue record -> {
        List<ValueSignature> forms = new ArrayList<>();
        for (String name : record.names()) {
          forms.add(
              elements(
                  record.field(name),
                  declared == null ? null : declared.fields().get(name),
                  bindings));
        }
        yield new ValueSignature.Parts(PartialValue.Fields.of(record), forms);
      }
      default -> TEXT_COLUMN;
    };
  }

  private ValueSignature argument(KernelCode code, int position, Object value, boolean isStatic) {
    KernelCode.Argument argument = code.arguments().get(position);
    int before = arrays.size();
    ValueSignature form = annotated(value, argument, isStatic || argument.isConst());
    // Every element would write the same arrays in a tuple or a record.
    if ((arrays.size() == before || code.isElementKernel())
        && argument.access() != null
        && argument.access() != Access.READ) {
      throw ValueKinds.expected(
          "the `"
              + argument.access()
              + "` argument `"
              + argument.name()
              + "` of `"
              + code.name()
              + "`",
          "an array",
          ValueKinds.of(value));
    }
    return form;
  }

  private ValueSignature annotated(Object value, KernelCode.Argument argument, boolean isConst) {
    return switch (value) {
      case ArrayValue array -> array(array.data(), argument.lengths());
      case RecordValue record -> record(record, argument.fields(), isConst);
      case ComplexValue complex ->
          new ValueSignature.Parts(
              PartialValue.Complex.of(complex),
              List.of(
                  annotated(complex.real(), argument, isConst),
                  annotated(complex.imag(), argument, isConst)));
      default -> describe(value, isConst);
    };
  }

  private ValueSignature record(
      RecordValue record, Map<String, KernelCode.Argument> annotated, boolean isConst) {
    List<ValueSignature> forms = new ArrayList<>();
    for (Object value : record.values()) {
      KernelCode.Argument field = annotated.get(record.names().get(forms.size()));
      forms.add(
          record.isTable() && value instanceof TupleValue
              ? TEXT_COLUMN
              : field == null ? describe(value, isConst) : annotated(value, field, isConst));
    }
    return new ValueSignature.Parts(PartialValue.Fields.of(record), forms);
  }

  private ValueSignature element(ElementBinding binding, List<Integer> annotated) {
    NdArray array = binding.array();
    if (binding.route() != ElementArgument.Route.WHOLE) {
      return byRows(array, binding.route(), binding.map(), isOrdered(binding));
    }
    int held = isOrdered(binding) && array.size() <= MOST_HELD_VALUES ? (int) array.size() : 0;
    return new ValueSignature.Element(
        binding.route(), array(array, annotated), false, -1, isOrdered(binding), held);
  }

  private ValueSignature.Element byRows(
      NdArray array, ElementArgument.Route route, int map, boolean isOrdered) {
    List<Integer> lengths = new ArrayList<>(List.of(KernelCode.Argument.ANY_LENGTH));
    boolean isDense = true;
    long stride = 1;
    for (int axis = array.rank() - 1; axis >= 0; axis--) {
      lengths.add(KernelCode.Argument.STATIC_LENGTH);
      isDense &= array.length(axis) <= 1 || array.stride(axis) == stride;
      stride *= array.length(axis);
    }
    return new ValueSignature.Element(route, array(array, lengths), isDense, map, isOrdered, 0);
  }

  private Signature signature(
      KernelValue kernel, List<ValueSignature> arguments, List<ValueSignature.Element> maps) {
    ValueSignature closure = describe(kernel.body(), false);
    argumentWords = wordCount;
    argumentArrays = arrays.size();
    return new Signature(closure, arguments, maps, kernel.group());
  }

  /**
   * Whether {@link #describe} would give this signature, which it finds without making a form. If
   * not, these values are spoilt.
   */
  public boolean fit(Signature signature, KernelValue kernel, Object[] values) {
    List<KernelCode.Argument> declared = kernel.code().arguments();
    for (int i = 0; i < values.length; i++) {
      if (!fits(signature.arguments.get(i), values[i], declared.get(i).isConst())) {
        return false;
      }
    }
    if (!fits(signature.closure, kernel.body(), false)) {
      return false;
    }
    argumentWords = wordCount;
    argumentArrays = arrays.size();
    return signature.group.equals(kernel.group());
  }

  boolean fits(ValueSignature form, Global global) {
    return fits(form, global.get(), global.isConst());
  }

  private boolean fits(ValueSignature form, @Nullable Object value, boolean isConst) {
    if (form instanceof ValueSignature.Array wanted) {
      return value instanceof ArrayValue array && fits(wanted, array.data());
    }
    if (form instanceof ValueSignature.Scalar scalar) {
      if (isConst || value == null || Scalars.typeOf(value) != scalar.type()) {
        return false;
      }
      add(Scalars.bits(value, scalar.type()));
      return true;
    }
    if (value instanceof Closure closure && closure.captured().length == 0) {
      return form instanceof ValueSignature.Parts function
          && function.kind().equals(closure.code());
    }
    if (value instanceof ComplexValue complex) {
      return form instanceof ValueSignature.Parts(Object kind, List<ValueSignature> forms)
          && kind.equals(PartialValue.Complex.of(complex))
          && fits(forms.getFirst(), complex.real(), isConst)
          && fits(forms.getLast(), complex.imag(), isConst);
    }
    if (value instanceof RecordValue record) {
      return form instanceof ValueSignature.Parts fields && fits(fields, record, isConst);
    }
    return describe(value, isConst).equals(form);
  }

  private boolean fits(ValueSignature.Parts form, RecordValue record, boolean isConst) {
    boolean fits = form.kind().equals(PartialValue.Fields.of(record));
    for (int i = 0; fits && i < record.values().length; i++) {
      Object value = record.values()[i];
      fits =
          (record.isTable() && value instanceof TupleValue)
              ? form.parts().get(i).equals(TEXT_COLUMN)
              : fits(form.parts().get(i), value, isConst);
    }
    return fits;
  }

  private boolean fits(ValueSignature.Array form, NdArray array) {
    List<Long> lengths = form.lengths();
    if (array.type() != form.type() || array.rank() != lengths.size()) {
      return false;
    }
    for (int axis = 0; axis < lengths.size(); axis++) {
      long length = lengths.get(axis);
      if (length >= 0 && length != array.length(axis)) {
        return false;
      }
    }
    add(array);
    return form.unitStride() == hasUnitStride(array);
  }

  /** Forgets the globals that an earlier candidate added. */
  void keepOnlyArguments() {
    wordCount = argumentWords;
    while (arrays.size() > argumentArrays) {
      arrays.removeLast();
    }
    parts = 0;
  }

  ValueSignature describe(Global global) {
    return describe(global.get(), global.isConst());
  }

  private ValueSignature describe(@Nullable Object value, boolean isConst) {
    if (++parts > MAX_PARTS) {
      throw HeddleError.rule(
              "a kernel's arguments and globals hold more than " + MAX_PARTS + " values")
          .withHint("pass arrays instead of long tuples");
    }
    ScalarType type = Scalars.typeOf(value);
    if (value != null && type != null && !isConst) {
      add(Scalars.bits(value, type));
      return new ValueSignature.Scalar(type);
    }
    return switch (value) {
      case null -> new ValueSignature.Missing();
      case ActiveScalar active -> {
        cells.put(wordCount, active.cell());
        yield describe(active.value(), false);
      }
      case ArrayValue array -> array(array.data(), List.of());
      case ElementArgument _, ElementParts _ ->
          throw HeddleError.rule(
                  ValueKinds.of(value)
                      + " can only be an argument of an element kernel, and on its own")
              .withHint("an element kernel has no indices: `kernel k(...)`");
      case TupleValue tuple -> parts(PartialValue.Plain.TUPLE, tuple.elements(), isConst);
      case RecordValue record -> record(record, Map.of(), isConst);
      case ComplexValue complex ->
          parts(PartialValue.Complex.of(complex), complex.parts(), isConst);
      case ListValue _ ->
          throw HeddleError.rule("a kernel cannot use a list")
              .withHint("give it `asarray(l)` or `tuple(l)`");
      case RangeValue(long start, long count, long step) ->
          parts(PartialValue.Plain.RANGE, new Object[] {start, count, step}, isConst);
      case Closure closure -> {
        List<ValueSignature> captured = new ArrayList<>();
        for (Capture capture : closure.code().captures()) {
          captured.add(describe(closure.captured()[captured.size()], capture.isConst()));
        }
        yield new ValueSignature.Parts(closure.code(), captured);
      }
      default -> {
        if (Foreign.is(value)) {
          throw Foreign.notInKernel();
        }
        yield new ValueSignature.Fixed(value);
      }
    };
  }

  private ValueSignature parts(Object kind, Object[] values, boolean isConst) {
    List<ValueSignature> forms = new ArrayList<>();
    for (Object value : values) {
      forms.add(describe(value, isConst));
    }
    return new ValueSignature.Parts(kind, forms);
  }

  private ValueSignature.Array array(NdArray array, List<Integer> annotated) {

    List<Long> lengths = new ArrayList<>();
    for (int axis = 0; axis < array.rank(); axis++) {
      lengths.add(
          purpose == Purpose.LOOP
                  || (axis < annotated.size()
                      && annotated.get(axis) == KernelCode.Argument.STATIC_LENGTH)
              ? array.length(axis)
              : -1);
    }
    add(array);
    return new ValueSignature.Array(array.type(), lengths, hasUnitStride(array));
  }

  private static boolean hasUnitStride(NdArray array) {
    int last = array.rank() - 1;
    return array.stride(last) == 1 || array.length(last) <= 1;
  }

  private void add(NdArray array) {
    array.storage().checkUsable();
    for (int axis = 0; axis < array.rank(); axis++) {
      add(array.length(axis));
      add(array.stride(axis));
    }
    arrays.add(array);
  }

  private void add(long word) {
    if (wordCount == words.length) {
      words = Arrays.copyOf(words, 2 * wordCount);
    }
    words[wordCount++] = word;
  }

  long word(int index) {
    return words[index];
  }

  public long[] words() {
    return Arrays.copyOf(words, wordCount);
  }

  public List<NdArray> arrays() {
    return arrays;
  }

  /** Ends the words, and gives the array in which they stay. */
  long[] fixWords() {
    words = words();
    return words;
  }

  /** The same for the arrays. */
  NdArray[] fixArrays() {
    NdArray[] fixed = arrays.toArray(new NdArray[0]);
    arrays = Arrays.asList(fixed);
    return fixed;
  }
}
