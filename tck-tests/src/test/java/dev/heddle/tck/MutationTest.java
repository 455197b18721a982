package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Engine;
import org.graalvm.polyglot.PolyglotException;
import org.junit.jupiter.api.Test;

/**
 * Slips of the pen in valid programs give a result or a Heddle error, never a Java trace or a hang.
 */
class MutationTest {
  private static final long FIRST = Long.getLong("heddle.firstMutation", 0);
  private static final int COUNT = Integer.getInteger("heddle.mutations", 400);
  private static final String BACKEND = System.getProperty("heddle.mutationBackend", "interp");

  /** A mutant may loop for ever. It must then stop when it is asked to. */
  private static final long PATIENCE_MILLIS = Long.getLong("heddle.mutationMillis", 150);

  private enum Ending {
    RESULT,
    SYNTAX_ERROR,
    OTHER_ERROR,
    CANCELLED
  }

  @Test
  void everyMutantEndsInAResultOrAnError() throws IOException {
    List<Mutator> programs = new ArrayList<>();
    for (Program program : Program.under(Program.FOLDER)) {
      String text = Files.readString(program.file()).replaceAll("(?m)(^| +)#.*", "");
      // Without its checks, a mutant may do anything.
      if (!text.contains("@unchecked")) {
        programs.add(new Mutator(text));
      }
    }
    List<String> faults = new ArrayList<>();
    Map<Ending, Integer> endings = new EnumMap<>(Ending.class);
    try (Engine engine = Engine.create("heddle");
        ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor()) {
      for (long seed = FIRST; seed < FIRST + COUNT; seed++) {
        SplittableRandom random = new SplittableRandom(seed);
        String mutant = programs.get(random.nextInt(programs.size())).mutant(random);
        try {
          endings.merge(run(engine, clock, mutant), 1, Integer::sum);
        } catch (PolyglotException fault) {
          faults.add(
              "seed " + seed + ": " + fault + " at " + fault.getStackTrace()[0] + "\n" + mutant);
        }
      }
    }
    System.out.println(COUNT + " mutants on " + BACKEND + ": " + endings);
    assertEquals(List.of(), faults);
  }

  /** Throws if Heddle is at fault. */
  private static Ending run(Engine engine, ScheduledExecutorService clock, String program) {
    Context context =
        Context.newBuilder("heddle")
            .engine(engine)
            .allowNativeAccess(true)
            .option("heddle.Backend", BACKEND)
            .option("heddle.MaxMemory", "64M")
            .out(OutputStream.nullOutputStream())
            .err(OutputStream.nullOutputStream())
            .build();
    ScheduledFuture<?> stop =
        clock.schedule(() -> context.close(true), PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    try (context) {
      assertTimeout(Duration.ofSeconds(60), () -> context.eval("heddle", program), program);
      return Ending.RESULT;
    } catch (PolyglotException e) {
      if (e.isInternalError() || e.isHostException() || e.isResourceExhausted()) {
        throw e;
      }
      return e.isCancelled()
          ? Ending.CANCELLED
          : e.isSyntaxError() ? Ending.SYNTAX_ERROR : Ending.OTHER_ERROR;
    } finally {
      stop.cancel(false);
    }
  }
}
