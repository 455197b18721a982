package dev.heddle.language.backend;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The choices of {@code --backend}. Only {@link #CPU} and {@link #CUDA} have a {@link Backend}. */
public enum BackendKind {
  AUTO,
  INTERP,
  CPU,
  CUDA;

  public static Optional<BackendKind> named(String name) {
    return Arrays.stream(values()).filter(kind -> kind.toString().equals(name)).findFirst();
  }

  /** As the user writes it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
