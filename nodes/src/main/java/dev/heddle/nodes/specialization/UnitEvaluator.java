package dev.heddle.nodes.specialization;

import com.oracle.truffle.api.instrumentation.InstrumentableNode;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Statement;
import dev.heddle.nodes.tree.base.HeddleNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a hot function or loop of ordinary code, with all that it calls, for the kinds of
 * values that it has now.
 */
final class UnitEvaluator extends PartialEvaluator {
  private static final int MAX_STEPS = 150_000;
  private static final int MAX_ROUNDS = 24;

  private final Region region;
  private final UnitFacts facts;
  private final IrBuilder ir;
  private final List<Object> kinds = new ArrayList<>();
  private final WordLayout layout;
  private final ReferenceCounting references;
  private final Callbacks host;
  private final UnitProbes probes;
  private final UnitChecks checks;
  private final HeapMemory memory;
  private final LoopCarriedArrays carriers;
  private final UnitScalars scalars;
  private final FusedArrays arrays;
  private final UnitGlobals globals;
  private final UnitCalls calls;
  private final UnitExpressions expressions;
  private final UnitStatements statements;
  private int nextWord = UnitResidual.BUDGET + 1;

  @SuppressWarnings("NullAway") // The parts only keep `this` while they are constructed.
  private UnitEvaluator(Specializer context, Region region, UnitFacts facts) {
    super(context, region.node().span(), false);
    this.region = region;
    this.facts = facts;
    ir = ir();
    layout = new WordLayout(ir, slots("", List.of()));
    references = new ReferenceCounting(this, ir);
    host = new Callbacks(this, ir);
    probes = new UnitProbes(this, ir);
    checks = new UnitChecks(this, ir);
    memory = new HeapMemory(this, ir);
    carriers = new LoopCarriedArrays(ir, memory);
    scalars = new UnitScalars(this, ir);
    arrays = new FusedArrays(this, ir);
    globals = new UnitGlobals(this, ir);
    calls = new UnitCalls(this, ir);
    expressions = new UnitExpressions(this, ir);
    statements = new UnitStatements(this, ir);
  }

  static UnitResidual residualOf(Specializer context, Region region) {
    UnitFacts facts = new UnitFacts();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      try {
        UnitResidual residual = new UnitEvaluator(context, region, facts).evaluate();
        if (!facts.haveChanged()) {
          return residual;
        }
      } catch (HeddleError error) {
        throw new Refusal(error.sentence());
      } catch (Refusal refusal) {
        if (!facts.haveChanged()) {
          throw refusal;
        }
      }
    }
    throw new Refusal("the types of its values do not settle");
  }

  private UnitResidual evaluate() {
    UnitEntry entry = new UnitEntry(this, ir);
    List<Routine> routines = calls.routines(entry::emit);
    NativeUnit unit =
        new NativeUnit(
            region.root().getName(),
            region.node().span(),
            routines,
            scalars.functions(),
            ir.variableLimit());
    return new UnitResidual(
        unit,
        host.requests(),
        entry.inputs(),
        entry.outputs(),
        globals.homes(),
        probes.words(),
        probes.allocations(),
        calls.sites(),
        probes.positions(),
        functions(),
        memory.written(),
        facts.traits());
  }

  /** The first of so many of the unit's own words. */
  int allocateWords(int count) {
    nextWord += count;
    if (nextWord > RuntimeWords.CALLS) {
      throw tooLarge();
    }
    return nextWord - count;
  }

  /** For what may take long. */
  void note(UnitResidual.Trait trait) {
    facts.add(trait);
    probes.noteLongOperation();
  }

  static Refusal tooLarge() {
    return new Refusal("with its calls inlined, it is too large");
  }

  /** A tool that has wrapped a node wants to see it run. */
  static void refuseIfWrapped(Node node) {
    if (node instanceof InstrumentableNode.WrapperNode) {
      throw new Refusal(Refusal.WATCHED);
    }
  }

  @Override
  <T> T at(HeddleNode node, Supplier<T> action) {
    refuseIfWrapped(node);
    return super.at(node, action);
  }

  /**
   * Code that the unit does not know sees the arrays on Java's heap, so they are copied for each
   * call.
   */
  boolean reaches(NdArray array) {
    return region.reaches().test(array)
        && !(facts.has(UnitResidual.Trait.CALLS_OUT)
            && array.storage().bytesToCopy() > Region.CHEAP_COPY);
  }

  @Override
  KernelEvaluator kernel() {
    throw new IllegalStateException("ordinary code is no kernel");
  }

  @Override
  void checkSize(int steps) {
    if (steps > MAX_STEPS) {
      throw tooLarge();
    }
  }

  @Override
  VariableSlots slots(String name, List<Statement> start) {
    return VariableSlots.inUnit(ir, name, start, kinds);
  }

  @Override
  @Nullable Long lengthUpTo(Operand length, long cap) {
    return null;
  }

  Region region() {
    return region;
  }

  UnitFacts facts() {
    return facts;
  }

  WordLayout layout() {
    return layout;
  }

  ReferenceCounting references() {
    return references;
  }

  Callbacks host() {
    return host;
  }

  UnitGlobals globals() {
    return globals;
  }

  @Override
  UnitProbes counters() {
    return probes;
  }

  @Override
  UnitChecks messages() {
    return checks;
  }

  @Override
  HeapMemory memory() {
    return memory;
  }

  @Override
  LoopCarriedArrays carriers() {
    return carriers;
  }

  @Override
  UnitScalars scalars() {
    return scalars;
  }

  @Override
  FusedArrays arrays() {
    return arrays;
  }

  @Override
  UnitCalls calls() {
    return calls;
  }

  @Override
  UnitExpressions expressions() {
    return expressions;
  }

  @Override
  UnitStatements statements() {
    return statements;
  }
}
