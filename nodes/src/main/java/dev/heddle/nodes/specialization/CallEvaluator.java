package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Conversions;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.call.Annotation;
import dev.heddle.nodes.tree.call.AnnotationNode;
import dev.heddle.nodes.tree.call.BodyNode;
import dev.heddle.nodes.tree.call.CallNode;
import dev.heddle.nodes.tree.call.MethodCallNode;
import dev.heddle.nodes.tree.call.ParameterNode;
import dev.heddle.nodes.tree.index.IndexNode;
import dev.heddle.nodes.tree.variable.WriteLocalNode;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.AtomicFunction;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Evaluates calls. Every function is inlined. */
class CallEvaluator {
  static final int MAX_DEPTH = 200;

  private final PartialEvaluator pe;
  private final IrBuilder ir;

  CallEvaluator(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  PartialValue evaluate(CallNode node) {
    PartialValue callee = pe.expressions().value(node.callee());
    Supplier<List<PartialValue>> arguments =
        () -> IntStream.range(0, node.count()).mapToObj(i -> argument(node, i, callee)).toList();
    boolean isMessage =
        callee instanceof Static(Object known)
            && (known == Builtin.PRINT || known == Builtin.ASSERT || known == Builtin.FAIL);
    return invoke(
        callee, isMessage ? pe.messages().composing(arguments) : arguments.get(), node.names());
  }

  PartialValue evaluate(MethodCallNode node) {
    List<PartialValue> operands = pe.expressions().operands(node.operands());
    return pe.flow()
        .dispatch(
            operands.getFirst(),
            receiver -> method(node, receiver, operands.subList(1, operands.size())));
  }

  PartialValue method(MethodCallNode node, PartialValue receiver, List<PartialValue> arguments) {
    return receiver instanceof PartialValue.ArrayLike || ComplexOperations.isComplexArray(receiver)
        ? call(
            node.ofBuiltin(),
            new LibraryCalls(pe, ir).constant(node.builtin()),
            Stream.concat(Stream.of(receiver), arguments.stream()).toList())
        : call(node.ofMember(), pe.expressions().member(receiver, node.name()), arguments);
  }

  /** The node's own operands are not looked at. */
  PartialValue call(CallNode node, PartialValue callee, List<PartialValue> arguments) {
    return invoke(callee, arguments, node.names());
  }

  private PartialValue argument(CallNode node, int index, PartialValue callee) {
    ExpressionNode argument = node.argument(index);
    if (index == 0
        && callee instanceof Static(AtomicFunction _)
        && HeddleNode.unwrap(argument) instanceof IndexNode element) {
      return pe.at(
          element, () -> pe.views().place(element, pe.expressions().value(element.target())));
    }
    return callee instanceof Compound
        ? pe.expressions().named(argument)
        : pe.expressions().operand(argument);
  }

  /** The arguments may be literals. */
  PartialValue invoke(PartialValue function, List<PartialValue> arguments, List<String> names) {
    return pe.flow()
        .dispatch(
            function,
            callee ->
                switch (callee) {
                  case Compound(FunctionCode code, List<PartialValue> captured) ->
                      new NanChecks(pe, ir)
                          .ofCall(
                              code,
                              arguments,
                              inline(
                                  code,
                                  captured,
                                  code.parameters().bind(withDefaultTypes(arguments), names)));
                  case Static(Object builtin) ->
                      new KernelBuiltins(pe, ir).call(builtin, arguments, names);
                  default -> throw ValueKinds.cannotBe(callee.describe(), "called");
                });
  }

  List<PartialValue> withDefaultTypes(List<PartialValue> arguments) {
    return arguments.stream().map(PartialValue::withDefaultType).toList();
  }

  /** Inlines a function of the prelude that gives a scalar. */
  Operand prelude(Closure function, List<Variable> arguments) {
    FunctionCode code = function.code();
    PartialValue result =
        inline(
            code,
            List.of(),
            code.parameters().bind(arguments.stream().map(PartialValue::of).toList(), List.of()));
    return Objects.requireNonNull(result.scalar(), code.name());
  }

  PartialValue inline(
      FunctionCode code, List<PartialValue> captured, Arguments<PartialValue> arguments) {
    pe.noteCall(code);
    Activation callee = new Activation(pe, code, pe.frame());
    if (callee.depth() > MAX_DEPTH && !code.span().source().isInternal()) {
      throw HeddleError.rule(
              "the recursion of `"
                  + code.name()
                  + "` is more than "
                  + MAX_DEPTH
                  + " calls deep in a kernel")
          .withHint("in a kernel, static values must end a recursion; write a loop instead");
    }
    PartialValue result =
        pe.within(
            callee,
            () -> {
              enter(callee, captured, arguments);
              return pe.flow()
                  .block(
                      Label.Kind.RETURN,
                      () -> {
                        pe.statements().run(BodyNode.of(code).block());
                        callee.markEnd();
                      });
            });
    return ControlFlowBuilder.usable(result, "the result of `" + code.name() + "`");
  }

  /**
   * As {@link BodyNode} does. The site is still the call's, where an unfit argument is reported.
   */
  void enter(Activation frame, List<PartialValue> captured, Arguments<PartialValue> arguments) {
    FunctionCode code = frame.code();
    for (int i = 0; i < code.captures().size(); i++) {
      frame.set(code.captures().get(i).slot(), captured.get(i));
    }
    if (BodyNode.of(code).selfSlot() >= 0) {
      frame.set(BodyNode.of(code).selfSlot(), new Compound(code, captured));
    }
    List<ParameterNode> parameters = BodyNode.of(code).parameters();
    for (ParameterNode parameter : parameters) {
      int slot = parameter.slot();
      AnnotationNode annotation = parameter.annotation();
      PartialValue value =
          arguments.has(slot)
              ? arguments.get(slot)
              : pe.expressions().value(parameter.defaultValue());
      frame.set(
          slot,
          annotation == null
              ? pe.arrays().named(value)
              : conformed(annotation, pe.arrays().stored(value)));
    }
    for (ParameterNode parameter : parameters) {
      AnnotationNode annotation = parameter.annotation();
      if (annotation != null && annotation.annotation().hasLengths()) {
        frame.set(parameter.slot(), withLengths(annotation, frame.peek(parameter.slot())));
      }
    }
  }

  private PartialValue conformed(AnnotationNode node, PartialValue value) {
    return pe.flow().dispatch(value, each -> conform(node, each));
  }

  PartialValue withLengths(AnnotationNode node, PartialValue value) {
    return node.annotation().hasLengths()
        ? pe.flow().dispatch(value, each -> checkLengths(node, each))
        : value;
  }

  /** The record with each field that the annotation names put through {@code change}. */
  private static PartialValue eachField(
      AnnotationNode node,
      PartialValue value,
      BiFunction<AnnotationNode, PartialValue, PartialValue> change) {
    if (!(value instanceof Compound(PartialValue.Fields kind, List<PartialValue> parts))) {
      throw node.annotation().notRecord(value.describe());
    }
    List<PartialValue> changed = new ArrayList<>(parts);
    for (String name : node.fieldNames()) {
      int position = kind.names().indexOf(name);
      if (position < 0) {
        throw node.annotation().lacks(name, kind.names());
      }
      changed.set(position, change.apply(node.field(name), parts.get(position)));
    }
    return new Compound(kind, changed);
  }

  PartialValue conform(AnnotationNode node, PartialValue value) {
    Annotation annotation = node.annotation();
    if (annotation.isRecord()) {
      return eachField(node, value, this::conformed);
    }
    if (ComplexOperations.is(value) || (annotation.isComplex() && annotation.rank() == 0)) {
      return new ComplexOperations(pe, ir).conform(annotation, value);
    }
    ScalarType type = annotation.type();
    Operand scalar = value.scalar();
    if (annotation.rank() == 0 && type != null) {
      if (scalar == null || !Conversions.isImplicit(scalar.type(), type)) {
        throw annotation.scalarMisfit(scalar != null, value.describe());
      }
      return PartialValue.of(ir.convert(scalar, type));
    }
    if (!(value instanceof View view)) {
      throw annotation.notArray(value.describe());
    }
    if (!annotation.fitsArray(view.type(), view.rank())) {
      throw annotation.arrayMisfit(view.type(), view.rank());
    }
    return view;
  }

  /** Gives the view with the static lengths that the annotation adds. */
  PartialValue checkLengths(AnnotationNode node, PartialValue array) {
    Annotation annotation = node.annotation();
    if (annotation.isRecord()) {
      return eachField(node, array, this::withLengths);
    }
    if (ComplexOperations.isComplexArray(array)) {
      return ComplexOperations.map((Compound) array, part -> checkLengths(node, part));
    }
    // A unit also has cases that the value cannot have once it conforms.
    if (!(array instanceof View view && view.rank() == annotation.rank())) {
      throw annotation.notArray(array.describe());
    }
    List<Operand> shape = new ArrayList<>(view.shape());
    for (int i = 0; i < shape.size(); i++) {
      int axis = i;
      WriteLocalNode defined = node.defined(axis);
      ExpressionNode required = node.required(axis);
      if (defined != null) {
        pe.frame().set(defined.slot(), PartialValue.of(shape.get(axis)));
      } else if (required != null) {
        Operand wanted = pe.scalars().decisive(pe.expressions().value(required), "a length");
        String written = required.span().text();
        pe.messages()
            .check(
                ir.apply(Op.EQ, shape.get(axis), wanted),
                List.of(shape.get(axis), wanted),
                values -> annotation.wrongLength(axis, values.value(), written, values.value()));
        if (wanted instanceof Constant(var _, long length) && length >= 0) {
          shape.set(axis, wanted);
        }
      }
    }
    return view.with(view.offset(), shape, view.strides());
  }
}
