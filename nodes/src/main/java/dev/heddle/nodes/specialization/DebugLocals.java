package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Local;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Place;
import dev.heddle.language.ir.PlaceContent;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.Dynamic;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Under {@code -g}, keeps each local in a place where a debugger can read and change it. Otherwise
 * every method here leaves its value alone.
 *
 * <p>Knowing a value and folding it are separate. A static number is read back from its place like
 * any other, as a temporary whose value is <em>foreseen</em>. Arithmetic uses the temporary, so
 * {@code set var} works; a branch, shape or type uses the foreseen value, so the kernel is
 * evaluated as it would be without a debugger.
 */
final class DebugLocals {
  private final PartialEvaluator pe;
  private final IrBuilder ir;
  private final boolean on;
  private final Map<Global, Local> globals = new HashMap<>();
  private int numbers;

  DebugLocals(PartialEvaluator pe, IrBuilder ir, boolean on) {
    this.pe = pe;
    this.ir = ir;
    this.on = on;
  }

  /**
   * Code that is differentiated has no places, since a derivative could not follow its values
   * through them.
   */
  boolean isOn() {
    return on && !pe.isDifferentiating();
  }

  int nextNumber() {
    return ++numbers;
  }

  /** A place for a result on which paths meet. */
  Local nameless() {
    return new Local(null, -nextNumber(), "", Local.Kind.VARIABLE);
  }

  /**
   * A read of a global. It gets its place in the {@code prologue}, so that it shows before its
   * first use. Each read shows it again, which tells the emitter in which calls it is used.
   */
  PartialValue global(Global global, PartialValue value, List<Statement> prologue) {
    if (isPlainName(global, value)) {
      return value;
    }
    Local local = globals.get(global);
    if (local == null) {
      Local made = new Local(null, -nextNumber(), global.name(), Local.Kind.GLOBAL);
      prologue.addAll(ir.capture(() -> show(made, value)));
      globals.put(global, made);
      local = made;
    }
    checkLiterals(new Place(local), value);
    PartialValue current = recall(local, value);
    show(local, current);
    return current;
  }

  /** A function or a type, whose value would say no more than its name. */
  private static boolean isPlainName(Global global, PartialValue value) {
    return switch (value) {
      case Compound(FunctionCode _, List<PartialValue> captured) -> captured.isEmpty();
      case Static(Object known) ->
          ValueKinds.isFunction(known) || Display.text(known).equals(global.name());
      default -> false;
    };
  }

  /** A literal takes its type from each use, so its place cannot stand in for it. */
  private void checkLiterals(Place place, PartialValue value) {
    PlaceContent.Parts whole = parts(value);
    if (value instanceof Static(Literal literal)) {
      Constant shown = alone(literal);
      Operand current = ir.temporary(new Expression.Recall(place, shown.type()));
      pe.messages()
          .check(
              ir.apply(Op.EQ, bits(current), bits(shown)),
              List.of(),
              _ ->
                  HeddleError.value(
                          "the debugger changed the constant `"
                              + place.local().name()
                              + "`, which is part of the compiled code")
                      .withHint("to be able to change it, define it without `const`"));
    } else if (whole != null && value instanceof Compound(var _, List<PartialValue> parts)) {
      for (int i = 0; i < parts.size(); i++) {
        checkLiterals(place.part(whole, i), parts.get(i));
      }
    }
  }

  void show(@Nullable Local local, PartialValue value) {
    if (local != null) {
      show(new Place(local), value);
    }
  }

  private void show(Place place, PartialValue value) {
    Operand scalar = value instanceof Static(Literal literal) ? alone(literal) : value.scalar();
    PlaceContent.Parts whole = parts(value);
    if (scalar != null) {
      emit(place, new PlaceContent.Scalar(scalar.type()), List.of(scalar));
    } else if (value
        instanceof PartialValue.Choice(Operand tag, SortedMap<Integer, PartialValue> cases)) {
      cases.forEach((key, each) ->
          ir.when(ir.apply(Op.EQ, tag, VariableSlots.tag(key)), () -> show(place, each)));
    } else if (whole != null && value instanceof Compound(var _, List<PartialValue> parts)) {
      emit(place, whole, List.of());
      for (int i = 0; i < parts.size(); i++) {
        show(place.part(whole, i), parts.get(i));
      }
    } else if (!place.local().name().isEmpty()) {
      showFixed(place, value);
    }
  }

  /** What is never read back. */
  private void showFixed(Place place, PartialValue value) {
    switch (value) {
      case PartialValue.View view
          when view.buffers().stream().anyMatch(each -> pe.memory().shown(each) == null) ->
          emit(place, new PlaceContent.Text("message", "<too many rows to show>"), List.of());
      case PartialValue.View view ->
          emit(
              place,
              new PlaceContent.Array(
                  view.buffers().stream()
                      .map(each -> Objects.requireNonNull(pe.memory().shown(each)))
                      .toList(),
                  view.rank()),
              Stream.of(List.of(view.which(), view.offset()), view.shape(), view.strides())
                  .flatMap(List::stream)
                  .toList());
      case PartialValue.Lazy _ ->
          emit(place, new PlaceContent.Text("message", "<computed where it is used>"), List.of());
      case Static(RecordOperations.Unreadable _) ->
          emit(
              place,
              new PlaceContent.Text("message", "<strings, which kernels cannot read>"),
              List.of());
      case Static(Object known) ->
          emit(place, new PlaceContent.Text(kind(known), Display.text(known)), List.of());
      case Compound _ ->
          emit(
              place,
              new PlaceContent.Text("message", "<text that is put together after the launch>"),
              List.of());
      default -> emit(place, new PlaceContent.Nothing(), List.of());
    }
  }

