package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.library.fusion.Temporaries;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * {@code cumsum}, {@code scan} and {@code reduce}: chunks of each line in parallel, and their
 * totals in order.
 */
public final class Scans {
  private static final String FILE = "functions.hed";

  private final Fusion fusion;
  private final Function<String, PreludeKernels.Step> steps;
  private final Object f;
  private final ScalarType type;

  private Scans(
      Fusion fusion, Function<String, PreludeKernels.Step> steps, Object f, ScalarType type) {
    this.fusion = fusion;
    this.steps = steps;
    this.f = f;
    this.type = type;
  }

  public static Object cumsum(Fusion fusion, Arguments<Object> arguments) {
    NdArray source = ArrayArguments.array(arguments, 0);
    ArrayValue sums =
        new ArrayValue(
            arguments.has(1)
                ? cumsum(
                    fusion,
                    source,
                    Shapes.axis(Scalars.integer(arguments.get(1), "an axis"), source.rank()))
                : cumsum(fusion, source));
    return source.type().isHalf() ? fusion.force(Operators.convert(sums, source.type())) : sums;
  }

  /** Of the flattened array. */
  static NdArray cumsum(Fusion fusion, NdArray source) {
    return adding(fusion, source).flat(source);
  }

  private static NdArray cumsum(Fusion fusion, NdArray source, int axis) {
    long[] shape = source.shape();
    long[] lines = {
      Shapes.size(Arrays.copyOf(shape, axis)),
      shape[axis],
      Shapes.size(Arrays.copyOfRange(shape, axis + 1, shape.length))
    };
    return Objects.requireNonNull(adding(fusion, source).scan(source, lines).reshaped(shape));
  }

  private static Scans adding(Fusion fusion, NdArray source) {

    boolean compiles =
        fusion.kernels().compiles(source.size(), PreludeKernels.INTERPRETED, List.of(source));
    return new Scans(
        fusion,
        name -> fusion.kernels().step(compiles, source.size(), "cumsum", FILE, name),
        fusion.prelude().function(FILE, "add"),
        Reduction.SUM.working(source.type()));
  }

  public static Object scan(Arguments<Object> arguments, HigherOrderCall caller) {
    Object f = arguments.get(0);
    NdArray source = ArrayArguments.array(arguments, 1);
    return new ArrayValue(combining(caller, f, Scalars.box(source.type(), 0), source).flat(source));
  }

  public static Object reduce(Arguments<Object> arguments, HigherOrderCall caller) {
    Object f = arguments.get(0);
    Object init = arguments.get(1);

    NdArray source = ArrayArguments.array(arguments, 2);

    Scans scans = combining(caller, f, init, source);
    if (source.size() == 0) {
      return init;
    }
    try (Temporaries temporaries = caller.fusion().temporaries()) {
      NdArray totals =
          scans.totals(
              temporaries.reshaped(source, 1, 1, source.size()),
              init,
              scans.chunk(source.size()),
              temporaries);
      NdArray total =
          totals.size() == 1 ? totals : scans.totals(totals, null, totals.size(), temporaries);
      return caller.fusion().traced().element(total);
    }
  }

  private static Scans combining(HigherOrderCall caller, Object f, Object first, NdArray source) {
    HigherOrderCall.Plan plan =
        caller.plan(
            source.size(), List.of(source), "combined", f, first, Scalars.box(source.type(), 0));
    return new Scans(caller.fusion(), plan::step, f, plan.type());
  }

  private NdArray flat(NdArray source) {
    return Objects.requireNonNull(
        scan(source, new long[] {1, source.size(), 1}).reshaped(source.size()));
  }

  /** Along the middle axis of the source in the shape {@code lines}. */
  private NdArray scan(NdArray source, long[] lines) {
    NdArray result = NdArray.unfilled(type, lines);
    long chunk = chunk(lines[1]);
    try (Temporaries temporaries = fusion.temporaries()) {
      NdArray x = temporaries.reshaped(source, lines).withAxisLast(1);
      NdArray before = null;
      if (lines[1] > chunk) {
        NdArray totals = totals(x, null, chunk, temporaries);
        before = temporaries.unfilled(type, totals.shape());
        running(before, totals, null, totals.length(2));
      }
      running(result.withAxisLast(1), x, before, chunk);
    }
    return result;
  }

  private NdArray totals(NdArray x, @Nullable Object init, long chunk, Temporaries temporaries) {
    NdArray totals = temporaries.unfilled(type, chunks(x, chunk));
    steps.apply("totals").run(totals.shape(), totals, x, f, init, chunk);
    return totals;
  }

  private void running(NdArray out, NdArray x, @Nullable NdArray before, long chunk) {
    steps.apply("running").run(chunks(x, chunk), out, x, f, before, chunk);
  }

  private static long[] chunks(NdArray x, long chunk) {
    return new long[] {x.length(0), x.length(1), Math.ceilDiv(x.length(2), chunk)};
  }

  private long chunk(long length) {
    return (Long) fusion.prelude().function(FILE, "chunk_for").call(length);
  }
}
