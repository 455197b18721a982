package dev.heddle.nodes.tree.index;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** {@code kernel[extents]}. A loop usually gives the same range again, and gets the same value. */
final class KernelRangeNode extends Node {
  private @Nullable Object @Nullable [] spare;
  private @Nullable Object[] lastValues = {};
  private @Nullable KernelValue lastKernel;
  private @Nullable KernelValue lastResult;

  KernelValue execute(VirtualFrame frame, KernelValue kernel, SubscriptsNode subscripts) {
    // An extent may come to this very node again.
    @Nullable Object[] values = spare == null ? subscripts.newValues() : spare;
    spare = null;
    KernelValue result = apply(kernel, subscripts, subscripts.evaluate(frame, values));
    spare = values;
    return result;
  }

  @TruffleBoundary
  @SuppressWarnings("ReferenceEquality")
  KernelValue apply(KernelValue kernel, SubscriptsNode subscripts, @Nullable Object[] values) {
    if (lastResult != null && kernel == lastKernel && Arrays.equals(values, lastValues)) {
      return lastResult;
    }
    KernelValue result =
        LaunchRange.apply(kernel, subscripts.count(), subscripts::isSlice, values, null);
    // What a kernel has captured must not outlive it.
    if (kernel.body().captured().length + kernel.binder().captured().length == 0) {
      lastKernel = kernel;
      lastValues = values.clone();
      lastResult = result;
    }
    return result;
  }
}
