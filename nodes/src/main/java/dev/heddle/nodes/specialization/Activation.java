package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Local;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.value.FunctionCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The outermost function or one inlined call, while it is being evaluated. */
final class Activation {
  private final IrBuilder ir;
  private final DebugLocals debug;
  private final FunctionCode code;
  private final Site.@Nullable Inlined within;
  private final @Nullable Site preludeSite;
  private final int depth;
  private final VariableSlots[] homes;
  private final @Nullable Activation caller;

  /** What is being evaluated. */
  private Span position;

  /** What is known of each local on the current path. */
  private PartialValue[] values;

  /** {@code caller} is null for the outermost. The builder's site is that of the call. */
  Activation(PartialEvaluator pe, FunctionCode code, @Nullable Activation caller) {
    ir = pe.ir();
    debug = pe.debug();
    List<Statement> start = pe.flow().placeholder();
    this.code = code;
    this.caller = caller;
    position = code.span();
    Site call = ir.site();
    boolean internal = code.span().source().isInternal();
    within =
        caller == null
            ? null
            : new Site.Inlined(code.name(), code.span(), call, debug.nextNumber());
    preludeSite = internal ? new Site(call.span(), call.within(), true) : null;
    depth = caller == null ? 0 : caller.depth + (internal && caller.preludeSite == null ? 0 : 1);
    homes = code.locals().stream().map(name -> pe.slots(name, start)).toArray(VariableSlots[]::new);
    values = new PartialValue[homes.length];
    Arrays.fill(values, new PartialValue.Unset());
    for (int slot = 0; slot < values.length; slot++) {
      debug.show(local(slot), values[slot]);
    }
  }

  /** Null if no debugger is to see it. */
  private @Nullable Local local(int slot) {
    String name = code.locals().get(slot);
    return isDebugged() && !name.isEmpty()
        ? new Local(
            within,
            slot,
            name,
            slot < BodyNode.of(code).parameters().size()
                ? Local.Kind.PARAMETER
                : Local.Kind.VARIABLE)
        : null;
  }

  boolean isDebugged() {
    return debug.isOn() && preludeSite == null;
  }

  /** Lets a debugger stop here. */
  void mark() {
    if (isDebugged()) {
      ir.emit(new Statement.Mark(ir.site()));
    }
  }

  /** Lets a debugger stop at the closing brace, and see what the last statement did. */
  void markEnd() {
    if (isDebugged()) {
      ir.emit(new Statement.Mark(new Site(end(), within, false)));
    }
  }

  /** The closing brace. */
  Span end() {
    Span span = code.span();
    return new Span(span.source(), span.end() - 1, span.end());
  }

  FunctionCode code() {
    return code;
  }

  int depth() {
    return depth;
  }

  boolean isOutermost() {
    return within == null;
  }

  /** Gives the position before. */
  Span moveTo(Span next) {
    Span before = position;
    position = next;
    return before;
  }

  /**
   * Its position and those of its callers. Unlike a site's, they tell places in the prelude apart.
   */
  List<Span> positions() {
    List<Span> positions = new ArrayList<>();
    for (Activation frame = this; frame != null; frame = frame.caller) {
      positions.add(frame.position);
    }
    return positions;
  }

  Site siteOf(HeddleNode node) {
    return preludeSite != null ? preludeSite : new Site(node.span(), within, false);
  }

  int size() {
    return values.length;
  }

  /** The local's value now, which may be unset or a conflict. */
  PartialValue get(int slot) {
    return debug.recall(local(slot), VariableSlots.snapshot(ir, values[slot]));
  }

  /** What is known of the local, without emitting anything. */
  PartialValue peek(int slot) {
    return values[slot];
  }

  void set(int slot, PartialValue value) {
    debug.show(local(slot), value);
    values[slot] = debug.undisturbed(value);
    homes[slot].store(values[slot]);
  }

  PartialValue[] save() {
    return values.clone();
  }

  void restore(PartialValue[] state) {
    values = state.clone();
  }

  /** The state where the current path meets the ones that reached {@code other}. */
  PartialValue[] joinedWith(PartialValue @Nullable [] other) {
    PartialValue[] joined = save();
    for (int slot = 0; other != null && slot < joined.length; slot++) {
      joined[slot] = homes[slot].join(other[slot], joined[slot]);
    }
    return joined;
  }
}
