package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleLanguage;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Host} of the context that this thread has entered. */
public final class CurrentHost {
  /** Set once, by the language class, which stands above all others and so cannot be named here. */
  private static volatile @Nullable Registration<?> registration;

  private record Registration<C>(
      Class<? extends TruffleLanguage<C>> language, Supplier<C> context, Function<C, Host> host) {
    Host current() {
      return host.apply(context.get());
    }
  }

  private CurrentHost() {}

  public static <C> void register(
      Class<? extends TruffleLanguage<C>> language, Supplier<C> context, Function<C, Host> host) {
    registration = new Registration<>(language, context, host);
  }

  /** What {@code getLanguage} answers. */
  @TruffleBoundary
  public static Class<? extends TruffleLanguage<?>> language() {
    return Objects.requireNonNull(registration).language();
  }

  @TruffleBoundary
  static Host get() {
    return Objects.requireNonNull(registration).current();
  }

  @TruffleBoundary
  static Object call(Object callee, Object[] arguments) {
    return get().call(callee, arguments);
  }

  @TruffleBoundary
  static Object withRange(KernelValue kernel, Object[] extents) {
    return get().withRange(kernel, extents);
  }

  @TruffleBoundary
  static String display(Object value) {
    return get().enter(() -> Display.text(value));
  }
}
