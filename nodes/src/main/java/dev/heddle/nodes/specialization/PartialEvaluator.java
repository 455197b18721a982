package dev.heddle.nodes.specialization;

import com.oracle.truffle.api.TruffleSafepoint;
import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.GroupUniformity;
import dev.heddle.language.pass.Pipeline;
import dev.heddle.language.pass.RemoveDeadCode;
import dev.heddle.language.pass.SizeLimit;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.language.stack.Headroom;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.KernelCode;
import dev.heddle.nodes.value.KernelValue;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates one kernel for one signature. It holds the state of that work, and the parts that do
 * it, which reach each other through here.
 */
final class PartialEvaluator {
  private static final int MAX_STEPS = 2_000_000;

  private final Specializer context;
  private final KernelCode code;
  private final IrBuilder ir;
  private final Instrumentation probes;
  private final DebugLocals debug;
  private final CoverageEmitter counters;

  private final ControlFlowBuilder flow;
  private final KernelInputs inputs;
  private final MessageEmitter messages;
  private final MemoryOperations memory;
  private final LoopCarriedArrays carriers;
  private final ViewOperations views;
  private final ScalarOperations scalars;
  private final ArrayOperations arrays;
  private final GroupOperations groups;
  private final CallEvaluator calls;
  private final ExpressionEvaluator expressions;
  private final StatementEvaluator statements;
  private final Set<FunctionCode> functions = new LinkedHashSet<>();
  private List<Statement> body = new ArrayList<>();
  private Activation frame;
  private @Nullable ElementLoop loop;
  private final Span definition;
  private @Nullable ScalarType resultType;
  private int lanes;
  private int steps;

  // How deep the evaluation is nested, and up to where the stack is known to have room.
  private int depth;
  private int roomyDepth;

  @SuppressWarnings("NullAway") // The parts only keep `this` while they are constructed.
  private PartialEvaluator(
      Specializer context, KernelValue kernel, LaunchValues values, Instrumentation probes) {
    this.context = context;
    code = kernel.code();
    this.probes = probes;
    definition = Objects.requireNonNullElse(code.call(), kernel.body().code().span());
    ir = new IrBuilder(new Site(definition, null, false), 0);
    ir.redirect(body);
    debug = new DebugLocals(this, ir, probes.debugging().showsLocals());
    counters = new CoverageEmitter(ir, probes.counts());
    flow = new ControlFlowBuilder(this, ir);
    inputs = new KernelInputs(ir, values, flow.placeholder());
    messages = new MessageEmitter(this, ir);
    memory = new MemoryOperations(ir, inputs);
    carriers = new LoopCarriedArrays(ir, memory);
    views = new ViewOperations(this, ir);
    scalars = new ScalarOperations(this, ir);
    arrays = new ArrayOperations(this, ir);
    groups = new GroupOperations(this, ir, kernel.group());
    calls = new CallEvaluator(this, ir);
    expressions = new ExpressionEvaluator(this, ir);
    statements = new StatementEvaluator(this, ir);
    frame = new Activation(ir, debug, kernel.body().code(), null, flow.placeholder());
  }

  static Residual residualOf(
      Specializer context, KernelValue kernel, Signature signature, LaunchValues values) {
    PartialEvaluator plain = evaluate(context, kernel, signature, values, Instrumentation.NONE);
    GroupUniformity.check(plain.raw());
    Kernel optimized = Pipeline.SHARED.run(plain.raw());
    SizeLimit.check(optimized);
    // The plain evaluation alone decides what is accepted and warned of; tools only add
    // code.
    Instrumentation probes = Instrumentation.of(context.options());
    if (probes.equals(Instrumentation.NONE) || plain.definition.source().isInternal()) {
      return plain.residual(optimized, plain.scalars.widening());
    }
    PartialEvaluator probed = evaluate(context, kernel, signature, values, probes);
    return probed.residual(Pipeline.SHARED.run(probed.raw()), plain.scalars.widening());
  }

  private static PartialEvaluator evaluate(
      Specializer context,
      KernelValue kernel,
      Signature signature,
      LaunchValues values,
      Instrumentation probes) {
    values.keepOnlyArguments();
    PartialEvaluator pe = new PartialEvaluator(context, kernel, values, probes);
    pe.evaluate(signature);
    return pe;
  }

