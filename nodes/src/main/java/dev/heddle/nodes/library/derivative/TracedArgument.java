package dev.heddle.nodes.library.derivative;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.HeldArrays;
import dev.heddle.nodes.value.ListValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.TupleValue;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a function is differentiated with respect to. The function gets copies of the arrays, so
 * that one which it also reaches under another name counts as a constant there.
 */
final class TracedArgument {
  private final ShadowTrace trace;
  private final LeafMemory memory;
  private final Predicate<Object> isVariable;
  private final IdentityHashMap<Object, Object> originals = new IdentityHashMap<>();
  private final List<Copy> copies = new ArrayList<>();
  private final List<ListCopy> lists = new ArrayList<>();
  private final Object given;
  private final Object fixed;

  private record Copy(NdArray original, NdArray copy) {}

  private record ListCopy(
      ListValue original, List<Object> originalItems, ListValue copy, List<Object> items) {
    boolean isChanged() {
      return !itemsOf(copy).equals(items);
    }
  }

  private static List<Object> itemsOf(ListValue list) {
    return List.of(list.frozen().elements());
  }

  TracedArgument(ShadowTrace trace, Object argument, boolean takesComplex) {
    this.trace = trace;
    memory = new LeafMemory(trace.fusion);
    isVariable = takesComplex ? Leaves::hasDerivative : Leaves::isFloat;
    given = copied(argument);
    fixed = Leaves.map(given, leaf -> isVariable.test(leaf) ? leaf : None.VALUE);
  }

  private Object copied(Object value) {
    Object copy =
        switch (value) {
          case TupleValue tuple ->
              new TupleValue(Stream.of(tuple.elements()).map(this::copied).toArray());
          case RecordValue record ->
              record.with(Stream.of(record.values()).map(this::copied).toArray());
          case ListValue list -> {
            List<Object> items = Stream.of(list.frozen().elements()).map(this::copied).toList();
            lists.add(new ListCopy(list, itemsOf(list), new ListValue(items), items));
            yield lists.getLast().copy;
          }
          default -> isVariable.test(value) ? activated(value) : value;
        };
    originals.put(copy, value);
    return copy;
  }

  private Object activated(Object leaf) {
    Object copy = memory.inCells(memory.copy(leaf), trace);
    List<NdArray> parts = HeldArrays.of(copy);
    parts.forEach(trace::activate);
    if (leaf instanceof ArrayValue || ComplexValue.isArray(leaf)) {
      List<NdArray> own = HeldArrays.of(leaf);
      own.forEach(trace::watch);
      IntStream.range(0, own.size()).forEach(i -> copies.add(new Copy(own.get(i), parts.get(i))));
    }
    return copy;
  }

  /** For the function. */
  Object value() {
    return given;
  }

  /** Its structure before the call, with none for what is constant. */
  Object variables() {
    return fixed;
  }

  /** Once the function has ended, its changes go to the originals. */
  void writeBack() {
    Map<Storage, List<Copy>> byStorage =
        copies.stream().collect(Collectors.groupingBy(each -> each.original.storage()));
    for (Copy each : copies) {
      boolean isWritten = trace.traced(each.copy).isWritten;
      boolean overlaps =
          isWritten
              && byStorage.getOrDefault(each.original.storage(), List.of()).stream()
                  .anyMatch(other -> !other.equals(each) && other.original.overlaps(each.original));
      if (overlaps
          || trace.traced(each.original).isWritten
          || (isWritten && trace.hasReached(each.original))) {
        throw Derivatives.changedUnderTwoNames();
      }
    }
    for (ListCopy list : lists) {
      if (list.isChanged()
          && (!itemsOf(list.original).equals(list.originalItems)
              || lists.stream().filter(other -> other.original.equals(list.original)).count()
                  > 1)) {
        throw Derivatives.changedUnderTwoNames("a list");
      }
    }
    copies.stream()
        .filter(each -> trace.traced(each.copy).isWritten && !each.copy.storage().isFreed())
        .forEach(each -> trace.fusion.assign(each.original, DeferredArray.of(each.copy)));
    for (ListCopy list : lists) {
      if (list.isChanged()) {
        IntStream.range(0, list.original.size()).forEach(_ -> list.original.pop());
        itemsOf(list.copy).forEach(item -> list.original.push(originals.getOrDefault(item, item)));
        memory.settled(list.original);
        trace.fusion.traced().noteChanged(list.original);
      }
    }
  }
}
