package dev.heddle.nodes.library.derivative;

import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.Parameters;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes the small functions that let the prelude, which has no variadic ones, stand in for any
 * function and call it.
 */
public final class Adapters {
  /** For a builtin that takes any number. */
  private static final int MOST_ARGUMENTS = 8;

  private Adapters() {}

  /**
   * A function with these parameters, which passes them to the one function that it captures, as a
   * tuple. One that is not given is {@code omitted} there.
   */
  public static FunctionCode like(Prelude prelude, Parameters parameters) {
    List<String> names =
        parameters.variadic()
            ? IntStream.range(0, MOST_ARGUMENTS).mapToObj(i -> "x" + i).toList()
            : parameters.names();
    String name =
        parameters.function().matches("[\\p{L}_][\\p{L}\\p{N}_]*")
                && !parameters.function().matches("fn|omitted")
            ? parameters.function()
            : "f";
    List<String> taken = Stream.concat(names.stream(), Stream.of(name)).toList();
    String run = unused("run", taken);
    String omitted = unused("absent", taken);
    String declared =
        IntStream.range(0, names.size())
            .mapToObj(i ->
                names.get(i)
                    + (parameters.variadic() || parameters.optional().get(i) ? "=" + omitted : ""))
            .collect(Collectors.joining(", "));
    return prelude
        .generated(
            """
            const %s = omitted
            fn make(%s) {
                fn %s(%s) { return %s((%s)) }
                return %s
            }
            made = make(none)
            """
                .formatted(
                    omitted,
                    run,
                    name,
                    declared,
                    run,
                    names.stream().map(each -> each + ",").collect(Collectors.joining()),
                    name))
        .code();
  }

  /**
   * The function {@code (f, arguments) => f(arguments...)}, for a tuple that is {@code omitted}
   * where it is not {@code given}.
   */
  public static Closure caller(Prelude prelude, Parameters parameters, List<Boolean> given) {
    boolean hasNames = !parameters.variadic() && given.size() <= parameters.names().size();
    String arguments =
        IntStream.range(0, given.size())
            .filter(given::get)
            .mapToObj(i ->
                (hasNames && given.subList(0, i).contains(false)
                        ? parameters.names().get(i) + "="
                        : "")
                    + "a["
                    + i
                    + "]")
            .collect(Collectors.joining(", "));
    return prelude.generated("made = (f, a) => f(" + arguments + ")");
  }

  private static String unused(String name, List<String> taken) {
    return taken.contains(name) ? unused(name + "_", taken) : name;
  }
}
