package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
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
  private static final long PATIENCE_MILLIS = 150;

  private static final Pattern TOKEN =
      Pattern.compile("\"[^\"\n]*\"|[\\p{L}_][\\p{L}\\d_]*|\\d[\\d._]*|[-+*/%<>=!&|^]+|\\s+|.");
  private static final List<String> STRANGERS =
      List.of(
          "0",
          "-1",
          "1",
          "9223372036854775807",
          "1e308",
          "nan",
          "none",
          "true",
          "[]",
          "()",
          "\"\"",
          "[true]",
          "[[1]]",
          "u8",
          "bool",
          "f32",
          "sum",
          "sort",
          "argmax",
          "cumsum",
          "map",
          "(x => x)",
          "(1, 2)",
          "{a: 1}",
          "@",
          "//",
          ":",
          ".T");

  @Test
  void everyMutantEndsInAResultOrAnError() throws IOException {
    List<List<String>> programs = new ArrayList<>();
    for (Program program : Program.under(Program.FOLDER)) {
      String text = Files.readString(program.file()).replaceAll("(?m)(^| +)#.*", "");
      // Without its checks, a mutant may do anything.
      if (!text.contains("@unchecked")) {
        programs.add(TOKEN.matcher(text).results().map(MatchResult::group).toList());
      }
    }
    List<String> faults = new ArrayList<>();
    try (Engine engine = Engine.create("heddle");
        ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor()) {
      for (long seed = FIRST; seed < FIRST + COUNT; seed++) {
        SplittableRandom random = new SplittableRandom(seed);
        List<String> tokens = programs.get(random.nextInt(programs.size()));
        String mutant = mutate(tokens, random);
        String fault = run(engine, clock, mutant);
        if (!fault.isEmpty()) {
          faults.add("seed " + seed + ": " + fault + "\n" + mutant);
        }
      }
    }
    assertEquals(List.of(), faults);
  }

  /**
   * Most changes put a token of the same kind in another's place, so that the mutant still parses.
   */
  private static String mutate(List<String> original, SplittableRandom random) {
    List<String> tokens = new ArrayList<>(original);
    for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
      int[] places =
          IntStream.range(0, tokens.size()).filter(k -> !tokens.get(k).isBlank()).toArray();
      int place = places[random.nextInt(places.length)];
      List<String> alike =
          tokens.stream().filter(token -> isWord(token) == isWord(tokens.get(place))).toList();
      tokens.set(
          place,
          switch (random.nextInt(8)) {
            case 0 -> "";
            case 1 -> tokens.get(place).repeat(2);
            case 2, 3, 4 -> STRANGERS.get(random.nextInt(STRANGERS.size()));
            default -> alike.get(random.nextInt(alike.size()));
          });
    }
    return String.join("", tokens);
  }

  private static boolean isWord(String token) {
    return Character.isLetterOrDigit(token.isEmpty() ? ' ' : token.charAt(0));
  }

  /** Empty unless Heddle is at fault. */
  private static String run(Engine engine, ScheduledExecutorService clock, String program) {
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
      return "";
    } catch (PolyglotException e) {
      return e.isInternalError() || e.isHostException() ? e + " at " + e.getStackTrace()[0] : "";
    } finally {
      stop.cancel(false);
    }
  }
}
