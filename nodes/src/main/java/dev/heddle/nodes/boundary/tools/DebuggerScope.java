package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import com.oracle.truffle.api.source.SourceSection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A scope. It lists the variables that have a value, and then those of its parent. */
@ExportLibrary(InteropLibrary.class)
public abstract class DebuggerScope extends VariableTreeItem {
  private final @Nullable DebuggerScope parent;
  private final @Nullable SourceSection function;

  DebuggerScope(
      Inspection inspection, @Nullable DebuggerScope parent, @Nullable SourceSection function) {
    super(inspection);
    this.parent = parent;
    this.function = function;
  }

  abstract List<String> ownNames();

  /** Null if this scope has no such variable, or it has no value yet. */
  abstract @Nullable Object get(String name);

  /** Throws a {@link HeddleError} if the variable may not take the value. */
  abstract void set(String name, Object value);

  /**
   * A tool's references are not counted, and a paused expression may hold a value that it replaces.
   */
  final @Nullable Object pinned(@Nullable Object value) {
    inspection.context().state().references().pin(value);
    return value;
  }

  private DebuggerScope owner(String name) {
    return parent == null || get(name) != null ? this : parent;
  }

  @Override
  final List<String> names() {
    return parent == null
        ? ownNames()
        : Stream.concat(ownNames().stream(), parent.names().stream()).toList();
  }

  @Override
  final Object child(String name) {
    return Objects.requireNonNull(owner(name).get(name));
  }

  /** Also true of a const, since only a write that fails can tell the user why. */
  @Override
  final boolean isWritable(String name) {
    return true;
  }

  @Override
  final void write(String name, Object value) {
    owner(name).set(name, DebuggerAssignments.adapted(value, child(name)));
  }

  @ExportMessage
  final boolean isScope() {
    return true;
  }

  @ExportMessage
  final boolean hasScopeParent() {
    return parent != null;
  }

  @ExportMessage
  final Object getScopeParent() throws UnsupportedMessageException {
    if (parent == null) {
      throw UnsupportedMessageException.create();
    }
    return parent;
  }

  @ExportMessage
  final boolean hasSourceLocation() {
    return function != null;
  }

  @ExportMessage
  final SourceSection getSourceLocation() throws UnsupportedMessageException {
    if (function == null) {
      throw UnsupportedMessageException.create();
    }
    return function;
  }
}
