package dev.heddle.nodes.launch;

import dev.heddle.language.array.NdArray;
import dev.heddle.nodes.partial.Residual;
import dev.heddle.nodes.tree.HeddleNode;
import dev.heddle.nodes.value.KernelValue;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A launch that has passed its checks.
 *
 * @param arguments what the kernel's body takes after its indices
 * @param arrays every array that the kernel can reach, in the order of the residual's buffers
 */
record Request(
    KernelValue kernel,
    HeddleNode site,
    Object[] arguments,
    List<NdArray> arrays,
    LaunchRange range,
    Residual residual) {
  /** The arrays whose elements the launch may change. */
  List<NdArray> changed() {
    Stream<NdArray> accumulated =
        IntStream.range(0, arrays.size())
            .filter(i -> residual.kernel().arrays().get(i).access().accumulates())
            .mapToObj(arrays::get);
    return Stream.concat(residual.written(arrays).stream(), accumulated).toList();
  }
}
