package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/** Turns partial values into the words of a {@link Representation}, and back. */
final class WordLayout {
  private final IrBuilder ir;
  private final VariableSlots tags;

  /** {@code tags} only numbers the kinds of values. */
  WordLayout(IrBuilder ir, VariableSlots tags) {
    this.ir = ir;
    this.tags = tags;
  }

  /** The closest one. An array must have been computed. */
  static Representation of(PartialValue value) {
    Operand scalar = value.scalar();
    return scalar != null
        ? new Representation.Scalar(scalar.type())
        : switch (value) {
          case PartialValue.Static(Object known) -> new Representation.Fixed(known);
          case PartialValue.Unset _ -> new Representation.Missing();
          case PartialValue.Opaque opaque -> new Representation.Boxed(opaque.content());
          case PartialValue.Compound(Object kind, List<PartialValue> parts) ->
              new Representation.Parts(kind, of(parts));
          case PartialValue.View view ->
              new Representation.Array(
                  view.type(),
                  lengthsOf(view.shape()),
                  view.strides().getLast().equals(Constant.i64(1)),
                  HeapMemory.isReadOnly(view));
          case PartialValue.Choice choice ->
              choice.cases().values().stream()
                  .map(WordLayout::of)
                  .reduce(Representation.NEVER, Representation::join);
          default -> throw new IllegalArgumentException("it has no words: " + value.describe());
        };
  }

  static List<Representation> of(List<PartialValue> values) {
    return values.stream().map(WordLayout::of).toList();
  }

  static List<Long> lengthsOf(List<Operand> shape) {
    return shape.stream()
        .map(length ->
            length instanceof Constant(var _, long n) && n >= 0 && n <= Representation.LONGEST_FIXED
                ? n
                : Representation.ANY_LENGTH)
        .toList();
  }

  List<Operand> words(List<Representation> layouts, List<PartialValue> values) {
    List<Operand> words = new ArrayList<>();
    for (int i = 0; i < layouts.size(); i++) {
      words.addAll(words(layouts.get(i), values.get(i)));
    }
    return words;
  }

  /** The layout must hold the value. */
  List<Operand> words(Representation layout, PartialValue value) {
    return switch (layout) {
      case Representation.Scalar _ -> List.of(Objects.requireNonNull(value.scalar()));
      case Representation.Fixed _, Representation.Missing _ -> List.of();
      case Representation.Array _ -> VariableSlots.fields((PartialValue.View) value);
      case Representation.Boxed _ -> List.of(((PartialValue.Opaque) value).handle());
      case Representation.Parts parts ->
          words(parts.parts(), ((PartialValue.Compound) value).parts());
      case Representation.Either(List<Representation> cases) -> wordsOfEither(cases, value);
    };
  }

  private List<Operand> wordsOfEither(List<Representation> cases, PartialValue value) {
    Map<Object, PartialValue> byFamily = new HashMap<>();
    for (PartialValue each :
        value instanceof PartialValue.Choice choice ? choice.cases().values() : List.of(value)) {
      byFamily.put(of(each).family(), each);
    }
    List<Operand> words = new ArrayList<>();
    Operand number = Constant.i64(0);
    for (int i = 0; i < cases.size(); i++) {
      PartialValue each = byFamily.get(cases.get(i).family());
      if (each == null) {
        cases.get(i).types().forEach(type -> words.add(new Constant(type, 0)));
      } else {
        words.addAll(words(cases.get(i), each));
        number =
            ir.select(
                value instanceof PartialValue.Choice choice
                    ? ir.apply(Op.EQ, choice.tag(), VariableSlots.tag(tags.tagOf(each)))
                    : Constant.TRUE,
                Constant.i64(i),
                number);
      }
    }
    words.addFirst(number);
    return words;
  }

  List<PartialValue> values(List<Representation> layouts, Iterator<? extends Operand> words) {
    List<PartialValue> values = new ArrayList<>();
    layouts.forEach(layout -> values.add(value(layout, words)));
    return List.copyOf(values);
  }

  PartialValue value(Representation layout, Iterator<? extends Operand> words) {
    return switch (layout) {
      case Representation.Scalar _ -> PartialValue.of(words.next());
      case Representation.Fixed(Object known) -> new PartialValue.Static(known);
      case Representation.Missing _ -> new PartialValue.Unset();
      case Representation.Boxed boxed -> new PartialValue.Opaque(boxed.content(), words.next());
      case Representation.Parts parts ->
          new PartialValue.Compound(parts.kind(), values(parts.parts(), words));
      case Representation.Array array -> view(array, words);
      case Representation.Either(List<Representation> cases) -> choice(cases, words);
    };
  }

  private static PartialValue view(Representation.Array array, Iterator<? extends Operand> words) {
    List<Operand> fields = new ArrayList<>(List.of(words.next(), words.next()));
    for (long fixed : array.lengths()) {
      Operand length = words.next();
      fields.add(fixed == Representation.ANY_LENGTH ? length : Constant.i64(fixed));
      fields.add(words.next());
    }
    if (array.isDense()) {
      fields.set(fields.size() - 1, Constant.i64(1));
    }
    return VariableSlots.view(HeapMemory.buffers(array.type(), array.isReadOnly()), fields);
  }

  private PartialValue choice(List<Representation> layouts, Iterator<? extends Operand> words) {
    Operand number = words.next();
    SortedMap<Integer, PartialValue> cases = new TreeMap<>();
    Operand tag = VariableSlots.tag(0);
    for (PartialValue each : values(layouts, words)) {
      tag =
          ir.select(
              ir.apply(Op.EQ, number, Constant.i64(cases.size())),
              VariableSlots.tag(tags.tagOf(each)),
              tag);
      cases.put(tags.tagOf(each), each);
    }
    return new PartialValue.Choice(tag, cases);
  }

  /** Reads a value from the runtime's words. */
  PartialValue load(Representation layout, int first) {
    List<Operand> words = new ArrayList<>();
    layout
        .types()
        .forEach(
            type -> words.add(ir.load(Buffer.runtime(type), Constant.i64(first + words.size()))));
    return value(layout, words.iterator());
  }

  void store(Representation layout, int first, PartialValue value) {
    int at = first;
    for (Operand word : words(layout, value)) {
      ir.store(Buffer.runtime(word.type()), Constant.i64(at++), word);
    }
  }
}
