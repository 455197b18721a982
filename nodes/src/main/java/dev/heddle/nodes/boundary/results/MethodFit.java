package dev.heddle.nodes.boundary.results;

import dev.heddle.language.array.JavaArrays;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.builtin.Signatures;
import dev.heddle.nodes.tree.call.Annotation;
import dev.heddle.nodes.tree.call.AnnotationNode;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.ValueKinds;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds out before any call whether a function takes the arguments of a Java method. */
public final class MethodFit {
  private static final Map<Class<?>, ScalarType> SCALARS =
      Map.ofEntries(
          Map.entry(boolean.class, ScalarType.BOOL), Map.entry(Boolean.class, ScalarType.BOOL),
          Map.entry(float.class, ScalarType.F32), Map.entry(Float.class, ScalarType.F32),
          Map.entry(double.class, ScalarType.F64), Map.entry(Double.class, ScalarType.F64));

  private static final Set<Class<?>> INTEGERS =
      Set.of(
          byte.class,
          short.class,
          int.class,
          long.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class);

  private MethodFit() {}

  /** Throws the error that every call would end in. */
  public static void check(Object function, Method method) {
    int count = method.getParameterCount();
    Object callee =
        function instanceof KernelValue kernel
            ? kernel.binder()
            : Signatures.meaning(function, count, List.of());
    Parameters parameters =
        callee instanceof Closure closure ? closure.code().parameters() : Signatures.of(callee);
    if (parameters == null) {
      throw ValueKinds.cannotBe(ValueKinds.of(function), "called");
    }
    parameters.match(count, List.of());
    // An element kernel's annotations are of what one element sees.
    if (callee instanceof Closure closure
        && !(function instanceof KernelValue kernel && kernel.code().isElementKernel())) {
      for (int i = 0; i < count; i++) {
        AnnotationNode annotation = BodyNode.of(closure.code()).parameters().get(i).annotation();
        if (annotation != null && !annotation.annotation().isComplex()) {
          check(annotation.annotation(), method.getParameterTypes()[i]);
        }
      }
    }
  }

  private static void check(Annotation wanted, Class<?> given) {
    ScalarType scalar = INTEGERS.contains(given) ? ScalarType.I64 : SCALARS.get(given);
    ScalarType element =
        given.isArray() ? JavaArrays.elementTypeOf(given) : JavaResults.BUFFERS.get(given);
    boolean isKnown =
        scalar != null
            || element != null
            || given.isPrimitive()
            || given.isRecord()
            || given == String.class
            || JavaResults.VIEWS.contains(given);
    if (!isKnown) {
      return;
    }
    String kind = "a Java " + given.getSimpleName();
    ScalarType type = wanted.type();
    if (wanted.isRecord()) {
      if (!given.isRecord()) {
        throw wanted.notRecord(kind);
      }
    } else if (wanted.rank() == 0 && type != null) {
      if (scalar == null || !Conversions.isImplicit(scalar, type)) {
        throw wanted.scalarMisfit(false, kind);
      }
    } else if (element == null
        || !wanted.fitsArray(element, Math.max(1, JavaArrays.rankOf(given)))) {
      throw wanted.notArray(kind);
    }
  }
}
