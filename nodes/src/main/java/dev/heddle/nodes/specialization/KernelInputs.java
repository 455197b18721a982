package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.derivative.Launchable;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.tree.variable.ReadGlobalNode;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ElementArgument;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.KernelCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel takes from its launch: indices, arguments and globals. It generates the native
 * signature, and remembers what the version assumes.
 */
final class KernelInputs {
  private final IrBuilder ir;
  private final LaunchValues values;
  private final List<Statement> prologue;
  private final List<Buffer> buffers = new ArrayList<>();
  private final Set<Buffer> undeclared = new HashSet<>();
  private final Set<Buffer> globalArrays = new HashSet<>();
  private final Set<Buffer> preludeArrays = new HashSet<>();
  private final Set<Integer> ownRows = new HashSet<>();
  private final Map<Buffer, String> commonArrays = new HashMap<>();
  private final List<Integer> elementBuffers = new ArrayList<>();
  private final Set<Integer> arrayParameters = new HashSet<>();
  private final Map<Operand, Integer> wordOf = new HashMap<>();
  private final Map<Global, PartialValue> globals = new HashMap<>();
  private final Assumptions assumptions = new Assumptions(new LinkedHashMap<>(), new ArrayList<>());
  private final List<Launchable.Layout> layouts = new ArrayList<>();
  private int words;
  private @Nullable ElementInputs elements;

  /**
   * Each launch looks at the globals again, so a version cannot go stale.
   *
   * @param globals in the order in which their values follow the arguments
   */
  record Assumptions(Map<Global, ValueSignature> globals, List<Predicate<LaunchValues>> guards) {
    boolean holdFor(LaunchValues values) {
      values.keepOnlyArguments();

      for (Map.Entry<Global, ValueSignature> entry : globals.entrySet()) {
        if (!values.fits(entry.getValue(), entry.getKey())) {
          return false;
        }
      }
      return guardsHoldFor(values);
    }

    boolean guardsHoldFor(LaunchValues values) {
      for (int i = 0; i < guards.size(); i++) {
        if (!guards.get(i).test(values)) {
          return false;
        }
      }
      return true;
    }
  }

  KernelInputs(IrBuilder ir, LaunchValues values, List<Statement> prologue) {
    this.ir = ir;
    this.values = values;
    this.prologue = prologue;
  }

  /** {@code elements} is null unless it is an element kernel. */
  void bindKernel(
      KernelCode code, Signature signature, Activation frame, @Nullable ElementInputs elements) {
    this.elements = elements;
    List<PartialValue> bound = new ArrayList<>();
    for (KernelCode.Argument argument : code.arguments()) {
      ValueSignature form = signature.arguments.get(bound.size());
      if (form.elements().findAny().isPresent()) {
        bound.add(bind(form, argument.name(), argument.access()));
      } else {
        bound.add(bindValue(code, form, argument.name(), argument.access()));
      }
    }
    for (int d = 0; d < code.rank(); d++) {
      frame.set(
          d,
          new PartialValue.Dynamic(
              elements == null
                  ? ir.input(Expression.Input.Source.INDEX, d)
                  : elements.loop().element()));
    }
    for (int i = 0; i < bound.size(); i++) {
      PartialValue value = bound.get(i);
      if (value instanceof PartialValue.View || ComplexOperations.isComplexArray(value)) {
        arrayParameters.add(code.rank() + i);
      }
      frame.set(code.rank() + i, withNamedLengths(value, code.arguments().get(i), bound));
    }
    List<ValueSignature> captured = ((ValueSignature.Parts) signature.closure).parts();
    for (int i = 0; i < captured.size(); i++) {
      int slot = frame.code().captures().get(i).slot();
      frame.set(slot, bindValue(code, captured.get(i), frame.code().locals().get(slot), null));
    }
  }

  private PartialValue bindValue(
      KernelCode code, ValueSignature form, String name, @Nullable Access access) {
    if (!code.isElementKernel()) {
      return bind(form, name, access);
    }
    int earlier = buffers.size();
    PartialValue value = bind(form, name, Access.READ);
    markCommon(buffers.subList(earlier, buffers.size()), "pass it as an argument of its own");
    return value;
  }

