package dev.heddle.nodes.tree.call;

import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.instrumentation.StandardTags;
import com.oracle.truffle.api.instrumentation.Tag;
import com.oracle.truffle.api.nodes.ExplodeLoop;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.profiles.BranchProfile;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.language.stack.Headroom;
import dev.heddle.nodes.library.array.LibraryCallSite;
import dev.heddle.nodes.library.array.NanCheck;
import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.fusion.Deferred;
import dev.heddle.nodes.library.fusion.DeferredArray;
import dev.heddle.nodes.runtime.Exhaustion;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.expression.ConstantNode;
import dev.heddle.nodes.tree.expression.DefaultTypeNode;
import dev.heddle.nodes.tree.index.IndexNode;
import dev.heddle.nodes.tree.variable.ReadGlobalNode;
import dev.heddle.nodes.value.AtomicFunction;
import dev.heddle.nodes.value.CallStack;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.None;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code callee(arguments)}. Arguments stay literals until the callee is known. */
public final class CallNode extends ExpressionNode implements LibraryCallSite {
  /** Deeper than any sound recursion, and shallow enough to fail at once. */
  public static final int MAX_DEPTH = 20_000;

  /** Any thread has room for this many calls, so most recursions pay for no check. */
  private static final int SHALLOW = 64;

  private final List<String> names;
  private final boolean hasNames;
  private final BranchProfile atomic = BranchProfile.create();
  private final BranchProfile deep = BranchProfile.create();
  private final BranchProfile cramped = BranchProfile.create();
  private final BranchProfile launching = BranchProfile.create();
  private @Nullable Object @Nullable [] spare;
  private @Nullable Map<String, KernelValue> libraryKernels;
  private boolean isInvokedOnly;

  // The deepest that this call has been found to have room, and on which thread.
  private int roomyDepth;
  private long roomyThread;

  /** Whether its parent takes an array that is {@link DeferredArray}. */
  @CompilationFinal private boolean defers;

  @CompilationFinal private boolean checksNans;

  @Child private ExpressionNode callee;
  @Children private final ExpressionNode[] arguments;
  @Children private final DefaultTypeNode.Conversion[] conversions;
  @Child private DispatchNode dispatch = DispatchNodeGen.create();

  /** The last arguments have the given names. */
  public CallNode(
      Span span, ExpressionNode callee, List<ExpressionNode> arguments, List<String> names) {
    super(span);
    this.callee = callee;
    this.arguments = arguments.toArray(ExpressionNode[]::new);
    this.conversions =
        arguments.stream()
            .map(_ -> DefaultTypeNode.Conversion.create())
            .toArray(DefaultTypeNode.Conversion[]::new);
    this.names = List.copyOf(names);
    this.hasNames = !names.isEmpty();
  }

  /** One whose parent evaluates the callee and so many arguments, and then invokes it. */
  public static CallNode withoutOperands(Span span, int count, List<String> names) {
    Supplier<ExpressionNode> operand =
        () -> new ConstantNode(new Span(span.source(), span.start(), span.start()), None.VALUE);
    CallNode call =
        new CallNode(span, operand.get(), Stream.generate(operand).limit(count).toList(), names);
    call.isInvokedOnly = true;
    return call;
  }

  /** Only while the tree is built. */
  public void defer() {
    defers = true;
  }

  /** Likewise. */
  public void checkNans() {
    checksNans = true;
  }

  @Override
  public Map<String, KernelValue> libraryKernels() {
    if (libraryKernels == null) {
      libraryKernels = new HashMap<>();
    }
    return libraryKernels;
  }

  public ExpressionNode callee() {
    return callee;
  }

  public int count() {
    return arguments.length;
  }

  public ExpressionNode argument(int index) {
    return arguments[index];
  }

  @Override
  public List<String> names() {
    return names;
  }

  /** Whether it has exactly this many arguments, and no names. */
  boolean passes(int count) {
    return arguments.length == count && !hasNames;
  }

  /** A function that a local holds is not followed. */
  @Override
  protected boolean mayWrite(Set<FunctionCode> seen) {
    Node name = unwrap(callee instanceof DefaultTypeNode typed ? typed.operand() : callee);
    Object function = name instanceof ReadGlobalNode read ? read.global().get() : null;
    boolean calleeMayWrite =
        function instanceof Closure closure
            ? seen.add(closure.code()) && mayWrite(closure.code().node(), seen)
            : !Builtins.onlyReads(function);
    return calleeMayWrite || super.mayWrite(seen);
  }

  @Override
  public Object execute(VirtualFrame frame) {
    Object function = callee.execute(frame);
    if (function instanceof AtomicFunction
        && arguments.length > 0
        && unwrap(arguments[0]) instanceof IndexNode element) {
      atomic.enter();
      return invoke(frame, function, withPlace(frame, element));
    }
    if (function instanceof KernelValue) {
      launching.enter();
      return launch(frame, function);
    }
    return invoke(frame, function, evaluate(frame, function, new Object[arguments.length]));
  }

  /** A launch keeps none of its arguments, so it needs no new array for them. */
  @ExplodeLoop
  private Object launch(VirtualFrame frame, Object kernel) {
    // An argument may come to this very call again.
    @Nullable Object[] values = spare == null ? new Object[arguments.length] : spare;
    spare = null;
    Object result = invoke(frame, kernel, evaluate(frame, kernel, values));
    for (int i = 0; i < arguments.length; i++) {
      values[i] = null;
    }
    spare = values;
    return result;
  }

