package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.Global;
import dev.heddle.nodes.tree.variable.ReadGlobalNode;
import dev.heddle.nodes.tree.variable.WriteGlobalNode;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.Scalars;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The globals that a unit uses. Each has a home among the unit's words, which owns its value, and
 * from which Java reads it when it must.
 */
final class UnitGlobals {
  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final Map<Global, UnitResidual.Home> homes = new LinkedHashMap<>();

  // In the first routine, the globals that it assigns are also variables of its outermost frame.
  private final Map<Global, Integer> slots = new HashMap<>();
  private @Nullable Activation outermost;

  /** What the current routine has loaded at its start. */
  private final Map<Global, PartialValue> loaded = new HashMap<>();

  private List<Statement> start = new ArrayList<>();

  UnitGlobals(UnitEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  List<UnitResidual.Home> homes() {
    return List.copyOf(homes.values());
  }

  void startRoutine() {
    outermost = null;
    loaded.clear();
    start = pe.flow().placeholder();
  }

  void enter(Activation frame, int firstSlot, List<Global> assigned) {
    for (Global global : assigned) {
      slots.put(global, firstSlot + slots.size());
    }
    if (!isShared()) {
      outermost = frame;
      assigned.forEach(global -> frame.set(slotOf(global), load(global)));
    }
  }

  private int slotOf(Global global) {
    return Objects.requireNonNull(slots.get(global));
  }

  /** Whether other code may assign globals while the unit runs. */
  private boolean isShared() {
    return pe.facts().has(UnitResidual.Trait.CALLS_OUT);
  }

  private UnitResidual.Home home(Global global) {
    UnitResidual.Home home = homes.get(global);
    if (home == null) {
      Object value = global.get();
      boolean isAssigned = slots.containsKey(global) && !global.isConst();
      Representation layout =
          global.isConst() && value != null && Scalars.typeOf(value) != null
              ? new Representation.Fixed(value)
              : pe.region().layoutOf(global, value, pe::reaches);
      if (isShared() && !global.isConst() && (global.isDefined() || value == null)) {
        layout = layout.join(new Representation.Boxed(Representation.Content.ANYTHING));
      }
      layout = layout.join(pe.facts().layoutOf(global));
      home =
          new UnitResidual.Home(
              global, layout, pe.allocateWords(1 + layout.types().size()) + 1, isAssigned);
      homes.put(global, home);
    }
    return home;
  }

  private PartialValue load(Global global) {
    UnitResidual.Home home = home(global);
    return pe.layout().load(home.layout(), home.word());
  }

  private PartialValue current(Global global) {
    if (outermost != null && slots.containsKey(global)) {
      return outermost.get(slotOf(global));
    }
    if (isShared()) {
      return pe.references().hold(load(global));
    }
    if (!loaded.containsKey(global)) {
      start.addAll(ir.capture(() -> loaded.put(global, load(global))));
    }
    return Objects.requireNonNull(loaded.get(global));
  }

  /** The prelude never changes. */
  PartialValue read(ReadGlobalNode node) {
    Global global = node.global();
    // A launch is made by Java, which needs a handle of the kernel.
    return node.span().source().isInternal() && !(global.get() instanceof KernelValue)
        ? new LibraryCalls(pe, ir).constant(Objects.requireNonNull(global.get()))
        : pe.expressions().assigned(current(global), node::undefined);
  }

  void assign(WriteGlobalNode node, PartialValue value) {
    Global global = node.global();
    if (node.declaresConst() || global.isConst()) {
      throw new Refusal("it assigns the const `" + global.name() + "`");
    }
    UnitResidual.Home home = home(global);
    Representation layout = home.layout().join(WordLayout.of(value));
    if (layout.equals(home.layout())) {
      pe.references()
          .replace(outermost != null ? outermost.peek(slotOf(global)) : load(global), value);
      pe.layout().store(layout, home.word(), value);
      ir.store(Buffer.runtime(ScalarType.I64), Constant.i64(home.word() - 1), Constant.i64(1));
    } else {
      // This round's code is thrown away.
      pe.facts().admit(global, layout);
    }
    if (outermost != null) {
      outermost.set(slotOf(global), value);
    }
  }
}
