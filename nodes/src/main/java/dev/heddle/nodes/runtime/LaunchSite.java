package dev.heddle.nodes.runtime;

import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.KernelValue;

/** The launches of one kernel at one call, which remembers the plans that they have had. */
public interface LaunchSite {
  /**
   * Runs the launch if a plan admits it, without the kernel's binder.
   *
   * @param given the call's arguments, as they were written
   */
  boolean repeat(KernelValue kernel, Object[] given);

  /**
   * Runs any launch, and perhaps plans the next.
   *
   * @param order for each parameter, which of the given arguments it takes, or -1
   * @param bound what the binder made of them
   */
  void launch(KernelValue kernel, Object[] given, int[] order, Object[] bound, CallStack stack);
}
