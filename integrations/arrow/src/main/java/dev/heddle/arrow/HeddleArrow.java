package dev.heddle.arrow;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;

/**
 * Passes tables between Arrow and one context, without a copy where the layouts agree. Any number
 * of threads may use it at once.
 *
 * {@snippet :
 * HeddleArrow arrow = HeddleArrow.of(context);
 * try (ArrowView view = arrow.view(batch);
 *     VectorSchemaRoot priced = arrow.toRoot(price.execute(view.table()), allocator)) {
 *   System.out.print(priced.contentToTSVString());
 * }
 * }
 */
public final class HeddleArrow {
  private final Value helpers;
  private final Set<HeldBuffers> viewed = ConcurrentHashMap.newKeySet();

  private HeddleArrow(Value helpers) {
    this.helpers = helpers;
  }

  /** For a context from {@link Heddle#contextBuilder}. Its globals are neither read nor changed. */
  public static HeddleArrow of(Context context) {
    try {
      return new HeddleArrow(
          context.eval(
              Source.newBuilder(
                      "heddle", Objects.requireNonNull(HeddleArrow.class.getResource("tables.hed")))
                  .mimeType("application/x-heddle+module")
                  .internal(true)
                  .build()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * A table over the root's memory, which Heddle may only read.
   *
   * @throws IllegalArgumentException naming a column whose type Heddle lacks, or that has a null
   *     and is not of floats
   */
  public ArrowView view(VectorSchemaRoot root) {
    return view(root, false);
  }

  /**
   * Like {@link #view}, but Heddle may write to the columns that are not copies. The root's memory
   * must be writable, which a file that is mapped read-only is not.
   */
  public ArrowView writableView(VectorSchemaRoot root) {
    return view(root, true);
  }

  private ArrowView view(VectorSchemaRoot root, boolean isWritable) {
    if (root.getFieldVectors().isEmpty()) {
      throw new IllegalArgumentException("a table needs at least one column");
    }
    HeldBuffers buffers = new HeldBuffers(viewed);
    try {
      List<String> names = new ArrayList<>();
      List<VectorReader.Column> columns = new ArrayList<>();
      for (FieldVector vector : root.getFieldVectors()) {
        if (names.contains(vector.getName())) {
          throw new IllegalArgumentException("two columns are named `" + vector.getName() + "`");
        }
        names.add(vector.getName());
        columns.add(
            new VectorReader(vector.getName(), root.getRowCount(), buffers, isWritable)
                .read(vector));
      }
      return new ArrowView(helpers.invokeMember("table_of", names, columns), buffers);
    } catch (RuntimeException e) {
      buffers.close();
      throw e;
    }
  }

  /**
   * The vectors of a table, or of a record of columns. The caller closes the root, which may
   * outlive the context and any view.
   *
   * @throws IllegalArgumentException if it is no table, or naming a column whose type Arrow lacks
   */
  public VectorSchemaRoot toRoot(Value table, BufferAllocator allocator) {
    if (!table.hasMembers() || table.hasArrayElements() || table.isString()) {
      throw new IllegalArgumentException(
          "only a table or a record of columns has Arrow vectors, not " + table);
    }
    Value columns = helpers.invokeMember("table", table);
    List<FieldVector> vectors = new ArrayList<>();
    try {
      VectorMaker maker = new VectorMaker(helpers, viewed, allocator);
      for (String name : columns.getMemberKeys()) {
        vectors.add(maker.make(name, columns.getMember(name)));
      }
      return new VectorSchemaRoot(vectors);
    } catch (RuntimeException e) {
      vectors.forEach(FieldVector::close);
      throw e;
    }
  }
}
