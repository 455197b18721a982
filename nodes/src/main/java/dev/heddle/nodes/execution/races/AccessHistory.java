package dev.heddle.nodes.execution.races;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What has been done to each element of one storage in a launch.
 *
 * <p>One access of each use is enough. Groups run one after another, and so do the phases of a
 * round. So an access from an earlier group is unordered with all that follow. Otherwise the first
 * access of the latest round tells whether that round had one by an earlier work-item. Within a
 * round, the same holds of subgroups and their rounds.
 */
final class AccessHistory {
  /** Pages are small, so that a stride or a scatter wastes little. */
  private static final int PAGE = 16;

  private final Map<Long, @Nullable RecordedAccess[]> pages = new HashMap<>();

  /** Records an access, and gives an earlier one that it races with, if there is one. */
  @Nullable RecordedAccess add(long element, RecordedAccess now) {
    int uses = AccessKind.ALL.size();
    @Nullable RecordedAccess[] page =
        pages.computeIfAbsent(element / PAGE, _ -> new RecordedAccess[PAGE * uses]);
    int first = (int) (element % PAGE) * uses;
    for (int slot = first; slot < first + uses; slot++) {
      RecordedAccess earlier = page[slot];
      if (earlier != null
          && earlier.use().conflictsWith(now.use())
          && !earlier.accessor().isOrderedBefore(now.accessor())) {
        return earlier;
      }
    }
    RecordedAccess kept = page[first + now.use().ordinal()];
    if (kept == null || kept.accessor().hasBarrierBefore(now.accessor())) {
      page[first + now.use().ordinal()] = now;
    }
    return null;
  }
}
