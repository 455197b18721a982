package dev.heddle.nodes.interop;

import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.interop.InteropLibrary;
import dev.heddle.language.array.HostMemory;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** Views Java's arrays, buffers and segments, as far as the context's permissions allow. */
public final class JavaMemory {
  private static final InteropLibrary INTEROP = InteropLibrary.getUncached();
  private static final ByteBuffer ANY_BUFFER = ByteBuffer.allocate(0);
  private static final byte[] ANY_ARRAY = {};

  private record Elements(ScalarType type, ByteOrder order) {}

  private final TruffleLanguage.Env env;
  private final HostMemory hostMemory;
  private boolean mayReadArrays;

  JavaMemory(TruffleLanguage.Env env, HostMemory hostMemory) {
    this.env = env;
    this.hostMemory = hostMemory;
  }

  /** Truffle gives it whatever the permissions, so callers must check those. */
  public @Nullable Object hostObject(Object value) {

    return env.isHostObject(value) ? env.asHostObject(value) : null;
  }

  public Object guestObject(Object host) {
    return env.asGuestValue(host);
  }

  /** The access that the context lacks for this object; null if none, or if it is not memory. */
  @Nullable String missingAccess(Object host) {

    // Truffle tells a permission only by what interop makes of an object that needs it.
    if (host.getClass().isArray()) {
      mayReadArrays = mayReadArrays || INTEROP.hasArrayElements(env.asGuestValue(ANY_ARRAY));
      return mayReadArrays ? null : "array";
    }
    return (host instanceof Buffer || host instanceof MemorySegment)
            && !INTEROP.hasBufferElements(env.asGuestValue(ANY_BUFFER))
        ? "buffer"
        : null;
  }

  /** Null unless it is a rectangular primitive array or a typed buffer, and within reach. */
  @Nullable NdArray typed(Object host) {
    if (missingAccess(host) != null) {
      return null;
    }
    if (host.getClass().isArray()) {
      return hostMemory.ofArray(host);
    }
    Elements elements =
        switch (host) {
          case FloatBuffer buffer -> new Elements(ScalarType.F32, buffer.order());
          case DoubleBuffer buffer -> new Elements(ScalarType.F64, buffer.order());
          case IntBuffer buffer -> new Elements(ScalarType.I32, buffer.order());
          case LongBuffer buffer -> new Elements(ScalarType.I64, buffer.order());
          case ShortBuffer buffer -> new Elements(ScalarType.I16, buffer.order());
          case CharBuffer buffer -> new Elements(ScalarType.U16, buffer.order());
          default -> null;
        };
    return elements == null ? null : view((Buffer) host, elements);
  }

  /** Null unless it is a {@code ByteBuffer} or a segment, and within reach. */
  public @Nullable NdArray untyped(Object host, ScalarType type) {
    if (missingAccess(host) != null) {
      return null;
    }
    return switch (host) {
      case ByteBuffer buffer -> view(buffer, new Elements(type, buffer.order()));
      case MemorySegment segment -> hostMemory.ofSegment(segment, segment, type);
      default -> null;
    };
  }

  /** For memory of Heddle's own making, which needs no permission. */
  public NdArray mapped(MemorySegment segment, ScalarType type) {
    return hostMemory.ofSegment(segment, segment, type);
  }

  private NdArray view(Buffer buffer, Elements elements) {
    if (elements.type.bytes() > 1 && !elements.order.equals(ByteOrder.nativeOrder())) {
      throw HeddleError.value(
              "this buffer's byte order is "
                  + elements.order
                  + ", but the machine's is "
                  + ByteOrder.nativeOrder())
          .withHint("call `order(ByteOrder.nativeOrder())` on the ByteBuffer before filling it");
    }
    MemorySegment memory;
    try {
      memory = MemorySegment.ofBuffer(buffer);
    } catch (IllegalArgumentException | UnsupportedOperationException e) {
      throw HeddleError.value("this buffer wraps a string, and has no memory to view");
    }
    return hostMemory.ofSegment(memory, buffer, elements.type);
  }
}
