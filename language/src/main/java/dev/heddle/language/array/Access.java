package dev.heddle.language.array;

import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a kernel may do with the elements of an array. */
public enum Access {
  READ,
  WRITE,
  RW,
  INC,
  MIN,
  MAX;

  public static @Nullable Access named(String word) {
    return Arrays.stream(values())
        .filter(access -> access.toString().equals(word))
        .findFirst()
        .orElse(null);
  }

  /** Whether updates are combined, rather than elements read or replaced. */
  public boolean accumulates() {
    return this == INC || this == MIN || this == MAX;
  }

  /** How an accumulating access combines an update with an element. */
  public Op combiner() {
    return this == INC ? Op.ADD : this == MIN ? Op.MIN : Op.MAX;
  }

  /** The update that changes no element; for a float sum that is -0.0. */
  public long identity(ScalarType type) {
    return GroupScan.identity(combiner(), type);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
