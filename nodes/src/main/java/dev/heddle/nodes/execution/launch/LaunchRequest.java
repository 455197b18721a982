package dev.heddle.nodes.execution.launch;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.specialization.Residual;
import dev.heddle.nodes.value.CallSite;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A launch that has passed its checks.
 *
 * @param arguments what the kernel's body takes after its indices
 * @param arrays every array that the kernel can reach, in the order of the residual's buffers
 * @param elements null unless it is an element kernel
 */
record LaunchRequest(
    KernelValue kernel,
    CallSite site,
    Object[] arguments,
    List<NdArray> arrays,
    LaunchRange range,
    Residual residual,
    @Nullable ElementLaunch elements) {
  /** The arrays whose elements the launch may change. */
  List<NdArray> changed() {
    return IntStream.range(0, arrays.size())
        .filter(i -> residual.accessOf(residual.kernel().arrays().get(i)) != Access.READ)
        .mapToObj(arrays::get)
        .toList();
  }
}