  /**
   * Every element sees all of these, so none may write them. {@code advice} is for one that does.
   */
  void markCommon(List<Buffer> arrays, String advice) {
    arrays.forEach(array -> commonArrays.put(array, advice));
  }

  /** Null unless it was marked as common. */
  @Nullable String adviceIfCommon(Buffer buffer) {
    return commonArrays.get(buffer);
  }

  void skipWords(int count) {
    words += count;
  }

  /** A vector that the launch's schedule supplies. It needs no length, since no check does. */
  Buffer table(String name, ScalarType type, Access access) {
    buffers.add(new Buffer(buffers.size(), name, type, Buffer.Space.ARGUMENT, 0, access));
    // No statement of the program touches it, so it counts as only read.
    undeclared.add(buffers.getLast());
    return buffers.getLast();
  }

  /** The size of an argument, for code that runs before the argument is bound. */
  Operand sizeAgain(PartialValue.View array) {
    Operand size = Constant.i64(1);
    for (Operand length : array.shape()) {
      size =
          ir.apply(
              Op.MUL,
              size,
              length instanceof Constant
                  ? length
                  : ir.input(
                      Expression.Input.Source.ARGUMENT,
                      Objects.requireNonNull(wordOf.get(length))));
    }
    return size;
  }

  /** For each binding of an element kernel, the id of its buffer. */
  List<Integer> elementBuffers() {
    return elementBuffers;
  }

  /** Arrays that name one length use one operand for it, so that their bounds checks merge. */
  private PartialValue withNamedLengths(
      PartialValue value, KernelCode.@Nullable Argument argument, List<PartialValue> bound) {
    if (argument != null
        && value
            instanceof PartialValue.Compound(PartialValue.Fields kind, List<PartialValue> parts)) {
      List<PartialValue> named =
          IntStream.range(0, parts.size())
              .mapToObj(i ->
                  withNamedLengths(parts.get(i), argument.fields().get(kind.names().get(i)), bound))
              .toList();
      return new PartialValue.Compound(kind, kind.isTable() ? withOneLength(named) : named);
    }
    if (ComplexOperations.isComplexArray(value)) {
      return ComplexOperations.map(
          (PartialValue.Compound) value, part -> withNamedLengths(part, argument, bound));
    }
    if (argument == null || !(value instanceof PartialValue.View view)) {
      return value;
    }
    List<Integer> sources = argument.lengths();
    List<Operand> shape = new ArrayList<>(view.shape());
    for (int axis = 0; axis < sources.size(); axis++) {
      if (sources.get(axis) >= 0 && !(shape.get(axis) instanceof Constant)) {
        Operand length =
            ir.convert(
                Objects.requireNonNull(bound.get(sources.get(axis)).scalar()), ScalarType.I64);
        wordOf.put(length, Objects.requireNonNull(wordOf.get(shape.set(axis, length))));
      }
    }
    return view.with(view.offset(), shape, view.strides());
  }

  /** The same for the columns of a table. */
  private static List<PartialValue> withOneLength(List<PartialValue> columns) {
    List<PartialValue> same = new ArrayList<>();
    Operand rows = null;
    for (PartialValue column : columns) {
      if (column instanceof PartialValue.View view
          && !(view.shape().getFirst() instanceof Constant)) {
        List<Operand> shape = new ArrayList<>(view.shape());
        rows = Objects.requireNonNullElse(rows, shape.getFirst());
        shape.set(0, rows);
        same.add(view.with(view.offset(), shape, view.strides()));
      } else {
        same.add(column);
      }
    }
    return same;
  }

  /** The statements at the kernel's start that take the globals. */
  List<Statement> prologue() {
    return prologue;
  }

  boolean hasRead(Global global) {
    return globals.containsKey(global);
  }

