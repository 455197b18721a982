package dev.heddle.nodes.library.builtin;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.nodes.library.array.ArrayArguments;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.BuiltinDefinition;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ParameterKind;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the interpreter and the partial evaluator share to call a builtin of the prelude. */
public final class PreludeBuiltins {
  private static final int MOST_MAPPED = 8;

  private static final Map<Builtin, List<ParameterKind>> KINDS = new ConcurrentHashMap<>();

  /** How either of them looks at its values. */
  public interface Values<T> {
    boolean is(ParameterKind kind, T value);

    String describe(T value);

    T tuple(List<T> elements);
  }

  private PreludeBuiltins() {}

  public static Closure function(Prelude prelude, Builtin builtin) {
    return prelude.function(
        ((BuiltinDefinition.InPrelude) builtin.definition()).file(), "builtin_" + builtin);
  }

  public static List<ParameterKind> kinds(Builtin builtin) {
    return KINDS.computeIfAbsent(builtin, _ -> builtin.declaration().kinds());
  }

  /**
   * Checks the arguments, and gives one for each of the function's parameters, or null for none.
   */
  public static <T> List<@Nullable T> checked(
      Builtin builtin, Arguments<T> arguments, Values<T> values) {
    if (builtin == Builtin.MAP) {
      return checkedMap(arguments.given(), values);
    }
    if (builtin == Builtin.VJP) {
      List<T> given = arguments.given();
      if (given.isEmpty() || !values.is(ParameterKind.FUNCTION, given.getFirst())) {
        throw ValueKinds.expected(
            "`f` of `vjp`",
            "a function",
            given.isEmpty() ? "nothing" : values.describe(given.getFirst()));
      }
      return Arrays.asList(given.getFirst(), values.tuple(given.subList(1, given.size())));
    }
    List<ParameterKind> kinds = kinds(builtin);
    for (int i = 0; i < arguments.values().size(); i++) {
      ParameterKind kind = kinds.get(i);
      if (arguments.has(i) && !values.is(kind, arguments.get(i))) {
        String found = values.describe(arguments.get(i));
        throw kind == ParameterKind.TYPE
            ? ArrayArguments.notType(arguments, i, found)
            : arguments.misfit(i, kind.description(), found);
      }
    }
    return arguments.values();
  }

  /** Its arrays become one tuple, since a function has a fixed number of parameters. */
  private static <T> List<@Nullable T> checkedMap(List<T> given, Values<T> values) {
    if (given.size() < 2 || given.size() > MOST_MAPPED + 1) {
      throw HeddleError.type(
          "`map` takes a function and 1 to "
              + MOST_MAPPED
              + " arrays, but is given "
              + Wording.count(given.size(), "argument"));
    }
    if (!values.is(ParameterKind.FUNCTION, given.getFirst())) {
      throw ValueKinds.expected("`f` of `map`", "a function", values.describe(given.getFirst()));
    }
    List<T> arrays = given.subList(1, given.size());
    for (T array : arrays) {
      if (!values.is(ParameterKind.ARRAY, array)) {
        throw ValueKinds.expected("what `map` runs over", "an array", values.describe(array));
      }
    }
    return Arrays.asList(given.getFirst(), values.tuple(arrays));
  }

  /** The values of ordinary code. */
  public enum Concrete implements Values<Object> {
    VALUES;

    @Override
    public boolean is(ParameterKind kind, Object value) {
      return switch (kind) {
        case ANY, SHAPE -> true;
        case ARRAY -> value instanceof ArrayValue || ComplexValue.isArray(value);
        case TYPE -> value instanceof TypeValue;
        case FUNCTION -> ValueKinds.isFunction(value) || value instanceof TypeValue;
        case SCALAR -> Scalars.typeOf(ActiveScalar.plain(value)) != null;
      };
    }

    @Override
    public String describe(Object value) {
      return ValueKinds.of(value);
    }

    @Override
    public Object tuple(List<Object> elements) {
      return new TupleValue(elements.toArray());
    }
  }
}
