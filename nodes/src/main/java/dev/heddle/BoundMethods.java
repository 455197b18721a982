package dev.heddle;

import dev.heddle.language.diagnostic.Wording;
import dev.heddle.nodes.boundary.results.JavaRequest;
import dev.heddle.nodes.boundary.results.JavaResult;
import dev.heddle.nodes.runtime.Sources;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Value;
import org.jspecify.annotations.Nullable;

/** Passes the calls of an interface to a context's functions. */
final class BoundMethods implements InvocationHandler {
  private static final Object[] NO_ARGUMENTS = {};

  private final Class<?> type;
  private final Map<Method, Value> functions = new HashMap<>();

  /** The polyglot API closes a context that has become unreachable. */
  private final Context context;

  BoundMethods(Class<?> type, Context context) {
    this.type = type;
    this.context = context;
    for (Method method : type.getMethods()) {
      if (Modifier.isAbstract(method.getModifiers()) && !isOfObject(method)) {
        functions.put(method, function(method));
      }
    }
  }

  private static boolean isOfObject(Method method) {
    return Stream.of(Object.class.getMethods())
        .anyMatch(own ->
            own.getName().equals(method.getName())
                && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
  }

  private Value function(Method method) {
    Value globals = context.getBindings(Sources.LANGUAGE_ID);
    String name = method.getName();
    if (!globals.hasMember(name)) {
      String hint = Wording.didYouMean(name, List.copyOf(globals.getMemberKeys()));
      throw refusal(
          method, "the context has no function `" + name + "`" + (hint == null ? "" : "; " + hint));
    }
    Value bound =
        globals.invokeMember(
            JavaRequest.MEMBER, new JavaRequest.Bind(method), globals.getMember(name));
    if (bound.isString()) {
      throw refusal(method, bound.asString());
    }
    return bound;
  }

  private IllegalArgumentException refusal(Method method, String reason) {
    String parameters =
        Stream.of(method.getParameterTypes())
            .map(Class::getSimpleName)
            .collect(Collectors.joining(", "));
    return new IllegalArgumentException(
        "cannot bind "
            + type.getSimpleName()
            + "."
            + method.getName()
            + "("
            + parameters
            + "): "
            + reason);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // It implements Object.equals.
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws Throwable {
    Object[] arguments = given == null ? NO_ARGUMENTS : given;
    Value function = functions.get(method);
    if (function != null) {
      return function.execute(arguments).<JavaResult>asHostObject().get();
    } else if (method.isDefault()) {
      // InvocationHandler.invokeDefault refuses an interface that is not public.
      Class<?> owner = method.getDeclaringClass();
      BoundMethods.class.getModule().addReads(owner.getModule());
      return Modifier.isPublic(owner.getModifiers())
          ? InvocationHandler.invokeDefault(proxy, method, arguments)
          : MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
              .unreflectSpecial(method, owner)
              .asFixedArity()
              .bindTo(proxy)
              .invokeWithArguments(arguments);
    }
    return switch (method.getName()) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> hashCode();
      default -> type.getName() + " in Heddle";
    };
  }
}