  /** A kernel only reads global arrays, but a loop of ordinary code may write them. */
  PartialValue global(ReadGlobalNode node, @Nullable Access access) {
    Global global = node.global();
    if (global.get() == null) {
      throw node.undefined();
    }
    PartialValue known = globals.get(global);
    if (known == null) {
      int earlierWords = words;
      int earlierBuffers = buffers.size();
      ValueSignature form = values.describe(global);
      List<Statement> outer = ir.redirect(prologue);
      known = bind(form, global.name(), access);
      ir.redirect(outer);
      globals.put(global, known);
      globalArrays.addAll(buffers.subList(earlierBuffers, buffers.size()));
      if (node.span().source().isInternal()) {
        preludeArrays.addAll(buffers.subList(earlierBuffers, buffers.size()));
      }
      // The prelude never changes, so only what it passes at run time needs a second look.
      if (!node.span().source().isInternal() || words > earlierWords) {
        assumptions.globals().put(global, form);
      }
    }
    return known;
  }

  PartialValue bind(ValueSignature form, String name, @Nullable Access access) {
    return switch (form) {
      case ValueSignature.Fixed(Object value) -> new PartialValue.Static(value);
      case ValueSignature.Missing _ -> new PartialValue.Unset();
      case ValueSignature.Scalar(ScalarType type) -> new PartialValue.Dynamic(word(type));
      case ValueSignature.Array array -> array(array, name, access);
      case ValueSignature.Element element -> {
        elementBuffers.add(buffers.size());
        if (element.route() == ElementArgument.Route.ROW) {
          ownRows.add(buffers.size());
        }
        yield Objects.requireNonNull(elements)
            .bind(element, elementBuffers.size() - 1, name, access);
      }
      case ValueSignature.Parts(Object kind, List<ValueSignature> forms) -> {
        List<PartialValue> parts = new ArrayList<>();
        for (int i = 0; i < forms.size(); i++) {
          String path =
              switch (kind) {
                case PartialValue.Fields fields -> name + "." + fields.names().get(i);
                case PartialValue.Complex _ -> ComplexValue.MEMBERS.get(i) + "(" + name + ")";
                case FunctionCode code -> code.locals().get(code.captures().get(i).slot());
                default -> name + "[" + i + "]";
              };
          boolean accumulating = access != null && access.accumulates();
          parts.add(
              bind(
                  forms.get(i),
                  path,
                  kind instanceof FunctionCode && accumulating ? null : access));
        }
        if (parts.size() == 2
            && kind instanceof PartialValue.Complex
            && parts.getFirst() instanceof PartialValue.View real
            && parts.getLast() instanceof PartialValue.View imag) {
          // With one shape, the parts' bounds checks merge.
          parts.set(1, imag.with(imag.offset(), real.shape(), imag.strides()));
        }
        yield new PartialValue.Compound(kind, parts);
      }
    };
  }

  PartialValue.View array(ValueSignature.Array form, String name, @Nullable Access access) {
    Buffer buffer =
        new Buffer(
            buffers.size(),
            name,
            form.type(),
            Buffer.Space.ARGUMENT,
            0,
            access == null ? Access.RW : access);
    layouts.add(new Launchable.Layout(words, form.lengths().size(), form.unitStride(), false));
    buffers.add(buffer);
    if (access == null) {
      undeclared.add(buffer);
    }
    List<Operand> shape = new ArrayList<>();
    List<Operand> strides = new ArrayList<>();
    for (long fixed : form.lengths()) {
      Operand length = word(ScalarType.I64);
      Operand stride = word(ScalarType.I64);
      shape.add(fixed < 0 ? length : Constant.i64(fixed));
      strides.add(
          form.unitStride() && shape.size() == form.lengths().size() ? Constant.i64(1) : stride);
    }
    return new PartialValue.View(
        List.of(buffer), Constant.i64(buffer.id()), Constant.i64(0), shape, strides);
  }

  private Operand word(ScalarType type) {
    Operand word =
        ir.temporary(new Expression.Input(Expression.Input.Source.ARGUMENT, words, type));
    wordOf.put(word, words++);
    return word;
  }

