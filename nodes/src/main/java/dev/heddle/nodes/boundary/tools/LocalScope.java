package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.frame.Frame;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.Misuse;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The named slots of one frame: indices, parameters, named lengths, locals and captured copies. */
final class LocalScope extends DebuggerScope {
  private final HeddleRootNode root;
  private final @Nullable Frame frame;

  LocalScope(
      Inspection inspection,
      HeddleRootNode root,
      @Nullable Frame frame,
      @Nullable DebuggerScope parent) {
    super(inspection, parent, root.getSourceSection());
    this.root = root;
    this.frame = frame;
  }

  boolean declares(String name) {
    return !name.isEmpty() && root.locals().contains(name);
  }

  @Override
  List<String> ownNames() {
    return root.locals().stream().filter(name -> get(name) != null).toList();
  }

  @Override
  @Nullable Object get(String name) {
    return pinned(
        frame == null || !declares(name) ? null : frame.getValue(root.locals().indexOf(name)));
  }

  @Override
  void set(String name, Object value) {
    Span declaration = root.constants().get(name);
    if (declaration != null) {
      throw Misuse.reassigned(name, declaration);
    }
    DebuggerAssignments.check(inspection.context().state(), name, get(name), value);
    Objects.requireNonNull(frame).setObject(root.locals().indexOf(name), pinned(value));
  }

  @Override
  String summary() {
    return root.getName();
  }
}
