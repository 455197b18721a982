package dev.heddle;

import dev.heddle.language.array.JavaArrays;
import dev.heddle.language.array.Shapes;
import dev.heddle.nodes.boundary.results.JavaRequest;
import dev.heddle.nodes.boundary.results.JavaResult;
import dev.heddle.nodes.boundary.results.JavaResults;
import dev.heddle.nodes.runtime.Sources;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.Value;

/**
 * The host access of {@link Heddle#contextBuilder}, with its conversions for {@link
 * Value#as(Class)}.
 */
final class ResultMappings {

  /** Contexts that share an engine must have the same object. */
  private static final Map<Set<Class<?>>, HostAccess> KNOWN = new ConcurrentHashMap<>();

  private ResultMappings() {}

  /**
   * The polyglot API converts only to classes that it knows beforehand, so each record must be
   * found or named.
   */
  static HostAccess access(Class<?> nest, List<Class<?>> named) {
    for (Class<?> type : named) {
      if (!type.isRecord()) {
        throw new IllegalArgumentException(type.getName() + " is not a record");
      }
    }
    return KNOWN.computeIfAbsent(
        Stream.concat(Stream.of(nest.getNestMembers()).filter(Class::isRecord), named.stream())
            .collect(Collectors.toUnmodifiableSet()),
        ResultMappings::build);
  }

  private static HostAccess build(Set<Class<?>> records) {
    HostAccess.Builder access =
        HostAccess.newBuilder()
            .allowArrayAccess(true)
            .allowBufferAccess(true)
            .allowListAccess(true)
            .allowAllImplementations(true)
            .allowAccessInheritance(true)
            .allowAccess(recordText());
    for (Class<?> primitive : JavaArrays.TYPES.keySet()) {
      Stream.<Class<?>>iterate(primitive.arrayType(), Class::arrayType)
          .limit(Shapes.MAX_RANK)
          .forEach(type -> map(access, type));
    }
    JavaResults.VIEWS.forEach(type -> map(access, type));
    for (Class<?> type : records) {
      map(access, type);
      map(access, type.arrayType());
    }
    return access.build();
  }

  /** Heddle reads a record that it is given only if it may see the components in that way. */
  private static Method recordText() {
    try {
      return Record.class.getMethod("toString");
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("every record has it", e);
    }
  }

  private static <T> void map(HostAccess.Builder access, Class<T> type) {
    JavaRequest request = new JavaRequest.Convert(type);
    access.targetTypeMapping(
        Value.class,
        type,
        value ->
            !value.isHostObject()
                && !value.isProxyObject()
                && !value.isNull()
                && (value.hasArrayElements() || value.hasMembers()),
        value ->
            type.cast(
                value
                    .getContext()
                    .getBindings(Sources.LANGUAGE_ID)
                    .invokeMember(JavaRequest.MEMBER, request, value)
                    .<JavaResult>asHostObject()
                    .get()));
  }
}
