package dev.heddle.nodes.boundary.tools;

import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.runtime.Globals;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The globals that one file has defined, without the builtins. */
final class GlobalScope extends DebuggerScope {
  private final Globals globals;
  private final String title;

  GlobalScope(Inspection inspection, Globals globals, String title) {
    super(inspection, null, null);
    this.globals = globals;
    this.title = title;
  }

  @Override
  List<String> ownNames() {
    return globals.defined().stream().map(Global::name).toList();
  }

  @Override
  @Nullable Object get(String name) {
    Global global = globals.cell(name);
    return global.isDefined() ? pinned(global.get()) : null;
  }

  @Override
  void set(String name, Object value) {
    Global global = globals.cell(name);
    if (global.get() != null && !global.isConst()) {
      DebuggerAssignments.check(inspection.context().state(), name, global.get(), value);
    }
    pinned(global.get());
    global.set(value);
  }

  @Override
  String summary() {
    return title;
  }
}