  private void evaluate(Signature signature) {
    noteCall(frame.code());
    ElementInputs elements = code.isElementKernel() ? new ElementInputs(this, ir, signature) : null;
    loop = elements == null ? null : elements.loop();
    inputs.bindKernel(code, signature, frame, elements);
    // What is generated around an element is never fused, and a debugger sees it as the closing
    // brace.
    Site end = new Site(frame.end(), null, true);
    try {
      flow.block(Label.Kind.FINISH, () -> statements.run(BodyNode.of(frame.code()).block()));
      frame.markEnd();
      if (loop != null) {
        ir.moveTo(end);
        loop.endElement();
      }
    } catch (ControlFlowBuilder.Ended _) {
      // Every work-item fails or loops for ever, which the IR already says.
    }
    flow.throwFirstMisfit();
    carriers.checkAliases();
    if (loop != null) {
      ir.moveTo(end);
      body = loop.around(body);
    }
  }

  private Kernel raw() {
    return new Kernel(
        code.name(),
        definition,
        code.rank(),
        groups.usedGroup(),
        inputs.wordCount(),
        inputs.buffers(),
        code.isElementKernel(),
        lanes,
        code.isFastMath(),
        probes.debugging(),
        scalars.functions(),
        body);
  }

  private Residual residual(Kernel kernel, @Nullable Span widening) {
    List<Access> accesses = inputs.buffers().stream().map(memory::accessOf).toList();
    boolean isDumped = !context.options().get(HeddleOptions.DUMP).isEmpty();
    return new Residual(
        kernel,
        isDumped ? RemoveDeadCode.run(raw()) : null,
        List.copyOf(functions),
        inputs.assumptions(),
        accesses,
        inputs.parameterBuffers(),
        blockElement() != null,
        messages.table(),
        counters.used(),
        widening,
        resultType,
        groups.usesShared(),
        groups.hasBarriers());
  }

  /** Runs {@code action} with the node's position, and deals with the error that it raises. */
  <T> T at(HeddleNode node, Supplier<T> action) {
    return at(frame.siteOf(node), action);
  }

  <T> T at(Site site, Supplier<T> action) {
    TruffleSafepoint.poll(null);
    // One step may emit much, as when it copies a large tuple.
    if (++steps + ir.emitted() > MAX_STEPS && probes.equals(Instrumentation.NONE)) {
      throw SizeLimit.exceeded(code.name(), "takes more than " + MAX_STEPS + " steps to evaluate");
    }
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

  /** Evaluates {@code action} inside an inlined call. */
  PartialValue within(Activation callee, Supplier<PartialValue> action) {
    Activation caller = frame;
    frame = callee;
    try {
      return action.get();
    } finally {
      frame = caller;
    }
  }

  void noteCall(FunctionCode function) {
    if (!function.span().source().isInternal()) {
      functions.add(function);
    }
  }

  /** The current element, if a work-item takes a block of them; else null. */
  @Nullable Operand blockElement() {
    return loop != null && loop.hasBlocks() ? loop.element() : null;
  }

  void useLanes(int count) {
    lanes = count;
  }

  void noteResult(ScalarType type) {
    resultType = type;
  }

  Fusion fusion() {
    return context.fusion();
  }

  Builtins builtins() {
    return context.builtins();
  }

  KernelCode code() {
    return code;
  }

  Activation frame() {
    return frame;
  }

  DebugLocals debug() {
    return debug;
  }

  CoverageEmitter counters() {
    return counters;
  }

  ControlFlowBuilder flow() {
    return flow;
  }

  KernelInputs inputs() {
    return inputs;
  }

  MessageEmitter messages() {
    return messages;
  }

  MemoryOperations memory() {
    return memory;
  }

  LoopCarriedArrays carriers() {
    return carriers;
  }

  ViewOperations views() {
    return views;
  }

  ScalarOperations scalars() {
    return scalars;
  }

  ArrayOperations arrays() {
    return arrays;
  }

  GroupOperations groups() {
    return groups;
  }

  CallEvaluator calls() {
    return calls;
  }

  ExpressionEvaluator expressions() {
    return expressions;
  }

  StatementEvaluator statements() {
    return statements;
  }
}
