package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.NameList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parameters of anything callable, and how a call's arguments are matched to them. */
public record Parameters(
    String function, List<String> names, List<Boolean> optional, boolean variadic) {
  public static Parameters of(Definition definition) {
    List<Definition.Parameter> declared = definition.parameters();
    return new Parameters(
        definition.name(),
        NameList.of(declared.stream().map(p -> p.name().name()).toList()),
        declared.stream().map(p -> p.defaultValue() != null).toList(),
        false);
  }

  /** From text such as {@code "a, axis?"}, {@code "shape, dtype=f64"} or {@code "values..."}. */
  public static Parameters parse(String function, String signature) {
    List<String> words =
        signature.isEmpty() || signature.endsWith("...")
            ? List.of()
            : List.of(signature.split(", ", -1));
    return new Parameters(
        function,
        words.stream().map(word -> word.split("[?=]", -1)[0]).toList(),
        words.stream().map(word -> word.endsWith("?") || word.contains("=")).toList(),
        signature.endsWith("..."));
  }

  /**
   * For each parameter, which of the {@code count} arguments it takes, or -1 for its default. The
   * last arguments have the names in {@code named}.
   */
  @TruffleBoundary
  public int[] match(int count, List<String> named) {
    int positional = count - named.size();
    if (positional > names.size() && !variadic) {
      throw HeddleError.type(
          "`"
              + function
              + "` takes "
              + (optional.contains(true) ? "at most " : "")
              + Wording.count(names.size(), "argument")
              + ", but is given "
              + count);
    }
    int[] order = new int[variadic ? positional : names.size()];
    for (int i = 0; i < order.length; i++) {
      order[i] = i < positional ? i : -1;
    }
    for (int i = 0; i < named.size(); i++) {
      String name = named.get(i);
      int parameter = names.indexOf(name);
      if (parameter < 0) {
        throw HeddleError.type("`" + function + "` has no parameter `" + name + "`")
            .withHint(Wording.didYouMean(name, names));
      }
      if (order[parameter] >= 0) {
        throw HeddleError.type("`" + function + "` is given `" + name + "` twice");
      }
      order[parameter] = positional + i;
    }
    for (int i = 0; i < names.size(); i++) {
      if (order[i] < 0 && !optional.get(i)) {
        throw HeddleError.type("`" + function + "` needs an argument for `" + names.get(i) + "`")
            .withHint(
                "its parameters are ("
                    + String.join(", ", names)
                    + "), and it is given "
                    + Wording.count(count, "argument"));
      }
    }
    return order;
  }

  /** The arguments in the order of the parameters. */
  public <T> Arguments<T> bind(List<T> arguments, List<String> named) {
    List<@Nullable T> bound = new ArrayList<>();
    for (int index : match(arguments.size(), named)) {
      bound.add(index < 0 ? null : arguments.get(index));
    }
    return new Arguments<>(this, bound);
  }
}
