package dev.heddle;

import dev.heddle.nodes.Prerequisites;
import dev.heddle.nodes.runtime.Sources;
import java.lang.reflect.Proxy;
import java.util.List;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;

/**
 * Makes contexts that suit a server, and binds their functions to interfaces.
 *
 * {@snippet :
 * interface Ranker { Hits top(float[] query, int k); }
 * record Hits(long[] rows, float[] scores) {}
 *
 * Context context = Heddle.contextBuilder().build();
 * context.eval(Source.newBuilder("heddle", Ranker.class.getResource("rank.hed")).build());
 * Ranker ranker = Heddle.bind(Ranker.class, context);    // one object for every thread
 * }
 */
public final class Heddle {

  private static final String WARNS_OF_NO_JIT = "polyglot.engine.WarnInterpreterOnly";

  private Heddle() {}

  /**
   * A builder for a context that may run native code and use the memory that it is given, and may
   * call no Java code. {@link Value#as(Class)} then copies arrays in bulk, and gives buffers,
   * segments and records.
   *
   * <p>Truffle warns where Graal's JIT is missing, which Heddle does not need. So this sets the
   * system property {@code polyglot.engine.WarnInterpreterOnly} to {@code false}, unless it is set.
   *
   * @param records record classes for {@link Value#as(Class)}, besides those nested in the caller's
   *     top-level class. Bound methods need none named
   * @return a builder that takes further options
   */
  public static Context.Builder contextBuilder(Class<?>... records) {
    Prerequisites.requireJdk();
    Prerequisites.requireMatchingJars();
    Class<?> caller =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    // As an option of the builder, it would rule out a shared engine.
    System.getProperties().putIfAbsent(WARNS_OF_NO_JIT, "false");
    return Context.newBuilder(Sources.LANGUAGE_ID)
        .allowNativeAccess(true)
        .allowHostAccess(ResultMappings.access(caller.getNestHost(), List.of(records)));
  }

  /**
   * Implements each abstract method by the global function or kernel of its name, as that is now. A
   * result is converted to the method's return type, or else the call throws {@link
   * ClassCastException}.
   *
   * @param <T> the interface
   * @param type its class
   * @param context where the functions have been defined
   * @return an object that any number of threads may use at once
   * @throws IllegalArgumentException if a function is missing, or its parameters do not fit the
   *     method's
   */
  public static <T> T bind(Class<T> type, Context context) {
    if (!type.isInterface()) {
      throw new IllegalArgumentException(type.getName() + " is not an interface");
    }
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, new BoundMethods(type, context)));
  }
}
