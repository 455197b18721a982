package dev.heddle.nodes.library.element;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;

/**
 * Memory that launches use one after another, because fresh pages would cost more than a launch
 * does. The garbage collector may take it back between two launches.
 */
final class ScratchArrays {
  private final Map<Integer, WeakReference<NdArray>> arrays = new HashMap<>();

  /** A vector with unspecified contents, apart from those of the launch's other parameters. */
  NdArray take(ElementBinding user, long length) {
    ScalarType type = user.array().type();
    int key = user.number() * ScalarType.values().length + type.ordinal();
    WeakReference<NdArray> kept = arrays.get(key);
    NdArray array = kept == null ? null : kept.get();
    if (array == null || array.size() < length) {
      array = NdArray.zeros(type, length).pinned();
      arrays.put(key, new WeakReference<>(array));
    }
    return array.view(0, new long[] {length}, new long[] {1});
  }
}
