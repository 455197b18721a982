package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.Exhaustion;
import dev.heddle.nodes.runtime.LibraryFile;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.call.Annotation;
import dev.heddle.nodes.tree.call.AnnotationNode;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.tree.call.MethodCallNode;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Calls in ordinary code. A function is inlined, unless it is recursive, or large and called from
 * several places: then it is a routine.
 */
final class UnitCalls extends CallEvaluator {
  private static final int MOST_ROUTINES = 48;

  /** In statements: how much code the further copies of one function may add. */
  private static final int MOST_COPIED = 2000;

  /** In elements; see {@link LibraryFile.Inlining#IF_SMALL}. */
  private static final int LARGEST_INLINED = 64;

  private static final Buffer WORDS = Buffer.runtime(ScalarType.I64);
  private static final Constant DEPTH = Constant.i64(RuntimeWords.DEPTH);

  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final List<Variant> variants = new ArrayList<>();
  private final List<UnitResidual.Call> sites = new ArrayList<>();
  private final Map<FunctionCode, Set<List<Span>>> copies = new HashMap<>();
  private final Map<FunctionCode, List<Integer>> assigned = new HashMap<>();

  /** The calls around the current routine. */
  private Operand depth = Constant.i64(0);

  private boolean isInEntry = true;

  /** A function, for these layouts of its locals once the parameters are bound. */
  private record Variant(FunctionCode code, List<Representation> locals) {}

  UnitCalls(UnitEvaluator pe, IrBuilder ir) {
    super(pe, ir);
    this.pe = pe;
    this.ir = ir;
  }

  List<UnitResidual.Call> sites() {
    return List.copyOf(sites);
  }

  /** Evaluates the first routine, and then all that it needs. */
  List<Routine> routines(Runnable entry) {
    List<Routine> routines =
        new ArrayList<>(
            List.of(new Routine("entry", List.of(), List.of(), false, routineBody(entry))));
    isInEntry = false;
    while (routines.size() <= variants.size()) {
      routines.add(routine(variants.get(routines.size() - 1)));
    }
    return routines;
  }

  private List<Statement> routineBody(Runnable code) {
    return ir.capture(() -> {
      depth = ir.load(WORDS, DEPTH);
      pe.globals().startRoutine();
      try {
        code.run();
      } catch (ControlFlowBuilder.Ended _) {
        // Every path has ended, which the IR already says.
      }
    });
  }

  private Routine routine(Variant variant) {
    List<Variable> parameters =
        Representation.typesOf(variant.locals).stream()
            .map(type -> ir.variable("", type, Variable.Role.TEMPORARY))
            .toList();
    Representation layout = pe.facts().layoutOf(variant);
    ir.moveTo(new Site(variant.code.span(), null, false));
    List<Statement> body =
        routineBody(() -> {
          Activation frame = new Activation(pe, variant.code, null);
          List<PartialValue> locals = pe.layout().values(variant.locals, parameters.iterator());
          for (int slot = 0; slot < locals.size(); slot++) {
            frame.set(slot, locals.get(slot));
          }
          PartialValue result =
              pe.counters()
                  .inFunction(
                      ir.site(),
                      () -> {
                        pe.note(UnitResidual.Trait.NESTS);
                        ir.call(Callee.Primitive.POLL);
                        return pe.within(frame, () -> run(frame));
                      });
          if (pe.facts().admit(variant, WordLayout.of(result))) {
            ir.call(Callee.Primitive.RETURN, pe.layout().words(layout, result), List.of());
          }
        });
    return new Routine(
        "function",
        parameters,
        layout.types(),
        false,
        body,
        new Routine.Function(variant.code.name(), variant.code.span()));
  }

  @Override
  PartialValue evaluate(CallNode node) {
    PartialValue callee = pe.expressions().value(node.callee());
    List<PartialValue> arguments =
        IntStream.range(0, node.count())
            .mapToObj(node::argument)
            .map(argument ->
                callee instanceof PartialValue.Compound
                    ? pe.expressions().value(argument)
                    : pe.expressions().operand(argument))
            .toList();
    return call(node, callee, arguments);
  }

  @Override
  PartialValue method(MethodCallNode node, PartialValue receiver, List<PartialValue> arguments) {
    if (receiver instanceof PartialValue.Opaque box
        && box.content() == Representation.Content.LIST) {
      return call(
          node.ofBuiltin(),
          new LibraryCalls(pe, ir).constant(node.builtin()),
          Stream.concat(Stream.of(receiver), arguments.stream()).toList());
    }
    if (!Callbacks.isUnknown(receiver)) {
      return super.method(node, receiver, arguments);
    }
    Fusion fusion = pe.fusion();
    return pe.host()
        .call(
            new Callbacks.Fallback(
                "`." + node.name() + "`",
                (values, stack) ->
                    Scalars.withDefaultType(
                        fusion.force(node.invoke(stack, List.of(values).toArray()))),
                pe.host()::onForeign),
            Stream.concat(Stream.of(receiver), arguments.stream()).toList());
  }

