package dev.heddle.nodes.library.array;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.Cursor;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.scalar.Typing;
import dev.heddle.nodes.library.complex.ComplexBuiltins;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.library.fusion.Temporaries;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code dot} and {@code @}. With a vector, that is a sum of products; two matrices are multiplied
 * in blocks.
 */
public final class Products {
  private static final String FILE = "product.hed";

  /** Two vectors of {@code f32} on a CPU, and a warp on a GPU. */
  private static final int PANEL = 32;

  /** As {@code ROWS} in the prelude. */
  private static final int ROWS = 8;

  /** As {@code SIDE} and {@code TILE} in the prelude. */
  private static final int SIDE = 16;

  private static final int TILE = 64;

  private static final Parameters OPERATOR = Parameters.parse("@", "a, b, dtype?");

  private Products() {}

  /** {@code left @ right}. */
  @TruffleBoundary
  public static Object multiply(Fusion fusion, Object left, Object right) {
    BiFunction<Object, Arguments<Object>, Object> ofReals =
        (_, both) -> dot(fusion, "@", both.get(0), both.get(1), null);
    Arguments<Object> operands = operands(left, right);
    return fusion.force(
        left instanceof ComplexValue || right instanceof ComplexValue
            ? new ComplexBuiltins<>(new ConcreteReals(fusion), Builtin.DOT, operands, ofReals)
                .call()
            : ofReals.apply(Builtin.DOT, operands));
  }

  /** Those of {@code @}, as the arguments of {@code dot}. */
  public static <T> Arguments<T> operands(T left, T right) {
    return new Arguments<>(OPERATOR, Arrays.asList(left, right, null));
  }

  @TruffleBoundary
  public static Object dot(
      Fusion fusion, String spelling, Object left, Object right, @Nullable ScalarType dtype) {
    DeferredArray a = DeferredArray.from(left);
    DeferredArray b = DeferredArray.from(right);
    if (a == null || b == null) {
      throw Typing.misfit(
          spelling, List.of(ValueKinds.of(fusion.force(left)), ValueKinds.of(fusion.force(right))));
    }
    ScalarType result = type(spelling, a.type(), a.rank(), b.type(), b.rank(), dtype);
    if (a.shape()[a.rank() - 1] != b.shape()[0]) {
      throw misaligned(spelling, a.shape(), b.shape());
    }
    Object product =
        product(
            fusion,
            result.computedIn(),
            roundsFirst(a.type(), result) ? a.as(result) : left,
            roundsFirst(b.type(), result) ? b.as(result) : right);
    return result.isHalf() ? fusion.force(ActiveScalars.convert(fusion, product, result)) : product;
  }

  /** Whether an operand is rounded to the result's type before it takes that of the sums. */
  public static boolean roundsFirst(ScalarType operand, ScalarType result) {
    return result.isHalf() && operand != result;
  }

  private static Object product(Fusion fusion, ScalarType type, Object left, Object right) {
    DeferredArray a = Objects.requireNonNull(DeferredArray.from(left));
    DeferredArray b = Objects.requireNonNull(DeferredArray.from(right));
    if (type.isFloat()
        && (fusion.traced().isActive(a.term()) || fusion.traced().isActive(b.term()))) {
      return a.rank() + b.rank() == 2
          ? Reductions.whole(
              fusion,
              Reduction.SUM,
              Elementwise.apply(fusion, Op.MUL, List.of(a.as(type), b.as(type))))
          : new ArrayValue(
              ProductStep.multiply(
                  fusion, computed(fusion, left, type), computed(fusion, right, type), false));
    }
    if (a.rank() == 2 && b.rank() == 2) {
      NdArray result = NdArray.unfilled(type, a.shape()[0], b.shape()[1]);
      multiplyInto(fusion, result, computed(fusion, left, type), computed(fusion, right, type));
      return new ArrayValue(result);
    }
    NdArray direct =
        a.rank() == 2
            ? withVector(fusion, type, left, right, false)
            : b.rank() == 2 ? withVector(fusion, type, right, left, true) : null;
    if (direct != null) {
      return new ArrayValue(direct);
    }
    // An operand that every line reads is computed once.
    DeferredArray first =
        b.rank() == 2
            ? DeferredArray.of(
                Objects.requireNonNull(computed(fusion, left).reshaped(b.shape()[0], 1)))
            : a;
    DeferredArray second = a.rank() == 2 ? DeferredArray.of(computed(fusion, right)) : b;
    DeferredArray products =
        Elementwise.apply(fusion, Op.MUL, List.of(first.as(type), second.as(type)));
    return products.rank() == 1
        ? Scalars.box(type, fusion.reduce(Reduction.SUM, products))
        : new ArrayValue(fusion.reduce(Reduction.SUM, products, a.rank() - 1));
  }

  /** Null if the product is left to a reduction, as it is when it can be fused with its matrix. */
  private static @Nullable NdArray withVector(
      Fusion fusion, ScalarType type, Object matrix, Object vector, boolean isTransposed) {
    if (!(matrix instanceof ArrayValue given)
        || !type.isFloat()
        || given.data().type().computedIn() != type) {
      return null;
    }
    NdArray a = isTransposed ? given.data().transposed() : given.data();
    NdArray b = computed(fusion, vector, type);
    PreludeKernels library = fusion.kernels();
    if (library.prefersGpu(List.of(a, b)) || !library.compiles(a.size(), 1, List.of(a, b))) {
      return null;
    }
    NdArray result = NdArray.unfilled(type, a.length(0));
    return library.launches().multiply(result, a, b, true) == Launches.Product.DONE ? result : null;
  }

  private static NdArray computed(Fusion fusion, Object array) {
    return ((ArrayValue) fusion.force(array)).data();
  }

