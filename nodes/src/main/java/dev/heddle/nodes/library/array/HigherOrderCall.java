package dev.heddle.nodes.library.array;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.PreludeKernels;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.KernelValue;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A call such as {@code map(f, a)}, which launches the prelude's kernels with a function of the
 * user's. They are checked, debugged and counted like the user's own, and have the call's position.
 */
public final class HigherOrderCall {
  private static final String FILE = "functions.hed";

  private final Fusion fusion;
  private final PreludeKernels kernels;
  private final String title;
  private final LibraryCallSite site;
  private final CallStack stack;

  /** The type that the function gives, and how its kernels are to run. */
  public final class Plan {
    private final ScalarType type;
    private final boolean isComplex;
    private final boolean interpreted;
    private final boolean isHot;

    private Plan(ScalarType type, boolean isComplex, boolean interpreted, boolean isHot) {
      this.isComplex = isComplex;
      this.isHot = isHot;
      this.type = type;
      this.interpreted = interpreted;
    }

    /** For a builtin whose results must be real. */
    public ScalarType type() {
      if (isComplex) {
        throw HeddleError.type(
                "`" + title + "` cannot take a function that gives " + ComplexType.of(type))
            .withHint("`sum`, `prod` and `cumsum` take complex arrays");
      }
      return type;
    }

    /** A new array for the function's results. */
    public Object unfilled(long[] shape) {
      return isComplex
          ? ComplexValue.over(NdArray.unfilled(type, 2, Shapes.checkedSize(shape)), shape)
          : new ArrayValue(NdArray.unfilled(type, shape));
    }

    public PreludeKernels.Step step(String name) {
      return (extents, arguments) -> {
        KernelValue kernel = PreludeKernels.over(kernel(name), extents);
        Object[] values = PreludeKernels.values(arguments);
        if (!isHot || !kernels.launches().launchIfCompiled(kernel, site, values, stack)) {
          kernels.launches().launch(kernel, site, values, stack, interpreted);
        }
        return true;
      };
    }
  }

  public HigherOrderCall(Fusion fusion, String title, LibraryCallSite site, CallStack stack) {
    this.fusion = fusion;
    kernels = fusion.kernels();
    this.title = title;
    this.site = site;
    this.stack = stack;
  }

  /**
   * Evaluates a kernel that calls the function as work on so many elements of these arrays would.
   */
  public Plan plan(
      long elements, List<NdArray> arrays, String name, @Nullable Object... arguments) {
    Launches.Evaluation found =
        kernels.launches().evaluate(kernel(name), site, PreludeKernels.values(arguments));

    boolean interpreted =
        !found.needsBackend() && !kernels.compiles(elements, PreludeKernels.INTERPRETED, arrays);
    // A function that always fails gives no type, and the launch will report why.
    return new Plan(
        Objects.requireNonNullElse(found.resultType(), ScalarType.F64),
        found.isComplex(),
        interpreted,
        interpreted
            && kernels.state().trace() == null
            && kernels.isHot(elements, PreludeKernels.INTERPRETED));
  }

  Fusion fusion() {
    return fusion;
  }

  private KernelValue kernel(String name) {
    return site.libraryKernels()
        .computeIfAbsent(title + " " + name, _ -> kernels.titled(title, FILE, name, site.span()));
  }
}