  private void emit(Place place, PlaceContent content, List<Operand> values) {
    ir.emit(new Statement.Show(place, content, values, ir.site()));
  }

  private static Constant alone(Literal literal) {
    ScalarType type = literal.shownType();
    return new Constant(type, literal.bitsAs(type));
  }

  private static String kind(Object value) {
    return switch (value) {
      case String _ -> "string";
      case None _ -> "none";
      case TypeValue _, ComplexType _ -> "type";
      default -> ValueKinds.isFunction(value) ? "builtin" : "object";
    };
  }

  private static PlaceContent.@Nullable Parts parts(PartialValue value) {
    return switch (value) {
      case Compound(PartialValue.Complex kind, var _) ->
          new PlaceContent.Parts(
              PlaceContent.Parts.Kind.RECORD,
              kind.rank() == 0 ? kind.type().toString() : "",
              ComplexValue.MEMBERS);
      case Compound(PartialValue.Fields fields, var _) ->
          new PlaceContent.Parts(PlaceContent.Parts.Kind.RECORD, "", fields.names());
      case Compound(PartialValue.Plain kind, List<PartialValue> parts)
          when kind == PartialValue.Plain.TUPLE ->
          new PlaceContent.Parts(
              PlaceContent.Parts.Kind.TUPLE,
              "",
              IntStream.range(0, parts.size()).mapToObj(i -> "_" + i).toList());
      case Compound(PartialValue.Plain _, var _) ->
          new PlaceContent.Parts(
              PlaceContent.Parts.Kind.RANGE, "", List.of("start", "count", "step"));
      case Compound(FunctionCode code, var _) ->
          new PlaceContent.Parts(
              PlaceContent.Parts.Kind.FN,
              code.name(),
              code.captures().stream().map(capture -> code.locals().get(capture.slot())).toList());
      default -> null;
    };
  }

  /** The value that was last shown in {@code local}, with its numbers read from there. */
  PartialValue recall(@Nullable Local local, PartialValue value) {
    return local == null ? value : recall(new Place(local), value);
  }

  private PartialValue recall(Place place, PartialValue value) {
    Operand scalar = value.scalar();
    PlaceContent.Parts whole = parts(value);
    if (scalar != null) {
      Expression read = new Expression.Recall(place, scalar.type());
      return new Dynamic(
          scalar instanceof Constant constant ? ir.foresee(read, constant) : ir.temporary(read));
    } else if (value instanceof PartialValue.Choice choice) {
      return new PartialValue.Choice(
          choice.tag(), VariableSlots.mapCases(choice, each -> recall(place, each)));
    } else if (whole != null && value instanceof Compound(Object kind, List<PartialValue> parts)) {
      return new Compound(
          kind,
          IntStream.range(0, parts.size())
              .mapToObj(i -> recall(place.part(whole, i), parts.get(i)))
              .toList());
    }
    return value;
  }

  /** The value as it would be known without a debugger. */
  PartialValue undisturbed(PartialValue value) {
    if (!on) {
      return value;
    }
    return switch (value) {
      case Dynamic(Operand operand) when ir.foreseen(operand) instanceof Constant constant ->
          PartialValue.of(constant);
      case Compound(Object kind, List<PartialValue> parts) ->
          new Compound(kind, parts.stream().map(this::undisturbed).toList());
      case PartialValue.Choice choice ->
          new PartialValue.Choice(choice.tag(), VariableSlots.mapCases(choice, this::undisturbed));
      default -> value;
    };
  }

  /** A result that is computed at run time, and would be {@code folded} without a debugger. */
  PartialValue foresee(PartialValue computed, PartialValue folded) {
    return computed instanceof Dynamic(Operand operand)
            && folded.scalar() instanceof Constant constant
        ? new Dynamic(ir.foresee(new Expression.Copy(operand), constant))
        : folded;
  }

  /** The foreseen value, for a decision that is made now. The code checks that it still holds. */
  Operand pin(Operand operand) {
    Operand foreseen = ir.foreseen(operand);
    if (!foreseen.equals(operand)) {
      pe.messages()
          .check(
              ir.apply(Op.EQ, bits(operand), bits(foreseen)),
              List.of(),
              _ ->
                  HeddleError.value(
                          "the debugger changed a static value, but it decided a branch, shape or type here when the kernel was compiled")
                      .withHint("to be able to change it, pass it to the kernel as an argument"));
    }
    return foreseen;
  }

  PartialValue pin(PartialValue value) {
    return value instanceof Dynamic(Operand operand) ? PartialValue.of(pin(operand)) : value;
  }

  private Operand bits(Operand operand) {
    ScalarType type = operand.type();
    return type.isFloat()
        ? ir.apply(Operation.bitcast(type, ScalarType.signed(type.bytes())), operand)
        : operand;
  }
}
