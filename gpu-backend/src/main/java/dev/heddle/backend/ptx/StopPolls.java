package dev.heddle.backend.ptx;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.StatusWords;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.range.LoopCounters;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Emits the code by which a kernel learns that the host wants it to stop.
 *
 * <p>The host's flag lies in its own memory, a microsecond away, and all threads share the way
 * there. So a thread reads it only when its clock shows that it has run for long, and one of many
 * blocks reads it as it starts. Whoever finds it set marks the status, which all others read.
 */
final class StopPolls {
  /** So many statements end soon enough, even in the largest grid. */
  private static final long SHORT = 4096;

  /** So many statements of one thread take some tens of milliseconds at most. */
  private static final long BETWEEN_POLLS = 1 << 21;

  /** In cycles; about ten milliseconds. */
  private static final long INTERVAL = 1 << 24;

  private static final long BLOCKS_PER_READ = 64;

  private final LlvmBuilder code;
  private final ThreadIntrinsics threads;
  private final String status;
  private final String flag;

  /** The clock at the thread's last poll. Null in a kernel that is too short to poll. */
  private LlvmBuilder.@Nullable Slot last;

  /** A word in shared memory, which is set once a thread of the group has stopped. */
  private @Nullable String hasLeft;

  StopPolls(LlvmBuilder code, String status, String flag) {
    this.code = code;
    this.status = status;
    this.flag = flag;
    threads = new ThreadIntrinsics(code);
  }

  static boolean areNeeded(Kernel kernel) {
    return steps(kernel.body()) > SHORT;
  }

  static boolean areNeededIn(Statement.Loop loop) {
    return steps(List.of(loop)) > BETWEEN_POLLS;
  }

  private static double steps(List<Statement> body) {
    double steps = body.size();
    for (Statement statement : body) {
      for (List<Statement> inner : statement.bodies()) {
        steps +=
            (statement instanceof Statement.Loop loop ? (double) loop.mostIterations() : 1)
                * Math.max(1, steps(inner));
      }
    }
    return steps;
  }

  /** Notes the limit of each loop that assigns one of the {@code bounded} steps. */
  static List<Statement> limitLoops(List<Statement> body, Set<Variable> bounded) {
    List<Statement> limited = new ArrayList<>();
    for (Statement statement : body) {
      limited.add(
          statement instanceof Statement.Loop loop
                  && loop.body().stream()
                      .flatMap(s -> s.defined().stream())
                      .anyMatch(bounded::contains)
              ? new Statement.Loop(
                  loop.body(),
                  loop.counted(),
                  Math.min(loop.mostIterations(), LoopCounters.MOST_ITERATIONS),
                  loop.site())
              : statement.mapBodies(inner -> limitLoops(inner, bounded)));
    }
    return limited;
  }

  /** For a group whose threads wait for each other. The word must start as 0. */
  void leaveTogether(String word) {
    hasLeft = word;
  }

  /** The launch's number counts too, so that a queue of small grids reads the flag. */
  void start(Value launch) {
    last = code.slot(clock());
    Value turn = code.binary("add", launch, Value.i64(1));
    for (String axis : List.of("x", "y", "z")) {
      turn = code.binary("add", turn, threads.register("ctaid." + axis));
    }
    Value away =
        code.binary(
            "or",
            code.binary("and", turn, Value.i64(BLOCKS_PER_READ - 1)),
            code.binary("or", threads.register("tid.x"), threads.register("tid.y")));
    Value low = code.cast("trunc", away, ScalarType.I32);
    code.unless(code.compare("ne", low, low.like(0)), this::readFlag);
  }

  /** Once in an interval, reads the flag and then runs {@code readStatus}. */
  void poll(Runnable readStatus) {
    LlvmBuilder.Slot before = last;
    if (before == null) {
      return;
    }
    Value now = clock();
    code.unless(
        code.compare("ult", code.binary("sub", now, code.get(before)), now.like(INTERVAL)),
        () -> {
          code.set(before, now);
          readFlag();
          readStatus.run();
        });
  }

  /** Comes before a thread returns because the launch has stopped. */
  void leave() {
    if (hasLeft != null) {
      code.emit("store volatile i32 1, " + hasLeft + ", align 4");
      code.emit("call void @llvm.nvvm.membar.cta()");
    }
  }

  /** What a stopped thread has not written may be an index, which an unchecked kernel would use. */
  void afterBarrier() {
    if (hasLeft != null) {
      code.unless(isZero(hasLeft), () -> code.end("ret void"));
    }
  }

  /** A fault that came first stays. */
  private void readFlag() {
    code.unless(
        isZero(flag),
        () ->
            code.let(
                "cmpxchg "
                    + code.word(status, StatusWords.STOPPED)
                    + ", i64 0, i64 "
                    + StatusWords.INTERRUPTED
                    + " monotonic monotonic"));
  }

  private Value isZero(String pointer) {
    Value word = code.let(ScalarType.I32, 1, "load volatile i32, " + pointer + ", align 4");
    return code.compare("eq", word, word.like(0));
  }

  private Value clock() {
    return code.call(ScalarType.U32, 1, "llvm.nvvm.read.ptx.sreg.clock");
  }
}
