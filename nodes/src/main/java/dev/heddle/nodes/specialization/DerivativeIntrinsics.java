package dev.heddle.nodes.specialization;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.nodes.library.builtin.Intrinsics;
import dev.heddle.nodes.library.derivative.Adapters;
import dev.heddle.nodes.library.fusion.Intrinsic;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.ValueKinds;
import java.util.Iterator;
import java.util.List;

/**
 * The intrinsics for derivatives in compiled code. Ordinary code is compiled only where none is
 * being taken, and leaves it to the interpreter to start one.
 */
final class DerivativeIntrinsics {
  private final PartialEvaluator pe;
  private final IrBuilder ir;

  DerivativeIntrinsics(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  PartialValue call(Intrinsic intrinsic, List<PartialValue> given) {
    List<PartialValue> arguments = given.stream().map(pe.debug()::undisturbed).toList();
    PartialValue first = arguments.isEmpty() ? Static.NONE : arguments.getFirst();
    PartialValue last = arguments.isEmpty() ? Static.NONE : arguments.getLast();
    Static yes = new Static(true);
    return switch (intrinsic) {
      case DIFFERENTIATING -> new Static(pe.isDifferentiating());
      case CHECKPOINTED -> pe.calls().invoke(first, List.of(), List.of());
      case WITH_RULE ->
          pe.isDifferentiating()
              ? new KernelRule(pe.kernel(), ir, arguments.get(1), last.equals(yes))
                  .call(first, arguments.get(2))
              : pe.calls().invoke(first, List.of(arguments.get(2)), List.of());
      case DETACHED ->
          PartialLeaves.mapParts(
              known(first),
              leaf ->
                  PartialLeaves.isFloat(leaf) ? pe.flow().dispatch(leaf, this::detached) : leaf);
      case WITH_SLOPE, STRONG_MUL ->
          pe.scalars()
              .operate(
                  intrinsic == Intrinsic.WITH_SLOPE ? Op.WITH_SLOPE : Op.STRONG_MUL, arguments);
      case IS_OMITTED -> new Static(first.equals(new Static(Intrinsic.OMITTED)));
      case ZEROS_FOR ->
          PartialLeaves.mapParts(
              first,
              leaf ->
                  PartialLeaves.isFloat(leaf)
                      ? kernel()
                          .arrays()
                          .stored(
                              pe.scalars()
                                  .operate(
                                      Op.WHERE,
                                      List.of(yes, new Static(new Literal.Real(0)), leaf)))
                      : Static.NONE);
      case FLOAT_LEAVES -> PartialValue.tuple(PartialLeaves.floatsOf(known(first)));
      case WITH_LEAVES -> {
        Iterator<PartialValue> next = ((Compound) last).parts().iterator();
        yield PartialLeaves.map(
            known(first), leaf -> PartialLeaves.isFloat(leaf) ? next.next() : Static.NONE);
      }
      case CALLER ->
          new LibraryCalls(pe, ir)
              .constant(
                  Adapters.caller(
                      pe.fusion().prelude(),
                      parametersOf(first),
                      ((Compound) last)
                          .parts().stream()
                              .map(each -> !each.equals(new Static(Intrinsic.OMITTED)))
                              .toList()));
      case LIKE ->
          new Compound(
              Adapters.like(kernel().fusion().prelude(), parametersOf(first)), List.of(last));
      case TRACED ->
          inWorkItem()
              .trace(first, arguments.get(1), arguments.get(2).equals(yes), last.equals(yes));
      case PULL_BACK -> inWorkItem().pullBack(first, last);
      case PUSH_FORWARD -> inWorkItem().pushForward(first, arguments.get(1), last);
      default -> throw ValueKinds.cannotBe("an argument that was not given", "called");
    };
  }

  /**
   * A loop of ordinary code must keep its bits, and a work-item adds up weights in another order.
   */
  private KernelDerivatives inWorkItem() {
    if (kernel().isLoop()) {
      throw HeddleError.rule("it is left to the interpreter");
    }
    return new KernelDerivatives(kernel(), ir);
  }

  private KernelEvaluator kernel() {
    if (pe instanceof KernelEvaluator kernel) {
      return kernel;
    }
    throw HeddleError.rule("it is left to the interpreter");
  }

  private static PartialValue known(PartialValue value) {
    if (Callbacks.hasUnknown(value)) {
      throw HeddleError.rule("it is left to the interpreter");
    }
    return value;
  }

  private PartialValue detached(PartialValue leaf) {
    if (!PartialLeaves.isFloat(leaf)) {
      return leaf;
    }
    PartialValue constant =
        pe.isDifferentiating()
            ? pe.scalars().operate(Op.WITH_SLOPE, List.of(leaf, new Static(new Literal.Real(0))))
            : leaf instanceof PartialValue.ArrayLike array
                ? pe.scalars().convert(array, array.type())
                : leaf;
    return pe.arrays().named(constant);
  }

  private static Parameters parametersOf(PartialValue function) {
    if (function instanceof Compound(FunctionCode code, var _)) {
      return code.parameters();
    }
    if (function instanceof Static(Object builtin)) {
      return Intrinsics.parametersOf(builtin);
    }
    throw HeddleError.rule("the function must be static");
  }
}
