package dev.heddle.nodes.value;

import com.oracle.truffle.api.source.SourceSection;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.Span;
import java.util.function.Supplier;

/**
 * What a value needs of its context when Java or another language uses it. Truffle gives such a
 * message no context, so this is the one way to find the current one; all other code is passed what
 * it needs.
 */
public interface Host {
  /** Does work that the host has asked for. */
  <T> T enter(Supplier<T> work);

  /** Calls a function, kernel or type. */
  Object call(Object callee, Object[] arguments);

  /** {@code kernel[extents]}. */
  Object withRange(KernelValue kernel, Object[] extents);

  /** Stores one of the host's values in a view. */
  void store(NdArray view, Object value);

  /** The value in a view of rank 0 whose memory a derivative may be following. */
  Object element(NdArray view);

  /** The kind of a foreign object, for an error. */
  String describe(Object foreign);

  SourceSection sectionOf(Span span);
}
