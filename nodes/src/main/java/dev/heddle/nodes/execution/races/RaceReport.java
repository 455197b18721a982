package dev.heddle.nodes.execution.races;

import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.ElementLocator;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.tree.statement.ExtremumNode;
import dev.heddle.nodes.tree.statement.UpdateNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;

/** Words a data race: the element, both accesses, and what to write instead. */
record RaceReport(LongFunction<String> workItems, boolean hasGroups) {
  HeddleError error(
      List<RaceCheck.Named> views,
      boolean isShared,
      long element,
      RecordedAccess earlier,
      RecordedAccess now) {
    List<String> names = new ArrayList<>();
    for (RaceCheck.Named view : views) {
      long[] position = new ElementLocator(view.array()).position(element);
      if (position != null) {
        names.add("`" + view.name() + Arrays.toString(position) + "`");
      }
    }
    String subject =
        (isShared ? "the shared element " : "")
            + names.getFirst()
            + (names.size() > 1
                ? ", which is also " + String.join(" and ", names.subList(1, names.size()))
                : "");
    return HeddleError.value(
            "data race on %s: %s here, and %s at %s"
                .formatted(subject, describe(now), describe(earlier), earlier.span()))
        .at(now.span())
        .withHint(hint(isShared, earlier, now));
  }

  private String describe(RecordedAccess touch) {
    return workItems.apply(touch.accessor().workItem()) + " " + touch.use();
  }

  private String hint(boolean isShared, RecordedAccess earlier, RecordedAccess now) {
    boolean oneGroup = earlier.accessor().group() == now.accessor().group();
    if (earlier.use().isAtomic() || now.use().isAtomic()) {
      return "make both accesses atomic (`atomic_load` reads, `atomic_swap` writes), or put "
          + (oneGroup ? "a `barrier()` between them" : "them in two launches");
    }
    if (isUpdate(earlier, now)) {
      return updateHint(now.statement(), isShared);
    }
    if (earlier.use() == now.use() && earlier.node().equals(now.node())) {
      return "let only one work-item write each element, or use an atomic such as `atomic_swap`";
    }
    if (oneGroup) {
      return "a `barrier()` is missing between the two";
    }
    if (hasGroups) {
      return "they are in different groups, which no `barrier()` orders; use two launches";
    }
    return earlier.use() == now.use()
        ? "let only one work-item write each element, or use two launches"
        : "work-items run in no set order; write to a second array, or use two launches";
  }

  /** Whether both run one statement that reads an element and writes it back. */
  private static boolean isUpdate(RecordedAccess earlier, RecordedAccess now) {
    return now.use() == AccessKind.READ
        && earlier.statement().equals(now.statement())
        && earlier.span().text().equals(now.span().text());
  }

  private static String updateHint(Node statement, boolean isShared) {
    String word = "add";
    if (statement instanceof ExtremumNode extremum) {
      word = extremum.call().callee().span().text();
    } else if (statement instanceof UpdateNode update
        && update.op() != Op.ADD
        && update.op() != Op.SUB) {
      return "update it with an atomic, such as `atomic_or` or a loop around `atomic_cas`";
    }
    boolean adds = word.equals("add");
    String other =
        isShared
            ? "combine the values with `group_" + (adds ? "sum" : word) + "`"
            : adds
                ? "declare the parameter `inc` and update it with `+=`"
                : "declare the parameter `" + word + "`";
    return other + ", or use `atomic_" + word + "`";
  }
}