  @ExplodeLoop
  @SuppressWarnings("NullAway") // It fills the array.
  private Object[] evaluate(VirtualFrame frame, Object function, @Nullable Object[] values) {
    for (int i = 0; i < arguments.length; i++) {
      Object value = arguments[i].execute(frame);
      values[i] = value instanceof Deferred ? passed(function, value, i) : value;
    }
    return values;
  }

  @TruffleBoundary
  private Object passed(Object function, Object deferred, int index) {
    Object value = Builtins.fuses(function) ? deferred : computed(deferred);
    for (int later = index + 1; later < arguments.length; later++) {
      value = before(value, arguments[later]);
    }
    return value;
  }

  @ExplodeLoop
  private Object[] withPlace(VirtualFrame frame, IndexNode element) {
    Object[] values = new Object[arguments.length];
    values[0] = element.place(frame, element.target().execute(frame));
    for (int i = 1; i < arguments.length; i++) {
      values[i] = computed(arguments[i].execute(frame));
    }
    return values;
  }

  public Object invoke(VirtualFrame frame, Object function, Object[] values) {

    return invoke(FunctionCode.stackOf(frame.getArguments()), function, values);
  }

  /** Calls a function with arguments that are already evaluated. */
  public Object invoke(CallStack stack, Object function, Object[] values) {
    try {
      Object result =
          needsDeepStack(function, stack.depth())
              ? callOnDeepStack(function, values, stack)
              : dispatch.execute(this, function, values, stack);
      if (checksNans) {
        NanCheck.ofCall(context().fusion(), function, result, values);
      }
      return defers ? result : computed(result);
    } catch (HeddleError error) {
      throw fail(error);
    } catch (StackOverflowError | OutOfMemoryError e) {
      CompilerDirectives.transferToInterpreter();
      throw fail(Exhaustion.explain(e));
    }
  }

  private boolean needsDeepStack(Object function, int depth) {
    if (depth < SHALLOW) {
      return false;
    }
    deep.enter();
    if (depth % Headroom.LEVELS != 0 || !(function instanceof Closure) || hasRoom(depth)) {
      return false;
    }
    cramped.enter();
    return true;
  }

  @TruffleBoundary
  private boolean hasRoom(int depth) {
    long thread = Thread.currentThread().threadId();
    if (depth > roomyDepth || thread != roomyThread) {
      if (!Headroom.exists()) {
        return false;
      }
      roomyDepth = depth;
      roomyThread = thread;
    }
    return true;
  }

  /** A work-item stays on its thread, by which barriers and `shared` know it. */
  @TruffleBoundary
  private Object callOnDeepStack(Object function, Object[] values, CallStack stack) {
    if (DeepStack.isCurrent() || context().state().workItem() != null) {
      throw Exhaustion.ofStack();
    }
    return context().state().onDeepStack(() -> dispatch.execute(this, function, values, stack));
  }

  Object typedArgument(Object[] values, int index) {
    return conversions[index].execute(values[index]);
  }

  /** What a closure's root takes; {@code order} is from {@link Parameters#match}. */
  @ExplodeLoop
  @Nullable Object[] frameArguments(
      Closure closure, int[] order, Object[] values, CallStack stack) {
    @Nullable Object[] passed = header(closure, order.length, stack);
    for (int i = 0; i < order.length; i++) {
      passed[FunctionCode.FIRST_PARAMETER + i] =
          order[i] < 0 ? null : typedArgument(values, order[i]);
    }
    return passed;
  }

  /** The same, for a closure that the call site does not remember. */
  @TruffleBoundary
  public @Nullable Object[] frameArguments(Closure closure, Object[] values, CallStack stack) {
    return frameArguments(closure, order(closure.code()), values, stack);
  }

  int[] order(FunctionCode code) {
    return code.parameters().match(arguments.length, names);
  }

  private @Nullable Object[] header(Closure closure, int parameters, CallStack stack) {
    if (stack.depth() >= MAX_DEPTH) {
      CompilerDirectives.transferToInterpreter();
      throw tooDeep();
    }
    @Nullable Object[] passed = new Object[FunctionCode.FIRST_PARAMETER + parameters];
    passed[FunctionCode.CALLEE] = closure;
    passed[FunctionCode.CALL_STACK] = stack.calling(closure.code().name(), span());
    return passed;
  }

  /** Adds this call to the call stack of an error that leaves {@code closure}. */
  HeddleException left(HeddleException e, Closure closure) {
    CompilerDirectives.transferToInterpreter();
    e.error().leaving(closure.code().name(), span());
    return e;
  }

  /** A parent that invokes it needs this very node. */
  @Override
  public boolean isInstrumentable() {
    return !isInvokedOnly;
  }

  @Override
  public boolean hasTag(Class<? extends Tag> tag) {
    return tag == StandardTags.CallTag.class || super.hasTag(tag);
  }

  public static HeddleError tooDeep() {
    return HeddleError.value("calls are nested more than " + MAX_DEPTH + " deep")
        .withHint("does the recursion have a case that ends it?");
  }
}
