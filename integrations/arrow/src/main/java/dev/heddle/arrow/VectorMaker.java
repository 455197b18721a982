package dev.heddle.arrow;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;

/** Makes Arrow vectors of a table's columns. */
final class VectorMaker {
  /**
   * Memory with such a scope stays valid while it is reachable, as that of Heddle's own arrays
   * does.
   */
  private static final Class<?> AUTOMATIC = Arena.ofAuto().scope().getClass();

  private final Value helpers;
  private final Set<HeldBuffers> viewed;
  private final BufferAllocator allocator;

  VectorMaker(Value helpers, Set<HeldBuffers> viewed, BufferAllocator allocator) {
    this.helpers = helpers;
    this.viewed = viewed;
    this.allocator = allocator;
  }

  FieldVector make(String name, Value column) {
    if (column.getMetaObject().getMetaSimpleName().equals("tuple")) {
      return filled(
          Field.nullable(name, ArrowType.Utf8.INSTANCE),
          vector -> putStrings((VarCharVector) vector, column.as(String[].class)));
    } else if (column.hasMember("imag")) {
      throw new IllegalArgumentException(
          "the column `"
              + name
              + "` is complex, and Arrow has no such type; give its `real` and `imag` a column each");
    }
    Value array = helpers.invokeMember("described", column);
    ElementType type = ElementType.named(array.getMember("type").asString());
    long[] shape = array.getMember("shape").as(long[].class);
    if (LongStream.of(shape).reduce(1, (a, b) -> a * Math.max(b, 1)) > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "the column `"
              + name
              + "` has more values than an Arrow vector holds; give the table in slices");
    } else if (LongStream.of(shape).skip(1).anyMatch(length -> length == 0)) {
      throw new IllegalArgumentException(
          "the column `"
              + name
              + "` has no values in a row, and Arrow's fixed-size lists need one");
    }
    MemorySegment memory = memory(array.getMember("data"));
    return filled(field(name, type, shape, 1), vector -> load(vector, (int) shape[0], memory));
  }

  private MemorySegment memory(Value array) {
    // Java's nested arrays and its booleans look contiguous, but are not in one piece.
    try {
      return (array.hasBufferElements() ? array : helpers.invokeMember("copy", array))
          .as(MemorySegment.class);
    } catch (PolyglotException e) {
      if (!e.isGuestException() || e.isInterrupted() || e.isCancelled()) {
        throw e;
      }
      return helpers.invokeMember("copy", array).as(MemorySegment.class);
    }
  }

  private static Field field(String name, ElementType type, long[] shape, int axis) {
    return axis == shape.length
        ? Field.nullable(name, type.arrow)
        : new Field(
            name,
            FieldType.nullable(new ArrowType.FixedSizeList((int) shape[axis])),
            List.of(field("item", type, shape, axis + 1)));
  }

  private FieldVector filled(Field field, Consumer<FieldVector> filler) {
    FieldVector vector = field.createVector(allocator);
    try {
      filler.accept(vector);
      return vector;
    } catch (RuntimeException e) {
      vector.close();
      throw e;
    }
  }

  private static void putStrings(VarCharVector vector, String[] strings) {
    for (int row = 0; row < strings.length; row++) {
      vector.setSafe(row, strings[row].getBytes(StandardCharsets.UTF_8));
    }
    vector.setValueCount(strings.length);
  }

  private void load(FieldVector vector, int count, MemorySegment memory) {
    ArrowFieldNode node = new ArrowFieldNode(count, 0);
    // Given no validity bits and no nulls, a vector makes its own.
    ArrowBuf validity = allocator.getEmpty();
    if (count == 0) {
      vector.setValueCount(0);
    } else if (vector instanceof FixedSizeListVector list) {
      list.loadFieldBuffers(node, List.of(validity));
      load(list.getDataVector(), count * list.getListSize(), memory);
    } else if (vector instanceof BitVector bits) {
      bits.allocateNew(count);
      for (int i = 0; i < count; i++) {
        bits.set(i, memory.get(ValueLayout.JAVA_BYTE, i));
      }
      bits.setValueCount(count);
    } else {
      try (ArrowBuf data = buffer(memory)) {
        vector.loadFieldBuffers(node, List.of(validity, data));
      }
    }
  }

  /**
   * Memory that something can keep alive is shared. An arena's could be closed, so it is copied.
   */
  private ArrowBuf buffer(MemorySegment memory) {
    if (memory.isNative() && memory.scope().getClass() == AUTOMATIC) {
      return lent(memory, () -> {});
    }
    for (HeldBuffers view : viewed) {
      ArrowBuf source = view.share(memory);
      if (source != null) {
        return lent(memory, source::close);
      }
    }
    ArrowBuf copy = allocator.buffer(memory.byteSize());
    try {
      MemorySegment.ofAddress(copy.memoryAddress()).reinterpret(memory.byteSize()).copyFrom(memory);
      return copy;
    } catch (RuntimeException e) {
      copy.close();
      throw e;
    }
  }

  private ArrowBuf lent(MemorySegment memory, Runnable release) {
    LentMemory lent = new LentMemory(memory, release);
    try {
      return allocator.wrapForeignAllocation(lent);
    } catch (RuntimeException e) {
      // An allocator that is at its limit does not release what it refuses.
      lent.release0();
      throw e;
    }
  }

  /** Keeps a segment reachable for as long as Arrow refers to it. */
  private static final class LentMemory extends ForeignAllocation {

    private @Nullable MemorySegment memory;

    private final Runnable release;

    LentMemory(MemorySegment memory, Runnable release) {
      super(memory.byteSize(), memory.address());
      this.memory = memory;
      this.release = release;
    }

    @Override
    protected void release0() {
      if (memory != null) {
        memory = null;
        release.run();
      }
    }
  }
}
