package dev.heddle.nodes.library.derivative;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.scalar.ScalarType;
import org.jspecify.annotations.Nullable;

/**
 * What one trace knows of a storage. That may have been freed, unless the trace has counted a
 * reference to it.
 */
final class TracedStorage {
  private final ScalarType type;
  private final long length;
  final Shadow shadow;
  boolean isActive;
  boolean isWritten;

  /** Whether the way back reads what it holds now. */
  boolean isNeeded;

  boolean isRetained;

  /** A checkpoint's second run shares it with the first. */
  static final class Shadow {
    @Nullable Storage storage;
  }

  TracedStorage(NdArray view, Shadow shadow) {
    type = view.type();
    length = view.storage().bytes() / type.bytes();
    this.shadow = shadow;
    view.storage().markTraced();
  }

  long bytes() {
    return length * type.bytes();
  }

  boolean isCoveredBy(NdArray view) {
    return view.type() == type && view.size() == length && !view.repeats();
  }

  /** All elements of a storage that is laid out like it. */
  NdArray whole(Storage storage) {
    return NdArray.of(storage, type, 0, new long[] {length}, new long[] {1});
  }

  Storage allocate(boolean isZeroed) {
    return (isZeroed ? NdArray.zeros(type, length) : NdArray.unfilled(type, length)).storage();
  }
}
