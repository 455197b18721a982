package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import dev.heddle.language.array.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the counted storages that a value refers to. A value with parts works them out when it is
 * made, so that counting it never walks its parts.
 */
public final class HeldStorages {
  /** A value with more has them pinned. */
  private static final int MOST = 16;

  /** Every value without storages has this very array. */
  private static final Storage[] NONE = {};

  private HeldStorages() {}

  /** False only if counting the value would do nothing, now and later. */
  @SuppressWarnings("ReferenceEquality") // See NONE.
  public static boolean any(@Nullable Object value) {
    if (value instanceof Number) {
      return false;
    }
    if (value instanceof ArrayValue array) {
      return array.data().storage().isCounted();
    }
    if (value instanceof TupleValue tuple) {
      return tuple.storages() != NONE;
    }
    if (value instanceof RecordValue record) {
      return record.storages() != NONE;
    }
    if (value instanceof Closure closure) {
      return closure.storages() != NONE;
    }
    if (value instanceof ComplexValue complex) {
      return complex.real() instanceof ArrayValue;
    }
    if (value instanceof KernelValue kernel) {
      return kernel.binder().storages() != NONE || kernel.body().storages() != NONE;
    }
    return value instanceof ElementArgument
        || value instanceof ElementParts
        || value instanceof Storage
        || value instanceof UncomputedArray;
  }

  /** Each time it gives the same ones, but for those that are no longer counted. */
  @TruffleBoundary
  public static Storage[] of(@Nullable Object value) {
    return switch (value) {
      case ArrayValue array -> new Storage[] {array.data().storage()};
      case TupleValue tuple -> tuple.storages();
      case RecordValue record -> record.storages();
      case Closure closure -> closure.storages();
      case ComplexValue complex when complex.real() instanceof ArrayValue real ->
          new Storage[] {real.data().storage(), ((ArrayValue) complex.imag()).data().storage()};
      case KernelValue kernel -> ofParts(new Object[] {kernel.binder(), kernel.body()});
      case ElementArgument argument ->
          argument.map() == null
              ? new Storage[] {argument.array().storage()}
              : new Storage[] {argument.array().storage(), argument.requireMap().storage()};
      case ElementParts parts ->
          parts.arrays().stream().flatMap(part -> Arrays.stream(of(part))).toArray(Storage[]::new);
      case Storage storage -> new Storage[] {storage};
      case UncomputedArray array -> array.storages();
      case null, default -> NONE;
    };
  }

  static Storage[] ofParts(@Nullable Object[] parts) {
    if (CompilerDirectives.inCompiledCode()
        && CompilerDirectives.isPartialEvaluationConstant(parts.length)) {
      // The copy lets Graal keep the parts in registers on the other path.
      return anyUnrolled(parts) ? gather(parts.clone()) : NONE;
    }
    for (Object part : parts) {
      if (any(part)) {
        return gather(parts);
      }
    }
    return NONE;
  }

  @ExplodeLoop
  private static boolean anyUnrolled(@Nullable Object[] parts) {
    boolean found = false;
    for (Object part : parts) {
      found |= any(part);
    }
    return found;
  }

  @TruffleBoundary
  private static Storage[] gather(@Nullable Object[] parts) {
    List<Storage> found = new ArrayList<>();
    for (Object part : parts) {
      for (Storage storage : of(part)) {
        if (storage.isCounted() && !found.contains(storage)) {
          found.add(storage);
        }
        if (found.size() > MOST) {
          Arrays.stream(parts).forEach(HeldStorages::pin);
          return NONE;
        }
      }
    }
    return found.toArray(NONE);
  }

  @TruffleBoundary
  public static void pin(@Nullable Object value) {
    for (Storage storage : of(value)) {
      storage.pin();
    }
  }
}
