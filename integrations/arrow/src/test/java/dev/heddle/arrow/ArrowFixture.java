package dev.heddle.arrow;

import dev.heddle.Heddle;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.AfterEach;

/** A context, and an allocator that fails the test if anything is left in it. */
abstract class ArrowFixture {
  final BufferAllocator allocator = new RootAllocator();
  final Context context = Heddle.contextBuilder().option("heddle.Backend", "cpu").build();
  final HeddleArrow arrow = HeddleArrow.of(context);

  @AfterEach
  void nothingLeaks() {
    context.close(true);
    allocator.close();
  }

  Value eval(String code) {
    return context.eval("heddle", code);
  }

  VectorSchemaRoot root(String table) {
    return arrow.toRoot(eval(table), allocator);
  }

  Float8Vector doubles(String name, int count) {
    Float8Vector vector = new Float8Vector(name, allocator);
    for (int i = 0; i < count; i++) {
      vector.setSafe(i, i);
    }
    vector.setValueCount(count);
    return vector;
  }
}
