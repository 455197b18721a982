package dev.heddle.nodes.value;

import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.utilities.TriState;
import dev.heddle.language.array.Storage;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A function, with its copies of the enclosing function's locals; null where one had no value. */
@ExportLibrary(InteropLibrary.class)
public final class Closure implements HeddleValue {
  private final FunctionCode code;
  private final @Nullable Object[] captured;
  private final Storage[] storages;

  /**
   * Native code takes a closure apart, and puts an equal one together again by this number. It is 0
   * until then.
   */
  private long serial;

  public Closure(FunctionCode code, @Nullable Object[] captured) {
    this.code = code;
    this.captured = captured;
    storages = HeldStorages.ofParts(captured);
  }

  Storage[] storages() {
    return storages;
  }

  public FunctionCode code() {
    return code;
  }

  public @Nullable Object[] captured() {
    return captured;
  }

  /** Gives it the next of {@code serials}, if it has no number yet. */
  public long serial(LongSupplier serials) {
    if (serial == 0) {
      serial = serials.getAsLong();
    }
    return serial;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Closure closure
            && serial != 0
            && serial == closure.serial
            && code == closure.code);
  }

  @Override
  public int hashCode() {
    return code.hashCode();
  }

  /** Calls it from Java with every parameter given. */
  public Object call(Object... arguments) {
    return code.target().call(frame(arguments));
  }

  /** The same, on top of these calls. */
  public Object callOn(CallStack stack, Object... arguments) {
    Object[] frame = frame(arguments);
    frame[FunctionCode.CALL_STACK] = stack;
    return code.target().call(frame);
  }

  /** The same, with the position that tools show for the caller. */
  public Object callFrom(Node site, Object[] arguments) {
    return code.target().call(site, frame(arguments));
  }

  private Object[] frame(Object[] arguments) {
    Object[] frame = new Object[FunctionCode.FIRST_PARAMETER + arguments.length];
    frame[FunctionCode.CALLEE] = this;
    frame[FunctionCode.CALL_STACK] = CallStack.EMPTY;
    System.arraycopy(arguments, 0, frame, FunctionCode.FIRST_PARAMETER, arguments.length);
    return frame;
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
