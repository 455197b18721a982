package dev.heddle.nodes.specialization;

import dev.heddle.language.array.ArrayText;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.RangeValue;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Emits checks and prints, and keeps for each how the host turns its values into words. */
class MessageEmitter {
  private final PartialEvaluator pe;
  private final IrBuilder ir;
  private final Table table = new Table(new ArrayList<>(), new ArrayList<>());
  private @Nullable List<Object> strings;

  /** By fault number, and by format number less one. */
  record Table(
      List<Function<RecordedValues, HeddleError>> faults,
      List<Function<RecordedValues, String>> lines) {}

  MessageEmitter(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  Table table() {
    return table;
  }

  void check(Operand holds, List<Operand> values, Function<RecordedValues, HeddleError> error) {
    if (!holds.equals(Constant.TRUE)) {
      ir.emit(new Statement.Check(holds, fault(error), withElement(values), ir.site()));
    }
  }

  void checkIndex(
      Operand index,
      Operand length,
      List<Operand> values,
      Function<RecordedValues, HeddleError> error) {
    if (index instanceof Constant(var _, long at) && length instanceof Constant(var _, long size)) {
      check(at >= 0 && at < size ? Constant.TRUE : Constant.FALSE, values, error);
    } else if (!pe.kernel().code().isUnchecked()) {
      ir.emit(
          new Statement.CheckIndex(index, length, fault(error), withElement(values), ir.site()));
    }
  }

  /** One that {@code @unchecked} does not drop, since the program has no way to keep within it. */
  void checkAlways(Operand index, Operand length, Function<RecordedValues, HeddleError> error) {
    ir.emit(
        new Statement.CheckIndex(index, length, fault(error), withElement(List.of()), ir.site()));
  }

  /** A check whose error is made from two shapes. */
  void checkShapes(
      Operand holds,
      List<Operand> a,
      List<Operand> b,
      BiFunction<long[], long[], HeddleError> error) {
    int first = a.size();
    int second = b.size();
    check(
        holds,
        Stream.concat(a.stream(), b.stream()).toList(),
        values -> error.apply(values.values(first), values.values(second)));
  }

  /** A work-item that takes a block of elements must say which of them failed. */
  private List<Operand> withElement(List<Operand> values) {
    Operand element = pe.kernel().blockElement();
    return element == null ? values : Stream.concat(values.stream(), Stream.of(element)).toList();
  }

  private int fault(Function<RecordedValues, HeddleError> error) {
    Site site = ir.site();
    table.faults.add(values -> site.locate(error.apply(values)));
    return table.faults.size() - 1;
  }

  /** Evaluates the arguments of {@code print} or {@code assert}, where strings may be built. */
  <T> T composing(Supplier<T> arguments) {
    List<Object> outer = strings;
    strings = outer == null ? new ArrayList<>() : outer;
    try {
      return arguments.get();
    } finally {
      strings = outer;
    }
  }

  /** The strings that the message being composed chooses between; null outside one. */
  @Nullable List<Object> strings() {
    return strings;
  }

  /** An f-string, {@code str} or {@code +}. */
  PartialValue text(List<PartialValue> parts, List<String> formats) {
    if (strings == null) {
      throw HeddleError.rule("a kernel can build a string only inside `print` or `assert`");
    }
    for (int i = 0; i < parts.size(); i++) {
      String format = formats.get(i);
      if (!format.isEmpty()) {
        pe.flow().dispatch(parts.get(i), part -> requireSuited(part, format));
      }
    }
    return new PartialValue.Compound(new PartialValue.Text(formats), parts);
  }

  private static PartialValue requireSuited(PartialValue value, String format) {
    Operand scalar =
        (value instanceof PartialValue.Compound(PartialValue.Complex _, List<PartialValue> parts)
                ? parts.getFirst()
                : value)
            .scalar();
    if (!Display.suits(format, scalar == null ? null : scalar.type())) {
      throw Display.unformattable(format, value.describe());
    }
    return PartialValue.Static.NONE;
  }

  PartialValue print(List<PartialValue> arguments) {
    List<Operand> values = new ArrayList<>();
    List<Function<RecordedValues, Object>> parts =
        arguments.stream().map(argument -> record(argument, values)).toList();
    table.lines.add(recorded ->
        parts.stream()
            .map(part -> Display.text(part.apply(recorded)))
            .collect(Collectors.joining(" ", "", "\n")));
    ir.emit(new Statement.Print(table.lines.size(), values, ir.site()));
    return PartialValue.Static.NONE;
  }

  PartialValue assertion(Operand holds, @Nullable PartialValue message) {
    return failure(holds, message, ValueKinds::failedAssertion);
  }

  /**
   * Fails unless it {@code holds}, with the error for the message's text, which is null without
   * one.
   */
  PartialValue failure(
      Operand holds,
      @Nullable PartialValue message,
      Function<@Nullable String, HeddleError> error) {
    ir.when(
        ir.apply(Op.INVERT, holds),
        () -> {
          List<Operand> values = new ArrayList<>();
          Function<RecordedValues, Object> text = message == null ? null : record(message, values);
          check(
              Constant.FALSE,
              values,
              recorded -> error.apply(text == null ? null : Display.text(text.apply(recorded))));
        });
    return PartialValue.Static.NONE;
  }

  /**
   * Adds the value's run-time parts to {@code values}; gives the way back from those to a value.
   */
  private Function<RecordedValues, Object> record(PartialValue value, List<Operand> values) {
    return switch (value) {
      case PartialValue.Static(RecordOperations.Unreadable _) ->
          throw RecordOperations.unreadable();
      case PartialValue.Static(Object known) -> _ -> known;
      case PartialValue.Dynamic(Operand operand) -> {
        values.add(operand);
        ScalarType type = operand.type();
        yield recorded -> Scalars.box(type, type.wrap(recorded.value()));
      }
      case PartialValue.Choice choice -> {
        values.add(choice.tag());
        Map<Integer, Function<RecordedValues, Object>> cases = new TreeMap<>();
        choice.cases().forEach((tag, each) -> cases.put(tag, record(each, values)));
        yield recorded -> {
          int live = (int) recorded.value();
          Map<Integer, Object> all = new HashMap<>();
          cases.forEach((tag, each) -> all.put(tag, each.apply(recorded)));
          return Objects.requireNonNull(all.get(live));
        };
      }
      case PartialValue.ArrayLike array -> {
        values.addAll(array.shape());
        recordElements(pe.arrays().lazy(array), new ArrayList<>());
        ScalarType type = array.type();
        int rank = array.rank();
        yield recorded -> new Display.Verbatim(recorded.array(type, recorded.values(rank)));
      }
      case PartialValue.Compound(FunctionCode code, var _) -> _ -> new Closure(code, new Object[0]);
      case PartialValue.Compound(Object kind, List<PartialValue> parts) -> {
        List<Function<RecordedValues, Object>> each =
            parts.stream().map(part -> record(part, values)).toList();
        yield recorded -> rebuild(kind, each.stream().map(part -> part.apply(recorded)).toArray());
      }
      case PartialValue.Unset _, PartialValue.Conflict _, PartialValue.Opaque _ ->
          throw new IllegalStateException("not a value");
    };
  }

  static Object rebuild(Object kind, Object[] parts) {
    return switch (kind) {
      case PartialValue.Fields(List<String> names, boolean isTable) ->
          new RecordValue(names, parts, isTable);
      case PartialValue.Complex _ -> new ComplexValue(parts[0], parts[1]);
      case PartialValue.Text(List<String> formats) ->
          IntStream.range(0, parts.length)
              .mapToObj(i -> Display.text(parts[i], formats.get(i)))
              .collect(Collectors.joining());
      default ->
          kind == PartialValue.Plain.TUPLE
              ? new TupleValue(parts)
              : new RangeValue((Long) parts[0], (Long) parts[1], (Long) parts[2]);
    };
  }

  /** Records just the elements that {@link ArrayText} will show. */
  private void recordElements(PartialValue.Lazy array, List<Operand> position) {
    if (position.size() == array.rank()) {
      ir.emit(
          new Statement.Print(
              Statement.Print.ELEMENT, List.of(array.element().apply(position)), ir.site()));
      return;
    }
    Operand length = array.shape().get(position.size());
    Operand ends = Constant.i64(ArrayText.SHOWN_AT_ENDS);
    Operand large = ir.apply(Op.GT, pe.arrays().size(array), Constant.i64(ArrayText.SHOWN_WHOLE));
    Operand gap = ir.apply(Op.SUB, length, Constant.i64(2L * ArrayText.SHOWN_AT_ENDS));
    Constant zero = Constant.i64(0);
    Operand skipped = ir.select(large, ir.apply(Op.MAX, gap, zero), zero);
    ir.repeat(
        ir.apply(Op.SUB, length, skipped),
        k -> {
          position.add(ir.apply(Op.ADD, k, ir.select(ir.apply(Op.LT, k, ends), zero, skipped)));
          recordElements(array, position);
          position.removeLast();
        });
  }
}
