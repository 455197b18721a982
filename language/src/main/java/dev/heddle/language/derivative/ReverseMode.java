package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.ScalarType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reverse mode for a body. The code first runs forward, and then passes weights back through its
 * statements. On the way back, each iteration of a loop runs forward again, from the variables that
 * a tape has kept, and then back. Nearly all is put on tapes, since {@link Slicer} later removes
 * what the way back does not read: a loop that only adds up needs no tape at all.
 */
final class ReverseMode {
  final EmitContext context;
  final Replay replay;
  final Dependence dependence;
  final ExternalShadows external;

  /** Whether the result is not differentiated again. */
  final boolean isLast;

  private final Map<Buffer, Tape> tapes = new LinkedHashMap<>();
  private final ForwardSweep sweep;

  ReverseMode(
      EmitContext context,
      Replay replay,
      Dependence dependence,
      ExternalShadows external,
      boolean isLast) {
    this.context = context;
    this.replay = replay;
    this.dependence = dependence;
    this.external = external;
    this.isLast = isLast;
    sweep = new ForwardSweep(this, null, null, Constant.i64(0));
  }

  /** For substitutions, before {@link #forward}. */
  ForwardSweep sweep() {
    return sweep;
  }

  void forward() {
    sweep.run(replay.body());
  }

  void reverse() {
    new ReverseSweep(this, sweep, null).run(replay.body());
  }

  /** Null for any other buffer. */
  @Nullable Tape tapeOf(@Nullable Buffer buffer) {
    return tapes.get(buffer);
  }

  Buffer tape(ScalarType type, Statement loop, @Nullable Statement logged, int width) {
    Nesting nesting = replay.nesting();
    double size =
        width
            * (logged == null
                    ? Stream.of(loop)
                    : nesting.loopsAround(logged).stream()
                        .filter(inner -> nesting.contains(loop, inner)))
                .mapToDouble(Replay::mostIterations)
                .reduce(1, (a, b) -> a * b);
    Buffer buffer =
        context.allocate(
            "tape",
            type,
            Buffer.Space.PRIVATE,
            (int) Math.min(size, Tape.LARGEST_PRIVATE),
            Access.RW);
    tapes.put(buffer, new Tape(buffer, loop, logged, width, size <= Tape.LARGEST_PRIVATE));
    return buffer;
  }
}
