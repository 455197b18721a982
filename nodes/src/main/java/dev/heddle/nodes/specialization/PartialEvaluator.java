package dev.heddle.nodes.specialization;

import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.language.stack.Headroom;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.value.FunctionCode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns nodes into IR. It holds the state of that work, and the parts that do it, which reach each
 * other through here. Kernels and ordinary code share the parts, and ordinary code extends most.
 */
abstract sealed class PartialEvaluator permits KernelEvaluator, UnitEvaluator {
  private final Specializer context;
  private final IrBuilder ir;
  private final DebugLocals debug;
  private final ControlFlowBuilder flow;
  private final ViewOperations views;
  private final NamedArrays namedArrays;
  private final Set<FunctionCode> functions = new LinkedHashSet<>();
  private @Nullable Activation frame;
  private int steps;

  // How deep the evaluation is nested, and up to where the stack is known to have room.
  private int depth;
  private int roomyDepth;

  @SuppressWarnings("NullAway") // The parts only keep `this` while they are constructed.
  PartialEvaluator(Specializer context, Span definition, boolean showsLocals) {
    this.context = context;
    ir = new IrBuilder(new Site(definition, null, false), 0);
    debug = new DebugLocals(this, ir, showsLocals);
    flow = new ControlFlowBuilder(this, ir);
    views = new ViewOperations(this, ir);
    namedArrays = new NamedArrays(this, ir);
  }

  /** For what only a kernel's code asks. */
  abstract KernelEvaluator kernel();

  /** Throws if the evaluation has taken too many steps. */
  abstract void checkSize(int stepsSoFar);

  /** Those of a local, or with an empty name those of a result. */
  abstract VariableSlots slots(String name, List<Statement> start);

  /** A run-time length, cut off at {@code cap}, if the code may assume it. */
  abstract @Nullable Long lengthUpTo(Operand length, long cap);

  abstract CoverageEmitter counters();

  abstract MessageEmitter messages();

  abstract MemoryOperations memory();

  abstract LoopCarriedArrays carriers();

  abstract ScalarOperations scalars();

  abstract ArrayOperations arrays();

  abstract CallEvaluator calls();

  abstract ExpressionEvaluator expressions();

  abstract StatementEvaluator statements();

  /** Whether a derivative may be taken of the code that is being emitted. */
  boolean isDifferentiating() {
    return false;
  }

  /**
   * An integer that must be static for a shape. It is a constant if the code may assume its value.
   */
  Operand assumed(Operand integer) {
    return integer;
  }

  /** Notes an operand of an array expression, whose loads may be emitted later or never. */
  void willRead(PartialValue.View array) {}

  /** Throws if so many operations on elements are too many for one statement. */
  void checkWork(List<Operand> factors) {}

  /** Runs {@code action} with the node's position, and deals with the error that it raises. */
  <T> T at(HeddleNode node, Supplier<T> action) {
    Activation current = frame();
    Span outer = current.moveTo(node.span());
    try {
      return at(current.siteOf(node), action);
    } finally {
      current.moveTo(outer);
    }
  }

  final <T> T at(Site site, Supplier<T> action) {
    TruffleSafepoint.poll(null);
    // One step may emit much, as when it copies a large tuple.
    checkSize(++steps + ir.emitted());
    if (++depth > roomyDepth) {
      roomyDepth += Headroom.LEVELS;
      if (!Headroom.exists()) {
        DeepStack.require();
      }
    }
    Site outer = ir.moveTo(site);
    try {
      return action.get();
    } catch (HeddleError error) {
      throw flow.fail(error);
    } finally {
      depth--;
      ir.moveTo(outer);
    }
  }

  /** Evaluates {@code action} inside a function. */
  final <T> T within(Activation callee, Supplier<T> action) {
    Activation caller = frame;
    frame = callee;
    try {
      return action.get();
    } finally {
      frame = caller;
    }
  }

  final void noteCall(FunctionCode function) {
    if (!function.span().source().isInternal()) {
      functions.add(function);
    }
  }

  /** The user's functions that have been met. */
  final List<FunctionCode> functions() {
    return List.copyOf(functions);
  }

  final Specializer context() {
    return context;
  }

  final Fusion fusion() {
    return context.fusion();
  }

  final Builtins builtins() {
    return context.builtins();
  }

  final IrBuilder ir() {
    return ir;
  }

  final Activation frame() {
    return Objects.requireNonNull(frame);
  }

  final DebugLocals debug() {
    return debug;
  }

  final ControlFlowBuilder flow() {
    return flow;
  }

  final ViewOperations views() {
    return views;
  }

  final NamedArrays namedArrays() {
    return namedArrays;
  }
}
