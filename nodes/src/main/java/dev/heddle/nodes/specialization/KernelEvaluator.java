package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.derivative.FinishedKernel;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.DebugLevel;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Liveness;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.GroupUniformity;
import dev.heddle.language.pass.Pipeline;
import dev.heddle.language.pass.PlainAccesses;
import dev.heddle.language.pass.RemoveDeadCode;
import dev.heddle.language.pass.SizeLimit;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.tree.variable.ReadGlobalNode;
import dev.heddle.nodes.value.KernelCode;
import dev.heddle.nodes.value.KernelValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Evaluates one kernel for one signature. */
final class KernelEvaluator extends PartialEvaluator {
  private static final int MAX_STEPS = 2_000_000;

  private final KernelCode code;
  private final IrBuilder ir;
  private final Instrumentation probes;

  private final CoverageEmitter counters;

  private final KernelInputs inputs;
  private final MessageEmitter messages;
  private final MemoryOperations memory;
  private final LoopCarriedArrays carriers;

  private final ScalarOperations scalars;
  private final ArrayOperations arrays;
  private final GroupOperations groups;
  private final CallEvaluator calls;
  private final ExpressionEvaluator expressions;
  private final StatementEvaluator statements;

  private List<Statement> body = new ArrayList<>();

  private @Nullable ElementLoop loop;
  private final Span definition;
  private @Nullable ScalarType resultType;
  private boolean isResultComplex;
  private int lanes;
  private final KernelEmitContext emitContext;
  private final @Nullable LoopBoundary region;

  /** How many derivatives may be taken of the code that is being emitted. */
  private int derivatives;

  private boolean isForDerivative;
  private boolean hasDerivatives;
  private boolean hasEnded;

  @SuppressWarnings("NullAway") // The parts only keep `this` while they are constructed.
  private KernelEvaluator(
      Specializer context,
      KernelValue kernel,
      LaunchValues values,
      Instrumentation probes,
      @Nullable LoopSource loop) {
    super(context, definitionOf(kernel), probes.debugging().showsLocals());
    code = kernel.code();
    this.probes = probes;
    definition = definitionOf(kernel);
    ir = ir();
    ir.redirect(body);

    counters = new CoverageEmitter(ir, probes.counts());

    inputs = new KernelInputs(ir, values, flow().placeholder());
    messages = new MessageEmitter(this, ir);
    memory = new MemoryOperations(this, ir);
    carriers = new LoopCarriedArrays(ir, memory);

    scalars = new ScalarOperations(this, ir);
    arrays = new ArrayOperations(this, ir);
    groups = new GroupOperations(this, ir, kernel.group());
    calls = new CallEvaluator(this, ir);
    expressions = new ExpressionEvaluator(this, ir);
    emitContext = new KernelEmitContext(this, ir);
    region = loop == null ? null : new LoopBoundary(this, ir, loop);
    statements = region != null ? region : new StatementEvaluator(this, ir);
  }

  private static Span definitionOf(KernelValue kernel) {
    return Objects.requireNonNullElse(kernel.code().call(), kernel.body().code().span());
  }

  static Residual residualOf(
      Specializer context, KernelValue kernel, Signature signature, LaunchValues values) {
    KernelEvaluator plain = evaluate(context, kernel, signature, values, Instrumentation.NONE);
    plain.checkPullbacks();
    GroupUniformity.check(plain.raw());
    Kernel optimized = Pipeline.shared(plain.raw());
    SizeLimit.check(optimized);
    // The plain evaluation alone decides what is accepted and warned of; tools only add
    // code.
    Instrumentation probes = Instrumentation.of(context.options());
    Kernel eager =
        plain.mayBeProvedRaceFree()
            ? PlainAccesses.of(
                evaluate(context, kernel, signature, values, Instrumentation.EAGER).raw())
            : null;
    if (probes.equals(Instrumentation.NONE) || plain.definition.source().isInternal()) {
      return plain.residual(optimized, plain.scalars.widening(), eager);
    }
    KernelEvaluator probed = evaluate(context, kernel, signature, values, probes);
    return probed.residual(Pipeline.shared(probed.raw()), plain.scalars.widening(), eager);
  }

  /** The IR of a derivative has other accesses than the interpreter makes for one. */
  private boolean mayBeProvedRaceFree() {
    return context().options().get(HeddleOptions.CHECK_RACES)
        && !functions().isEmpty()
        && !code.isElementKernel()
        && !hasDerivatives;
  }

  /**
   * Keeps what only a derivative needs. With a {@code loop}, that is the kernel's body, and one
   * that cannot be a kernel is refused.
   */
  static DifferentiableKernel differentiable(
      Specializer context,
      KernelValue kernel,
      Signature signature,
      LaunchValues values,
      @Nullable LoopSource loop) {
    values.keepOnlyArguments();
    boolean counts = Instrumentation.of(context.options()).counts();
    KernelEvaluator pe =
        new KernelEvaluator(
            context, kernel, values, new Instrumentation(DebugLevel.LINES, counts, false), loop);
    pe.isForDerivative = true;
    pe.derivatives = 1;
    Activation frame = new Activation(pe, kernel.body().code(), null);
    try {
      pe.within(
          frame, () -> pe.region == null ? pe.evaluate(signature) : pe.region.evaluate(signature));
      pe.hasEnded = true;
      return new DifferentiableKernel(pe, frame, pe.raw(), pe.region);
    } catch (HeddleError refusal) {
      if (loop == null) {
        throw refusal;
      }
      return new DifferentiableKernel(pe, frame, null, null);
    }
  }

