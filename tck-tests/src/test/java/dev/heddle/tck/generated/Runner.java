package dev.heddle.tck.generated;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Engine;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.io.IOAccess;

/** Runs programs on one backend, in a context that it reuses since making one is slow. */
public final class Runner implements AutoCloseable {
  private static final int TIME_LIMIT_SECONDS = 120;
  private static final int TRACE_FRAMES = 12;

  private final String backend;
  private final int threads;
  private final Map<String, String> options;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private final Optional<Engine> engine;
  private Context context;

  Runner(String backend, int threads) {
    this(backend, threads, Map.of());
  }

  Runner(String backend, int threads, Map<String, String> options) {
    this(backend, threads, options, Optional.empty());
  }

  public Runner(String backend, int threads, Map<String, String> options, Optional<Engine> engine) {
    this.engine = engine;
    this.options = options;
    this.backend = backend;
    this.threads = threads;
    context = open();
  }

  private Context open() {
    Context.Builder builder = Context.newBuilder("heddle");
    engine.ifPresentOrElse(
        builder::engine, () -> builder.option("engine.WarnInterpreterOnly", "false"));
    return builder
        .allowNativeAccess(true)
        .allowIO(IOAccess.ALL)
        .option("heddle.Cache", "off")
        .options(options)
        .option("heddle.Backend", backend)
        .option("heddle.Threads", Integer.toString(threads))
        .out(output)
        .err(OutputStream.nullOutputStream())
        .build();
  }

  Outcome run(String program) {
    return run(program, "generated.hed");
  }

  public Outcome run(String program, String name) {
    output.reset();
    Context current = context;
    CompletableFuture<Boolean> hung =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, TIME_LIMIT_SECONDS, TimeUnit.SECONDS);
    CompletableFuture<Void> watchdog =
        hung.thenAccept(cancel -> {
          if (cancel) {
            Thread.ofPlatform().daemon().start(() -> current.close(true));
          }
        });
    try {
      current.eval(Source.newBuilder("heddle", program, name).cached(false).buildLiteral());
      return new Outcome(Outcome.Kind.FINISHED, printed());
    } catch (PolyglotException exception) {
      return failure(exception);
    } finally {
      hung.complete(false);
      watchdog.join();
    }
  }

  /** What the last program printed, also if it failed. */
  public String printed() {
    return output.toString(StandardCharsets.UTF_8);
  }

  private Outcome failure(PolyglotException exception) {
    Value error =
        exception.isInternalError() || exception.isCancelled() ? null : exception.getGuestObject();
    if (error != null && error.hasMember("report")) {
      return Outcome.ofReport(error.getMember("report").asString());
    }
    String trace =
        Arrays.stream(exception.getStackTrace())
            .limit(TRACE_FRAMES)
            .map(frame -> "\n  at " + frame)
            .collect(Collectors.joining());
    String message = exception.isCancelled() ? "ran out of time" : exception.getMessage();
    // After a crash, the context's state cannot be trusted.
    context.close(true);
    context = open();
    return new Outcome(Outcome.Kind.CRASHED, message + trace);
  }

  @Override
  public void close() {
    context.close();
  }

  @Override
  public String toString() {
    return backend + " --threads=" + threads + (options.isEmpty() ? "" : " " + options);
  }
}
