package dev.heddle.nodes.execution.races;

/**
 * A work-item's run from one barrier to the next.
 *
 * @param group its group's number; in a kernel without groups, each work-item has its own
 * @param round how many barriers and collectives the group has passed
 * @param subgroupRound grows with each collective that its subgroup passes
 */
public record Accessor(long workItem, long group, long round, int subgroup, long subgroupRound) {
  boolean isOrderedBefore(Accessor later) {
    return workItem == later.workItem || hasBarrierBefore(later);
  }

  /** A work-item that has returned counts as arrived, so its last phase is no exception. */
  boolean hasBarrierBefore(Accessor later) {
    return group == later.group
        && (round < later.round
            || (subgroup == later.subgroup && subgroupRound < later.subgroupRound));
  }
}
