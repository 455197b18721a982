package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;

/** A context as a Java application would open it. */
record Embedded(Context context) implements AutoCloseable {
  static final String SAXPY =
      "kernel saxpy[i](a: f32, read x: [n], rw y: [n]) { y[i] = a * x[i] + y[i] }";

  static Context.Builder builder(String backend) {
    if (backend.equals("cuda")) {
      Gpu.require();
    }
    return Context.newBuilder()
        .allowNativeAccess(true)
        .allowHostAccess(HostAccess.ALL)
        .option("heddle.Backend", backend)
        .option("heddle.Threads", "2");
  }

  static Embedded on(String backend) {
    return new Embedded(builder(backend).build());
  }

  Value eval(String code) {
    return context.eval("heddle", code);
  }

  /** Calls the function that is the value of {@code code}. */
  Value call(String code, Object... arguments) {
    return eval(code).execute(arguments);
  }

  /** The call must fail with a Heddle error that contains {@code words}. */
  PolyglotException refuses(String words, String code, Object... arguments) {
    Value function = eval(code);
    return fails(words, () -> function.execute(arguments));
  }

  static PolyglotException fails(String words, Runnable action) {
    PolyglotException error = assertThrows(PolyglotException.class, action::run);
    assertTrue(error.isGuestException() && !error.isInternalError(), error::toString);
    assertTrue(error.getMessage().contains(words), error.getMessage());
    return error;
  }

  @Override
  public void close() {
    context.close();
  }
}
