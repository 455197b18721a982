package dev.heddle.nodes.interop;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.array.Loans;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.HeddleContext;
import dev.heddle.nodes.call.Trail;
import dev.heddle.nodes.launch.LaunchRange;
import dev.heddle.nodes.runtime.HeddleException;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.KernelValue;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The passing of control between Heddle and its host. At each crossing, launches have finished and
 * Java's memory is up to date.
 */
public final class Boundary {
  private final HeddleContext context;
  private final Loans loans = new Loans();
  private final Map<Integer, CallTarget> callers = new HashMap<>();

  public Boundary(HeddleContext context) {
    this.context = context;
  }

  public Loans loans() {
    return loans;
  }

  /** Waits for the launches and gives Java its memory back, even if one has failed. */
  @TruffleBoundary
  public void cross() {
    if (context.workItem() != null) {
      // A debugger has paused a launch, which will go on with its memory.
      return;
    }
    try {
      context.launcher().finish();
    } finally {
      loans.settle();
    }
  }

  /** Does work that the host has asked for. */
  @TruffleBoundary
  public static <T> T enter(Supplier<T> work) {
    HeddleContext context = HeddleContext.get(null);
    try {
      context.boundary().cross();
      try {
        return context.capped(work);
      } finally {
        // If a launch has failed, its error came first, and replaces a later one.
        context.boundary().cross();
      }
    } catch (HeddleError error) {
      throw new HeddleException(error, null);
    }
  }

  /** Calls a function, kernel or type for the host. */
  @TruffleBoundary
  public static Object execute(Object callee, Object[] arguments) {
    try {
      return enter(() ->
          HeddleContext.get(null)
              .boundary()
              .caller(arguments.length)
              .call(callee, Trail.EMPTY, Arrivals.of(arguments)));
    } catch (HeddleException e) {
      throw located(e, callee);
    }
  }

  /** The host's call has no position, so arguments that do not fit are blamed on the callee. */
  private static HeddleException located(HeddleException e, Object callee) {
    if ((callee instanceof KernelValue kernel ? kernel.body() : callee) instanceof Closure code) {
      e.error().at(code.code().body().span());
    }
    return e;
  }

  private CallTarget caller(int count) {
    return callers.computeIfAbsent(
        count, _ -> context.language().internal("Java", span -> new HostCallNode(span, count)));
  }

  /** {@code kernel[extents]}, for the host. */
  @TruffleBoundary
  public static Object over(KernelValue kernel, Object[] extents) {
    try {
      return enter(() -> LaunchRange.over(kernel, Arrivals.of(extents)));
    } catch (HeddleException e) {
      throw located(e, kernel);
    }
  }

  /** A value's text, for the host. */
  @TruffleBoundary
  public static String display(Object value) {
    return enter(() -> Display.text(value));
  }
}
