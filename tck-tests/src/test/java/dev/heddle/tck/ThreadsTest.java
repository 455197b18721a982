package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Engine;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.junit.jupiter.api.Test;

/** A server's threads, each with a context of its own on one engine, and all with one source. */
class ThreadsTest {
  private static final int THREADS = 8;

  /** For each thread. */
  private static final int LAUNCHES = Integer.getInteger("heddle.launches", 100);

  private static final List<String> BACKENDS = List.of("cpu", "auto", "cpu", "interp");

  private static final Source SOURCE =
      Source.create(
          "heddle",
          Embedded.SAXPY
              + """

              kernel count[i](read keys, inc bins) { bins[keys[i] % len(bins)] += 1 }
              @group(8) kernel totals[i](read a, write out) { s = group_sum(a[i]); if local_id() == 0 { out[group_id()] = s } }
              kernel triangle[i](write out) { s = own; for j in range(i) { s += j }; out[i] = s }
              kernel gather(read ends: [2], write out) { out[0] = ends[0] + ends[1] }
              kernel stray[i](write out) { out[i + 1] = 0 }
              fn triangles(n) { out = zeros(n, i64); triangle(out); return out[n - 1] }
              fn fused(n) { return sum(arange(n) * 2 + own) }
              fn pairs(a, map, out) { gather(via(a, map), out) }
              """);

  @Test
  void everyLaunchGivesItsOwnContextsResult() throws Exception {
    try (Engine engine = Engine.create("heddle");
        ExecutorService pool = Executors.newFixedThreadPool(THREADS)) {
      List<Callable<Integer>> servers =
          IntStream.range(0, THREADS)
              .<Callable<Integer>>mapToObj(own -> () -> serve(engine, own))
              .toList();
      for (Future<Integer> server : pool.invokeAll(servers)) {
        assertEquals(LAUNCHES, server.get());
      }
    }
  }

  private static int serve(Engine engine, int own) {
    SplittableRandom random = new SplittableRandom(own);
    try (Context context =
        Embedded.builder(BACKENDS.get(own % BACKENDS.size())).engine(engine).build()) {
      Value globals = context.getBindings("heddle");
      globals.putMember("own", own);
      int done = 0;
      for (; done < LAUNCHES; done++) {
        if (done % 50 == 0) {
          context.eval(SOURCE);
        }
        launch(globals, own, random);
      }
      return done;
    }
  }

  private static void launch(Value globals, long own, SplittableRandom random) {
    int n = 8 * random.nextInt(1, 16);
    long[] a = random.longs(n, 0, 1000).toArray();
    switch (random.nextInt(7)) {
      case 0 -> {
        float[] x = new float[40 * n];
        float[] y = new float[x.length];
        Arrays.fill(x, n);
        globals.getMember("saxpy").execute(own, x, y);
        Arrays.fill(x, (float) (own * n));
        assertArrayEquals(x, y);
      }
      case 1 -> {
        long[] bins = new long[5];
        long[] expected = new long[5];
        globals.getMember("count").invokeMember("over", n).execute(a, bins);
        Arrays.stream(a).forEach(key -> expected[(int) key % 5]++);
        assertArrayEquals(expected, bins);
      }
      case 2 -> {
        long[] out = new long[n / 8];
        globals.getMember("totals").invokeMember("over", n).execute(a, out);
        assertArrayEquals(
            IntStream.range(0, n / 8)
                .mapToLong(g -> Arrays.stream(a, 8 * g, 8 * g + 8).sum())
                .toArray(),
            out);
      }
      case 3 ->
          assertEquals(
              own + LongStream.range(0, n - 1).sum(),
              globals.getMember("triangles").execute(n).asLong());
      case 4 -> {
        long size = 200L * n;
        assertEquals(size * (size - 1 + own), globals.getMember("fused").execute(size).asLong());
      }
      case 5 -> {
        int[][] map = new int[n][];
        Arrays.setAll(map, _ -> random.ints(2, 0, n).toArray());
        long[] out = new long[n];
        globals.getMember("pairs").execute(a, map, out);
        assertArrayEquals(
            Arrays.stream(map).mapToLong(ends -> a[ends[0]] + a[ends[1]]).toArray(), out);
      }
      default ->
          Embedded.fails(
              "index " + n + " is out of bounds", () -> globals.getMember("stray").execute(a));
    }
  }
}