  @Override
  PartialValue call(CallNode node, PartialValue callee, List<PartialValue> arguments) {
    return pe.flow()
        .dispatch(
            callee,
            each ->
                each instanceof PartialValue.Compound(FunctionCode code, var _)
                    ? call(node, each, LibraryFile.inliningOf(code), arguments)
                    : new UnitBuiltins(pe, ir, node, each).call(arguments));
  }

  /** The library decides much by its arguments' kinds, so it needs to see those. */
  private PartialValue call(
      CallNode node,
      PartialValue closure,
      LibraryFile.@Nullable Inlining inlining,
      List<PartialValue> arguments) {
    if (inlining == null) {
      return invoke(closure, arguments, node.names());
    }
    return new UnitBuiltins(pe, ir, node, closure)
        .callOr(
            arguments,
            typed ->
                inlining != LibraryFile.Inlining.NEVER
                        && typed.stream()
                            .allMatch(
                                each -> isPlain(each, inlining == LibraryFile.Inlining.IF_SMALL))
                    ? invoke(closure, typed, node.names())
                    : null);
  }

  private static boolean isPlain(PartialValue value, boolean mustBeSmall) {
    return switch (value) {
      case PartialValue.ArrayLike array -> {
        long[] shape = array.staticShape();
        yield !mustBeSmall || (shape != null && Shapes.size(shape) <= LARGEST_INLINED);
      }
      case PartialValue.Compound compound ->
          !Callbacks.isUnknown(value)
              && compound.parts().stream().allMatch(part -> isPlain(part, mustBeSmall));
      case PartialValue.Opaque _, PartialValue.Choice _ -> false;
      default -> true;
    };
  }

  @Override
  PartialValue inline(
      FunctionCode code, List<PartialValue> captured, Arguments<PartialValue> arguments) {
    if (pe.scalars().isDefining()) {
      return pe.references().scope(() -> super.inline(code, captured, arguments));
    }
    pe.noteCall(code);
    UnitEvaluator.refuseIfWrapped(code.node());
    Activation callee = new Activation(pe, code, pe.frame());
    boolean isUsers = !code.span().source().isInternal();
    if (callee.depth() > MAX_DEPTH) {
      throw UnitEvaluator.tooLarge();
    }
    if (isUsers && !isInEntry) {
      pe.messages()
          .check(
              ir.apply(Op.LE, depth, Constant.i64(CallNode.MAX_DEPTH - callee.depth())),
              List.of(),
              _ -> CallNode.tooDeep());
    }
    if (isUsers && isRunning(code)) {
      pe.facts().outline(code);
    }
    int before = ir.emitted();
    Supplier<PartialValue> call =
        () ->
            pe.within(
                callee,
                () -> {
                  enter(callee, captured, arguments);
                  return pe.facts().isOutlined(code) ? callRoutine(callee) : run(callee);
                });
    PartialValue result =
        isUsers ? pe.counters().inFunction(callee.siteOf(BodyNode.of(code)), call) : call.get();
    Set<List<Span>> places = copies.computeIfAbsent(code, _ -> new HashSet<>());
    if (places.add(ir.site().spans())
        && isUsers
        && (places.size() - 1) * (ir.emitted() - before) > MOST_COPIED) {
      pe.facts().outline(code);
    }

    return pe.references().own(result);
  }

  private boolean isRunning(FunctionCode code) {
    boolean found = !pe.region().isLoop() && code.span().equals(pe.region().root().span());
    for (Site.Inlined call = ir.site().within(); call != null; call = call.call().within()) {
      found |= call.definition().equals(code.span());
    }
    return found;
  }

  /** Runs a body whose parameters are bound. The caller gets a reference to the result. */
  private PartialValue run(Activation frame) {
    StatementNode block = BodyNode.of(frame.code()).block();
    // The locals that are never assigned only borrow their values.
    List<Integer> owners =
        assigned.computeIfAbsent(frame.code(), _ -> new VariableUses(block).assigned());
    owners.forEach(slot -> pe.references().retain(frame.peek(slot)));
    PartialValue result = pe.flow().block(Label.Kind.RETURN, () -> pe.statements().run(block));
    owners.forEach(slot -> pe.references().release(frame.peek(slot)));
    return result;
  }