  /**
   * An argument's length, cut off at {@code cap}, as a static number: the version then serves only
   * launches that agree on it. Null if the launch does not supply {@code length} directly.
   */
  @Nullable Long lengthUpTo(Operand length, long cap) {
    Integer word = wordOf.get(length);
    if (word == null) {
      return null;
    }
    long seen = Math.min(cap, values.word(word));
    assumptions.guards().add(launch -> Math.min(cap, launch.word(word)) == seen);
    return seen;
  }

  /** Whether two buffers share no memory. The version serves only launches that agree. */
  boolean areApart(Buffer a, Buffer b) {
    if (a.equals(b) || !isPassed(a) || !isPassed(b)) {
      return !a.equals(b);
    }
    Predicate<LaunchValues> apart =
        launch -> !launch.arrays().get(a.id()).overlaps(launch.arrays().get(b.id()));
    boolean seen = apart.test(values);
    assumptions.guards().add(launch -> apart.test(launch) == seen);
    return seen;
  }

  /** Whether no other argument that may be written shares memory with this one. */
  boolean isOnlyWayToWrite(Buffer array) {
    return buffers.stream()
        .allMatch(other ->
            other.equals(array) || other.access() == Access.READ || areApart(other, array));
  }

  private boolean isPassed(Buffer buffer) {
    return buffer.space() == Buffer.Space.ARGUMENT && buffer.id() < buffers.size();
  }

  /**
   * An integer that follows from the launch's words alone, as a constant; any other as it is. The
   * version serves only launches that agree.
   */
  Operand assumed(Operand integer) {
    ToLongFunction<LaunchValues> value = fromWords(integer);
    if (value == null || integer instanceof Constant) {
      return integer;
    }
    long seen = value.applyAsLong(values);
    assumptions.guards().add(launch -> value.applyAsLong(launch) == seen);
    return new Constant(integer.type(), seen);
  }

  private @Nullable ToLongFunction<LaunchValues> fromWords(Operand operand) {
    if (operand instanceof Constant constant) {
      return _ -> constant.bits();
    }
    Expression definition = operand.type().isFloat() ? null : ir.definitionOf(operand);
    if (definition instanceof Expression.Input input
        && input.source() == Expression.Input.Source.ARGUMENT) {
      return launch -> launch.word(input.index());
    }
    if (!(definition instanceof Expression.Apply apply)
        || (apply.operation().canFail()
            && !(apply.operands().getLast() instanceof Constant divisor && divisor.bits() > 0))) {
      return null;
    }
    List<ToLongFunction<LaunchValues>> operands = new ArrayList<>();
    for (Operand each : apply.operands()) {
      ToLongFunction<LaunchValues> known = fromWords(each);
      if (known == null) {
        return null;
      }
      operands.add(known);
    }
    return launch -> {
      long[] bits =
          Arrays.copyOf(operands.stream().mapToLong(each -> each.applyAsLong(launch)).toArray(), 3);
      return apply.operation().apply(bits[0], bits[1], bits[2]);
    };
  }

  /** Emits a word again, for code that may stand in another kernel. */
  Operand again(Operand operand) {
    Integer word = wordOf.get(operand);
    return word == null
        ? operand
        : ir.temporary(
            new Expression.Input(Expression.Input.Source.ARGUMENT, word, operand.type()));
  }

  /** For the arrays of a kernel that has no schedule. */
  List<Launchable.Layout> layouts() {
    return layouts;
  }

  boolean isArrayParameter(int slot) {
    return arrayParameters.contains(slot);
  }

  boolean isPrelude(Buffer buffer) {
    return preludeArrays.contains(buffer);
  }

  /** Whether each element sees only its own row of this argument. */
  boolean isOwnRow(int id) {
    return ownRows.contains(id);
  }

  boolean isGlobal(Buffer buffer) {
    return globalArrays.contains(buffer);
  }

  boolean hasDeclaredAccess(Buffer buffer) {
    return !undeclared.contains(buffer);
  }

  int wordCount() {
    return words;
  }

  List<Buffer> buffers() {
    return List.copyOf(buffers);
  }

  Assumptions assumptions() {
    return assumptions;
  }
}
