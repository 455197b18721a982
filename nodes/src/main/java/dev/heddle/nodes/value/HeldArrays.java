package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.NdArray;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds every array that a value refers to, with the cells of its active scalars. Unlike {@link
 * HeldStorages}, it walks the parts.
 */
public final class HeldArrays {
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final List<NdArray> found = new ArrayList<>();

  private HeldArrays() {}

  @TruffleBoundary
  public static List<NdArray> of(Object value) {
    HeldArrays search = new HeldArrays();
    search.visit(value);
    return search.found;
  }

  private void visit(@Nullable Object value) {
    if (value instanceof HeddleValue && seen.add(value)) {
      switch (value) {
        case ArrayValue array -> found.add(array.data());
        case ActiveScalar active -> found.add(active.cell());
        case ElementArgument argument -> found.add(argument.array());
        case ElementParts parts -> visit(parts.source());
        case TupleValue tuple -> visitAll(tuple.elements());
        case RecordValue record -> visitAll(record.values());
        case ComplexValue complex -> visitAll(complex.parts());
        case ListValue list -> visit(list.frozen());
        case Closure closure -> visitAll(closure.captured());
        case KernelValue kernel -> visit(kernel.body());
        default -> {}
      }
    }
  }

  private void visitAll(@Nullable Object[] parts) {
    for (Object part : parts) {
      visit(part);
    }
  }
}
