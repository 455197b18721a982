package dev.heddle.nodes.value;

import dev.heddle.nodes.launch.KernelCode;
import dev.heddle.nodes.launch.LaunchRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kernel, with a range once {@code [ ]} has given it one.
 *
 * @param binder takes a launch's arguments, checks them, and gives the body's
 * @param body one work-item, as a function of its indices, the parameters and the named lengths
 * @param group from {@code @group} or {@code group=}; empty without either
 */
public record KernelValue(
    KernelCode code, Closure binder, Closure body, List<Integer> group, @Nullable LaunchRange range)
    implements HeddleValue {
  /** Whether the prelude defines it. Reports then name the user's call, and not the kernel. */
  public boolean isLibrary() {
    return body.code().body().span().source().isInternal();
  }
}
