package dev.heddle.nodes.library.element;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.array.Storage;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ElementArgument;
import dev.heddle.nodes.value.ElementArgument.Route;
import dev.heddle.nodes.value.ElementParts;
import dev.heddle.nodes.value.KernelCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The elements of one launch, and what each sees of its arguments. */
public final class ElementSet {
  /**
   * The most values that an element keeps of one {@code via} view; a GPU thread has little room.
   */
  public static final int MAX_KEPT = 16_384;

  private final KernelCode code;
  private final List<ElementBinding> bindings = new ArrayList<>();
  private final List<NdArray> maps = new ArrayList<>();

  /** By position, the maps that have been replaced. */
  private final Map<Integer, NdArray> lentMaps = new HashMap<>();

  private long count;
  private String countSource = "the launch has";

  /**
   * {@code given} is the n of {@code kernel[n]}, or -1. The arguments are the binder's; a map that
   * could change is replaced there. {@code isShared} says that other threads are in the context.
   */
  public ElementSet(KernelCode code, long given, Object[] arguments, boolean isShared) {
    this(code, given, arguments, storage -> storage.mayChangeUnseen(isShared));
  }

  /** For the derivative of a launch, which keeps its own copies of the maps. */
  public static ElementSet asGiven(KernelCode code, long given, Object[] arguments) {
    return new ElementSet(code, given, arguments, _ -> false);
  }

  private ElementSet(
      KernelCode code, long given, Object[] arguments, Predicate<Storage> mayChange) {
    this.code = code;
    count = given;
    for (int position = 0; position < arguments.length; position++) {
      if (arguments[position] instanceof ElementArgument argument) {
        ElementArgument steady =
            new ElementArgument(
                argument.array(), argument.route(), steadyMap(position, argument.map(), mayChange));
        arguments[position] = steady;
        add(position, steady);
      } else if (arguments[position] instanceof ElementParts parts) {
        ElementParts steady =
            new ElementParts(
                parts.source(), parts.route(), steadyMap(position, parts.map(), mayChange));
        arguments[position] = steady;
        for (ElementArgument part : steady.arrays()) {
          add(position, part);
        }
      }
    }
    if (count < 0) {
      throw HeddleError.value(
              "the launch of `" + code.name() + "` has no array or map to count its elements by")
          .withHint("give their number, as in `" + code.name() + "[n](...)`");
    }
  }

  /** Compiled code trusts a checked map, which another thread could change under it. */
  private @Nullable NdArray steadyMap(
      int position, @Nullable NdArray map, Predicate<Storage> mayChange) {
    if (map == null || !mayChange.test(map.storage())) {
      return map;
    }
    lentMaps.put(position, map);
    return map.storage().snapshot(map);
  }

  private void add(int position, ElementArgument given) {
    KernelCode.Argument parameter = code.arguments().get(position);
    Access access = parameter.access();
    if (given.route() != Route.WHOLE) {
      checkCount(parameter.name(), given);
    } else if (access == Access.WRITE || access == Access.RW) {
      throw HeddleError.rule(
              "the `%s` argument `%s` of `%s` cannot be `whole(...)`, since every element would write it"
                  .formatted(access, parameter.name(), code.name()))
          .withHint("`whole` goes with `read`, `inc`, `min` and `max`");
    }
    ElementArgument argument = sharesRows(given, access) ? throughOwnNumbers(given) : given;
    NdArray map = argument.map();
    ElementBinding binding =
        new ElementBinding(
            bindings.size(),
            position,
            parameter.name(),
            access,
            argument,
            map == null ? -1 : number(map));
    if (binding.collects() && Shapes.size(argument.shape()) > MAX_KEPT) {
      throw HeddleError.rule(
              "an element can update at most %d values through a map, but `%s` has %d"
                  .formatted(MAX_KEPT, binding.name(), Shapes.size(argument.shape())))
          .withHint(argument.explanation());
    }
    bindings.add(binding);
  }

  private void checkCount(String name, ElementArgument argument) {
    NdArray map = argument.map();
    long length = (map == null ? argument.array() : map).length(0);
    String subject = (map == null ? "`" : "the map of `") + name + "` has";
    if (count < 0) {
      count = length;
      countSource = subject;
    } else if (length != count) {
      throw HeddleError.value(
              "`%s` needs a row for each element, but %s %d and %s %d"
                  .formatted(code.name(), countSource, count, subject, length))
          .withHint(
              map == null
                  ? "`via(a, map)` gives each element the rows that a map names, and `whole(a)` all of them"
                  : null);
    }
  }

  /** Whether other elements add floats to these rows in place, through an earlier argument. */
  private boolean sharesRows(ElementArgument argument, @Nullable Access access) {
    return argument.route() == Route.ROW
        && ElementBinding.isOrdered(access, argument.array().type())
        && bindings.stream()
            .anyMatch(other ->
                other.isOrdered()
                    && other.route() == Route.ROW
                    && other.array().overlaps(argument.array()));
  }

  /** The same rows behind a map, so that a plan can put their updates in order. */
  private ElementArgument throughOwnNumbers(ElementArgument rows) {
    return new ElementArgument(
        rows.array(), Route.VIA, IntegerTables.of(ScalarType.I64, count, e -> e));
  }

  private int number(NdArray map) {
    for (int i = 0; i < maps.size(); i++) {
      if (maps.get(i).storage().equals(map.storage())
          && MapCache.layout(maps.get(i)).equals(MapCache.layout(map))) {
        return i;
      }
    }
    maps.add(map);
    return maps.size() - 1;
  }

  /**
   * Checks what compiled code takes for granted: that the maps stay in range, and that no two
   * elements write one row. {@code written} says which bindings are {@code write} or {@code rw}.
   */
  public void checkMaps(MapCache known, IntPredicate written) {
    for (ElementBinding binding : bindings) {
      boolean writes = written.test(binding.number());
      if (binding.route() == Route.VIA) {
        known.facts(binding.argument().requireMap()).check(binding, writes);
      }
      if (writes || (binding.access() != null && binding.access().accumulates())) {
        checkLeavesMaps(binding);
      }
    }
  }

  private void checkLeavesMaps(ElementBinding changed) {
    for (ElementBinding other : bindings) {
      if (other.route() == Route.VIA
          && changed
              .array()
              .overlaps(lentMaps.getOrDefault(other.position(), other.argument().requireMap()))) {
        throw HeddleError.value(
                "the launch changes `%s`, which overlaps the map of `%s`"
                    .formatted(changed.name(), other.name()))
            .withHint("pass a `copy` of the map");
      }
    }
  }

  public long count() {
    return count;
  }

  /** In the order of the parameters. */
  public List<ElementBinding> bindings() {
    return bindings;
  }

  public List<NdArray> maps() {
    return maps;
  }
}
