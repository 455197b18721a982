package dev.heddle.nodes.fusion;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.call.CallNode;
import dev.heddle.nodes.call.Trail;
import dev.heddle.nodes.partial.Residual;
import dev.heddle.nodes.runtime.HeddleException;
import dev.heddle.nodes.value.KernelValue;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A call such as {@code map(f, a)}, which launches the prelude's kernels with a function of the
 * user's. They are checked, debugged and counted like the user's own, and have the call's position.
 */
public final class Caller {
  public static final String FILE = "functions.hed";

  private final HeddleContext context = HeddleContext.get(null);
  private final String title;
  private final CallNode site;
  private final Trail trail;

  /** The type that the function gives, and how its kernels are to run. */
  public final class Plan {
    private final ScalarType type;
    private final boolean interpreted;
    private final boolean isHot;

    private Plan(ScalarType type, boolean interpreted, boolean isHot) {
      this.isHot = isHot;
      this.type = type;
      this.interpreted = interpreted;
    }

    public ScalarType type() {
      return type;
    }

    public Library.Step step(String name) {
      return (extents, arguments) -> {
        KernelValue kernel = Library.over(kernel(name), extents);
        Object[] values = Library.values(arguments);
        try {
          if (!isHot || !context.launcher().launchIfCompiled(kernel, site, values, trail)) {
            context.launcher().launchBound(kernel, site, values, trail, interpreted);
          }
          return true;
        } catch (HeddleException e) {
          throw left(e);
        }
      };
    }
  }

  public Caller(String title, CallNode site, Trail trail) {
    this.title = title;
    this.site = site;
    this.trail = trail;
  }

  /**
   * Evaluates a kernel that calls the function as work on so many elements of these arrays would.
   */
  public Plan plan(
      long elements, List<NdArray> arrays, String name, @Nullable Object... arguments) {
    Residual residual = context.launcher().evaluate(kernel(name), site, Library.values(arguments));
    // A loop of the user's may run for any time, and gdb can stop only in compiled code.
    boolean needsBackend = residual.kernel().debugging().showsLocals() || residual.hasUserLoop();
    boolean interpreted =
        !needsBackend && !context.library().compiles(elements, Library.INTERPRETED, arrays);
    // A function that always fails gives no type, and the launch will report why.
    return new Plan(
        Objects.requireNonNullElse(residual.resultType(), ScalarType.F64),
        interpreted,
        interpreted && context.library().isHot(elements, Library.INTERPRETED));
  }

  public boolean isInWorkItem() {
    return context.workItem() != null;
  }

  /** Runs the function that the partial evaluator inlines for this call. */
  public Object inWorkItem(Object... arguments) {
    try {
      return context.prelude().function(FILE, "private_" + title).callFrom(site, arguments);
    } catch (HeddleException e) {
      throw left(e);
    }
  }

  private HeddleException left(HeddleException e) {
    e.error().leaving(title, site.span());
    return e;
  }

  private KernelValue kernel(String name) {
    return site.libraryKernels()
        .computeIfAbsent(
            title + " " + name, _ -> context.library().titled(title, FILE, name, site.span()));
  }
}
