package dev.heddle.nodes.tree.index;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.dsl.NeverDefault;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.profiles.BranchProfile;
import dev.heddle.language.array.ElementBytes;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.scalar.ScalarType;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;

/**
 * Reaches array elements from guest code. Graal can compile a buffer's accesses into that code, but
 * not a segment's.
 */
public final class ElementAccessNode extends Node {
  private static final Class<? extends ByteBuffer> DIRECT = ByteBuffer.allocateDirect(0).getClass();

  private final BranchProfile shared = BranchProfile.create();

  @NeverDefault
  public static ElementAccessNode create() {
    return new ElementAccessNode();
  }

  /** {@code type} is the array's, as a constant. */
  public long load(NdArray array, ScalarType type, long offset) {
    Storage storage = array.storage();
    ByteBuffer plain = storage.plain();
    if (plain == null) {
      shared.enter();
      return loadShared(array, offset);
    }
    int at = (int) offset * type.bytes();
    ByteBuffer memory = CompilerDirectives.castExact(plain, DIRECT);
    try {
      return ElementBytes.get(memory, type, at);
    } finally {
      Reference.reachabilityFence(storage);
    }
  }

  void store(NdArray array, ScalarType type, long offset, long bits) {
    Storage storage = array.storage();
    ByteBuffer plain = storage.plain();
    if (plain == null) {
      shared.enter();
      storeShared(array, offset, bits);
      return;
    }
    storage.countWrite();
    int at = (int) offset * type.bytes();
    ByteBuffer memory = CompilerDirectives.castExact(plain, DIRECT);
    try {
      ElementBytes.set(memory, type, at, bits);
    } finally {
      Reference.reachabilityFence(storage);
    }
  }

  @TruffleBoundary
  private static long loadShared(NdArray array, long offset) {
    return array.load(offset);
  }

  @TruffleBoundary
  private static void storeShared(NdArray array, long offset, long bits) {
    array.store(offset, bits);
  }
}
