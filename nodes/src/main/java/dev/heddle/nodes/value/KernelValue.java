package dev.heddle.nodes.value;

import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.UnknownIdentifierException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import com.oracle.truffle.api.utilities.TriState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kernel, with a range once {@code [ ]} has given it one.
 *
 * @param binder takes a launch's arguments, checks them, and gives the body's
 * @param body one work-item, as a function of its indices, the parameters and the named lengths
 * @param group from {@code @group} or {@code group=}; empty without either
 */
@ExportLibrary(InteropLibrary.class)
public record KernelValue(
    KernelCode code, Closure binder, Closure body, List<Integer> group, @Nullable LaunchRange range)
    implements HeddleValue {
  /** The method by which the host gives a range. */
  private static final String OVER = "over";

  /** Whether the prelude defines it. Reports then name the user's call, and not the kernel. */
  public boolean isLibrary() {
    return body.code().span().source().isInternal();
  }

  @ExportMessage
  boolean isExecutable() {
    return true;
  }

  @ExportMessage
  Object execute(Object[] arguments) {
    return CurrentHost.call(this, arguments);
  }

  @ExportMessage
  boolean hasMembers() {
    return true;
  }

  @ExportMessage
  Object getMembers(boolean includeInternal) {
    return new TupleValue(OVER);
  }

  @ExportMessage(name = "isMemberReadable")
  @ExportMessage(name = "isMemberInvocable")
  boolean isMethod(String member) {
    return OVER.equals(member);
  }

  @ExportMessage
  Object readMember(String member) throws UnknownIdentifierException {
    if (!isMethod(member)) {
      throw UnknownIdentifierException.create(member);
    }
    return new BoundMethod(this, member);
  }

  @ExportMessage
  Object invokeMember(String member, Object[] extents) throws UnknownIdentifierException {
    if (!isMethod(member)) {
      throw UnknownIdentifierException.create(member);
    }
    return CurrentHost.withRange(this, extents);
  }

  @ExportMessage
  TriState isIdenticalOrUndefined(Object other) {
    return Identity.compare(this, other);
  }

  @ExportMessage
  int identityHashCode() {
    return Identity.hash(this);
  }

  @ExportMessage
  boolean hasMetaObject() {
    return true;
  }

  @ExportMessage
  Object getMetaObject() {
    return MetaType.known(this);
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return CurrentHost.display(this);
  }
}