  private static NdArray computed(Fusion fusion, Object array, ScalarType type) {
    DeferredArray elements = Objects.requireNonNull(DeferredArray.from(array));
    return computed(fusion, elements.type() == type ? array : elements.as(type));
  }

  /** All three have one type, and the result is contiguous. */
  static void multiplyInto(Fusion fusion, NdArray result, NdArray a, NdArray b) {
    ScalarType type = result.type();
    if (result.rank() == 1) {
      Elementwise.assign(
          fusion, result, product(fusion, type, new ArrayValue(a), new ArrayValue(b)));
      return;
    }
    long elements =
        Math.min(result.size(), b.length(0)) == 0
            ? 0
            : Math.max(result.size(), Math.max(a.size(), b.size()));
    int steps =
        elements == 0
            ? 1
            : (int) Math.ceil((double) result.size() * (double) b.length(0) / (double) elements);
    PreludeKernels library = fusion.kernels();
    boolean waits = library.compiles(elements, steps, List.of(a, b));
    if (!((waits || library.isHot(elements, steps)) && compiled(fusion, result, a, b, waits))) {
      Cursor places = new Cursor(result);
      Fusion.fill(
          result,
          () -> {
            long place = places.next() - result.offset();
            return element(
                fusion, type, a.select(0, place / b.length(1)), b.select(1, place % b.length(1)));
          });
    }
  }

  /** False if it does not wait, and the code is not there yet. */
  private static boolean compiled(
      Fusion fusion, NdArray result, NdArray a, NdArray b, boolean waits) {
    PreludeKernels library = fusion.kernels();
    // A thin product would leave most of a tile empty.
    if (waits && library.prefersGpu(List.of(a, b)) && Math.min(a.length(0), b.length(1)) >= SIDE) {
      return multiplyTiles(library, result, a, b.transposed());
    }
    return switch (library.prefersGpu(List.of(a, b))
        ? Launches.Product.FOR_A_KERNEL
        : library.launches().multiply(result, a, b, waits)) {
      case DONE -> true;
      case NOT_YET -> false;
      case FOR_A_KERNEL ->
          launch(
              fusion,
              result,
              a,
              b,
              name ->
                  waits
                      ? library.compiled("product", FILE, name)
                      : library.attempt("product", FILE, name));
    };
  }

  private static boolean multiplyTiles(
      PreludeKernels library, NdArray result, NdArray a, NdArray bt) {
    long[] extents = {
      SIDE * Math.ceilDiv(a.length(0), TILE), SIDE * Math.ceilDiv(bt.length(0), TILE)
    };
    return library
        .compiled("product", FILE, "multiply_tiles")
        .run(
            extents,
            result,
            a,
            bt,
            (long) SumOrder.PRODUCT_DEPTH,
            hasDenseRows(a),
            hasDenseRows(bt));
  }

  private static boolean hasDenseRows(NdArray matrix) {
    return Math.abs(matrix.stride(1)) <= Math.abs(matrix.stride(0));
  }

  private static boolean launch(
      Fusion fusion,
      NdArray result,
      NdArray a,
      NdArray b,
      Function<String, PreludeKernels.Step> steps) {
    long width = Math.min(PANEL, b.length(1));
    long panels = Math.ceilDiv(b.length(1), width);
    try (Temporaries temporaries = fusion.temporaries()) {
      NdArray packed = temporaries.zeros(result.type(), panels, b.length(0), width);
      return steps.apply("pack").run(packed.shape(), packed, b)
          && steps
              .apply("multiply")
              .run(
                  new long[] {panels, Math.ceilDiv(a.length(0), ROWS), width},
                  result,
                  a,
                  packed,
                  (long) SumOrder.PRODUCT_DEPTH);
    }
  }

  private static long element(Fusion fusion, ScalarType type, NdArray row, NdArray column) {
    LongSupplier x = fusion.values(new Term.Elements(row).as(type));
    LongSupplier y = fusion.values(new Term.Elements(column).as(type));
    Operation add = Operation.of(Op.ADD, type);
    Operation multiply = Operation.of(type.isFloat() ? Op.FMA : Op.MUL, type);
    long total = 0;
    for (long first = 0; first < row.size(); first += SumOrder.PRODUCT_DEPTH) {
      PreludeKernels.poll(first + SumOrder.PRODUCT_DEPTH);
      long run = 0;
      for (long k = Math.min(SumOrder.PRODUCT_DEPTH, row.size() - first); k > 0; k--) {
        long next = multiply.apply(x.getAsLong(), y.getAsLong(), run);
        run = type.isFloat() ? next : add.apply(run, next, 0);
      }
      total = add.apply(total, run, 0);
    }
    return total;
  }

  public static ScalarType type(
      String spelling,
      ScalarType a,
      int rankA,
      ScalarType b,
      int rankB,
      @Nullable ScalarType dtype) {
    if (rankA > 2 || rankB > 2) {
      throw HeddleError.type(
              "`"
                  + spelling
                  + "` takes vectors and matrices, not an array of rank "
                  + Math.max(rankA, rankB))
          .withHint("`@` and `matmul` take stacks of matrices");
    }
    if (a == ScalarType.BOOL || b == ScalarType.BOOL) {
      throw Typing.misfit(spelling, List.of(ValueKinds.array(a), ValueKinds.array(b)));
    }
    return dtype != null ? dtype : Typing.common(List.of(a, b));
  }

  public static HeddleError misaligned(String spelling, long[] a, long[] b) {
    return HeddleError.value(
        "`"
            + spelling
            + "` cannot multiply the shapes "
            + Wording.tuple(a)
            + " and "
            + Wording.tuple(b));
  }
}