  private PartialValue callRoutine(Activation frame) {
    List<PartialValue> locals =
        IntStream.range(0, frame.size()).mapToObj(frame::get).map(pe.host()::bounded).toList();
    Variant variant = variantFor(frame.code(), WordLayout.of(locals));
    Representation layout = pe.facts().layoutOf(variant);
    pe.note(UnitResidual.Trait.NESTS);
    pe.memory().noteWrite();
    pe.messages()
        .check(
            ir.call(Callee.Primitive.HAS_STACK, List.of(), List.of(ScalarType.BOOL)).getFirst(),
            List.of(),
            _ -> Exhaustion.ofStack());
    Operand deeper = ir.apply(Op.ADD, depth, Constant.i64(frame.depth()));
    ir.store(WORDS, DEPTH, deeper);
    ir.store(
        WORDS,
        ir.apply(Op.ADD, deeper, Constant.i64(RuntimeWords.CALLS)),
        Constant.i64(sites.size()));
    sites.add(
        new UnitResidual.Call(ir.site(), frame.code().name(), frame.code().span(), frame.depth()));
    List<Variable> words =
        ir.call(
            new Callee.Direct(variants.indexOf(variant) + 1),
            pe.layout().words(variant.locals, locals),
            layout.types());
    if (layout.equals(Representation.NEVER)) {
      throw pe.flow().fail(HeddleError.value("a function that cannot return has returned"));
    }
    ir.store(WORDS, DEPTH, depth);
    return pe.layout().value(layout, words.iterator());
  }

  /** A recursion on ever shorter arrays gets one routine for all lengths. */
  private Variant variantFor(FunctionCode code, List<Representation> locals) {
    Representation wanted = new Representation.Parts(code, locals);
    for (Variant earlier : variants) {
      Representation known = new Representation.Parts(earlier.code, earlier.locals);
      if (earlier.code.equals(code)
          && !known.join(wanted).has(Representation.Either.class::isInstance)) {
        wanted = known.join(wanted);
      }
    }
    Variant variant = new Variant(code, ((Representation.Parts) wanted).parts());
    if (!variants.contains(variant)) {
      variants.add(variant);
    }
    if (variants.size() > MOST_ROUTINES) {
      throw new Refusal("it calls its functions with too many kinds of value");
    }
    return variant;
  }

  @Override
  PartialValue conform(AnnotationNode node, PartialValue value) {
    Annotation annotation = node.annotation();
    if (!Callbacks.isUnknown(value)) {
      return super.conform(node, value);
    }
    ScalarType type = annotation.type();
    return pe.host()
        .call(
            new Callbacks.Fallback(
                    "the argument `" + annotation.parameter() + "`",
                    (values, _) -> node.conform(Objects.requireNonNull(values[0]), false))
                .giving(
                    annotation.rank() == 0 && type != null && !annotation.isComplex()
                        ? new Representation.Scalar(type)
                        : new Representation.Boxed(
                            annotation.isRecord()
                                ? Representation.Content.ANYTHING
                                : Representation.Content.DATA)),
            List.of(value));
  }

  @Override
  PartialValue checkLengths(AnnotationNode node, PartialValue array) {
    Annotation annotation = node.annotation();
    if (!(array instanceof PartialValue.Opaque)
        && !(ComplexOperations.is(array) && Callbacks.hasUnknown(array))) {
      return super.checkLengths(node, array);
    }
    if (annotation.isRecord()) {
      for (String name : node.fieldNames()) {
        Callbacks.Fallback field =
            new Callbacks.Fallback(
                "`." + name + "`",
                (values, _) -> ((RecordValue) Objects.requireNonNull(values[0])).field(name));
        withLengths(node.field(name), pe.host().call(field, List.of(array)));
      }
      return array;
    }
    Representation lengths =
        new Representation.Parts(
            PartialValue.Plain.TUPLE,
            Collections.nCopies(annotation.rank(), new Representation.Scalar(ScalarType.I64)));
    PartialValue.Compound tuple =
        (PartialValue.Compound)
            pe.host()
                .call(
                    new Callbacks.Fallback(
                            "`.shape`",
                            (values, _) ->
                                TupleValue.ofLongs(
                                    ((ArrayValue)
                                            Objects.requireNonNull(
                                                values[0] instanceof ComplexValue complex
                                                    ? complex.real()
                                                    : values[0]))
                                        .data()
                                        .shape()))
                        .giving(lengths),
                    List.of(array));
    List<Operand> shape =
        tuple.parts().stream().map(length -> Objects.requireNonNull(length.scalar())).toList();
    super.checkLengths(
        node, new PartialValue.View(List.of(), Constant.i64(0), Constant.i64(0), shape, shape));
    return array;
  }
}