  private static KernelEvaluator evaluate(
      Specializer context,
      KernelValue kernel,
      Signature signature,
      LaunchValues values,
      Instrumentation probes) {
    values.keepOnlyArguments();
    KernelEvaluator pe = new KernelEvaluator(context, kernel, values, probes, null);
    pe.within(new Activation(pe, kernel.body().code(), null), () -> pe.evaluate(signature));
    return pe;
  }

  private PartialValue evaluate(Signature signature) {
    Activation frame = frame();
    ControlFlowBuilder flow = flow();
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
    return PartialValue.Static.NONE;
  }

  /** The way back reads variables of the way forward, which only the same path has. */
  private void checkPullbacks() {
    if (hasDerivatives && !Liveness.of(body, List.of()).atEntry().isEmpty()) {
      throw HeddleError.rule(
          "in a kernel, the function that `vjp` gives can be called only where that `vjp` is sure to have run");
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
        hasDerivatives && !isForDerivative ? FinishedKernel.withoutRules(ir, body) : body);
  }

  Residual residual(Kernel kernel, @Nullable Span widening, @Nullable Kernel eager) {
    List<Access> accesses = inputs.buffers().stream().map(memory::accessOf).toList();
    boolean isDumped = !context().options().get(HeddleOptions.DUMP).isEmpty();
    return new Residual(
        kernel,
        isDumped ? RemoveDeadCode.run(raw()) : null,
        eager,
        functions(),
        inputs.assumptions(),
        accesses,
        inputs.elementBuffers(),
        blockElement() != null,
        messages.table(),
        counters.used(),
        widening,
        resultType,
        isResultComplex,
        groups.usesShared(),
        groups.hasBarriers(),
        hasDerivatives ? Residual.Origin.DERIVATIVES_INSIDE : Residual.Origin.SOURCE);
  }

  @Override
  KernelEvaluator kernel() {
    return this;
  }

  @Override
  void checkSize(int steps) {
    if (steps > MAX_STEPS && !hasEnded && probes.equals(Instrumentation.NONE)) {
      throw SizeLimit.exceeded(code.name(), "takes more than " + MAX_STEPS + " steps to evaluate");
    }
  }

  @Override
  VariableSlots slots(String name, List<Statement> start) {
    return VariableSlots.inKernel(ir, name, start, name.isEmpty() ? messages.strings() : null);
  }

  @Override
  @Nullable Long lengthUpTo(Operand length, long cap) {
    return inputs.lengthUpTo(length, cap);
  }

  @Override
  void willRead(PartialValue.View array) {
    if (probes.readsEagerly()) {
      ir.forEach(array.shape(), position -> memory.load(array, position));
    }
  }

  @Override
  boolean isDifferentiating() {
    return derivatives > 0;
  }

  /** Emits code of which so many derivatives may be taken. */
  <T> T withDerivatives(int count, Supplier<T> code) {
    int outer = derivatives;
    derivatives = count;
    hasDerivatives |= count > 0;
    try {
      return code.get();
    } finally {
      derivatives = outer;
    }
  }

  int derivatives() {
    return derivatives;
  }

  boolean isLoop() {
    return region != null;
  }

  void requireKernel() {
    if (isLoop()) {
      throw HeddleError.rule("it works only in a kernel");
    }
  }

  @Override
  Operand assumed(Operand integer) {
    return isLoop() ? inputs.assumed(integer) : integer;
  }

  @Override
  void checkWork(List<Operand> factors) {
    if (region != null) {
      region.checkWork(factors);
    }
  }

  /**
   * Derivatives are emitted after the launch's values have been listed, so the prelude's tables are
   * not among those.
   */
  PartialValue global(ReadGlobalNode node) {
    Object value = node.global().get();
    if (isForDerivative && value != null && node.span().source().isInternal()) {
      return new LibraryCalls(this, ir).constant(value);
    }
    if (hasEnded && !inputs.hasRead(node.global())) {
      throw HeddleError.rule(
          "in a kernel, only the first rule of `with_gradient` can be the first to use the global `"
              + node.global().name()
              + "`");
    }
    PartialValue known = inputs.global(node, isLoop() ? null : Access.READ);
    if (frame().isDebugged() && !node.span().source().isInternal()) {
      return debug().global(node.global(), known, inputs.prologue());
    }
    return isDifferentiating() ? VariableSlots.mapOperands(known, inputs::again) : known;
  }

  KernelEmitContext emitContext() {
    return emitContext;
  }

  /** The current element, if a work-item takes a block of them; else null. */
  @Nullable Operand blockElement() {
    return loop != null && loop.hasBlocks() ? loop.element() : null;
  }

  void useLanes(int count) {
    lanes = count;
  }

  void noteResult(ScalarType type, boolean isComplex) {
    resultType = type;
    isResultComplex = isComplex;
  }

  KernelCode code() {
    return code;
  }

  @Override
  CoverageEmitter counters() {
    return counters;
  }

  KernelInputs inputs() {
    return inputs;
  }

  @Override
  MessageEmitter messages() {
    return messages;
  }

  @Override
  MemoryOperations memory() {
    return memory;
  }

  @Override
  LoopCarriedArrays carriers() {
    return carriers;
  }

  @Override
  ScalarOperations scalars() {
    return scalars;
  }

  @Override
  ArrayOperations arrays() {
    return arrays;
  }

  GroupOperations groups() {
    return groups;
  }

  @Override
  CallEvaluator calls() {
    return calls;
  }

  @Override
  ExpressionEvaluator expressions() {
    return expressions;
  }

  @Override
  StatementEvaluator statements() {
    return statements;
  }
}
