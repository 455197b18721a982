package dev.heddle.nodes.boundary.host;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.source.Source;
import com.oracle.truffle.api.source.SourceSection;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.boundary.results.JavaRequest;
import dev.heddle.nodes.boundary.results.JavaResult;
import dev.heddle.nodes.boundary.results.JavaResults;
import dev.heddle.nodes.boundary.results.MethodFit;
import dev.heddle.nodes.interop.Foreign;
import dev.heddle.nodes.interop.IncomingValues;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.runtime.InterpreterLock;
import dev.heddle.nodes.tree.base.NodeContext;
import dev.heddle.nodes.tree.build.TreeFactory;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.HeddleValue;
import dev.heddle.nodes.value.Host;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.LaunchRange;
import dev.heddle.nodes.value.None;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where Java and other languages enter Heddle. On the way in and out, launches have finished and
 * Java's memory is up to date.
 */
public final class HostBoundary implements Host {
  private final NodeContext context;
  private final TreeFactory trees;
  private final Globals globals;
  private final Map<Integer, CallTarget> callers = new HashMap<>();

  /** {@code globals} are the main program's. */
  public HostBoundary(NodeContext context, TreeFactory trees, Globals globals) {
    this.context = context;
    this.trees = trees;
    this.globals = globals;
  }

  /**
   * The program in {@code source}. None of its launches outlasts it, nor any earlier one overlaps
   * it.
   */
  public CallTarget parse(Source source, Globals own) {
    return new EvaluationNode(context.language(), this, trees.program(source, own)).getCallTarget();
  }

  @Override
  @TruffleBoundary
  public <T> T enter(Supplier<T> work) {
    try {
      return locked(() -> context.state().references().forHost(() -> synchronizedWith(work)));
    } catch (HeddleError error) {
      throw new HeddleException(error, null);
    }
  }

  /** For work that touches no array. */
  <T> T locked(Supplier<T> work) {
    return lock().enter(work);
  }

  private <T> T synchronizedWith(Supplier<T> work) {
    context.foreign().synchronize();
    try {
      return context.state().capped(work);
    } finally {
      // If a launch has failed, its error came first, and replaces a later one.
      context.foreign().synchronize();
    }
  }

  @Override
  public Object call(Object callee, Object[] arguments) {
    return call(callee, arguments, null);
  }

  /** With a {@code resultType}, it gives a {@link JavaResult}. */
  Object call(Object callee, Object[] arguments, @Nullable Type resultType) {
    try {
      return enter(() -> {
        Object result =
            caller(arguments.length).call(callee, CallStack.EMPTY, incoming().of(arguments));
        context.fusion().traced().refuseIfActive(result, "a call from Java");
        return resultType == null ? result : converted(result, resultType);
      });
    } catch (HeddleException e) {
      throw located(e, callee);
    }
  }

  private Object converted(Object value, Type type) {
    Foreign foreign = context.foreign();
    return foreign
        .memory()
        .guestObject(
            new JavaResults(context.fusion(), foreign, context.state().references())
                .of(value, type));
  }

  /** Null unless {@code request} is a {@link JavaRequest}. */
  @Nullable Object serve(Object request, Object value) {
    return switch (context.foreign().memory().hostObject(request)) {
      case JavaRequest.Convert(Class<?> type) ->
          value instanceof HeddleValue
              ? enter(() -> converted(value, type))
              : context
                  .foreign()
                  .memory()
                  .guestObject(
                      new JavaResult(
                          null,
                          new ClassCastException(
                              "another context's or language's value cannot be converted to "
                                  + type.getSimpleName())));
      case JavaRequest.Bind(Method method) -> enter(() -> bind(value, method));
      case null, default -> null;
    };
  }

  private Object bind(Object function, Method method) {
    try {
      MethodFit.check(function, method);
      return new BoundFunction(this, function, method.getGenericReturnType());
    } catch (HeddleError misfit) {
      return misfit.sentence();
    }
  }

  /** The host's call has no position, so arguments that do not fit are blamed on the callee. */
  private static HeddleException located(HeddleException e, Object callee) {
    if ((callee instanceof KernelValue kernel ? kernel.body() : callee) instanceof Closure code) {
      e.error().at(code.code().span());
    }
    return e;
  }

  private CallTarget caller(int count) {
    return callers.computeIfAbsent(
        count, _ -> trees.internal("Java", globals, span -> new HostCallNode(span, count)));
  }

  InterpreterLock lock() {
    return context.state().lock();
  }

  IncomingValues incoming() {
    return context.foreign().incoming();
  }

  @Override
  public Object withRange(KernelValue kernel, Object[] extents) {
    try {
      return enter(() -> LaunchRange.over(kernel, incoming().of(extents)));
    } catch (HeddleException e) {
      throw located(e, kernel);
    }
  }

  @Override
  public void store(NdArray view, Object value) {
    enter(() -> {
      Elementwise.assign(context.fusion(), view, incoming().of(value));
      return None.VALUE;
    });
  }

  @Override
  public Object element(NdArray view) {
    return context.fusion().traced().element(view);
  }

  @Override
  public String describe(Object foreign) {
    return context.foreign().describe(foreign);
  }

  @Override
  public SourceSection sectionOf(Span span) {
    return context.sources().sectionOf(span);
  }
}
