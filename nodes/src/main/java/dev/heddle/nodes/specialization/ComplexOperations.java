package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Site;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.OperandType;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.library.array.ConcreteReals;
import dev.heddle.nodes.library.array.Products;
import dev.heddle.nodes.library.builtin.LibraryForms;
import dev.heddle.nodes.library.complex.ComplexBuiltins;
import dev.heddle.nodes.library.complex.ComplexMath;
import dev.heddle.nodes.library.complex.Reals;
import dev.heddle.nodes.specialization.PartialValue.ArrayLike;
import dev.heddle.nodes.specialization.PartialValue.Complex;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.tree.call.Annotation;
import dev.heddle.nodes.tree.expression.MemberNode;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Complex values, which are compounds of two parts, for the definitions in {@code library/complex}.
 */
final class ComplexOperations implements Reals<PartialValue> {
  private final PartialEvaluator pe;
  private final IrBuilder ir;
  private final ComplexMath<PartialValue> math = new ComplexMath<>(this);

  ComplexOperations(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  static boolean is(PartialValue value) {
    return value instanceof Compound(Complex _, var _);
  }

  static boolean isComplexArray(PartialValue value) {
    return value instanceof Compound(Complex kind, var _) && kind.rank() > 0;
  }

  static PartialValue constant(ComplexValue number) {
    return new Compound(
        Complex.of(number), List.of(new Static(number.real()), new Static(number.imag())));
  }

  /** The same change to both parts, which may change their rank. */
  static PartialValue map(Compound value, UnaryOperator<PartialValue> change) {
    return join(change.apply(value.parts().getFirst()), change.apply(value.parts().getLast()));
  }

  private static PartialValue join(PartialValue real, PartialValue imag) {
    boolean isSingle =
        (real instanceof ArrayLike array ? array.type() : real.operandType()) == ScalarType.F32;
    return new Compound(
        new Complex(
            isSingle ? ComplexType.C64 : ComplexType.C128,
            real instanceof ArrayLike array ? array.rank() : 0),
        List.of(real, imag));
  }

  /** The steps of a formula are no operations of the program's, to be checked or warned of. */
  private <T extends @Nullable Object> T asLibrary(Supplier<T> work) {
    Site outer = ir.moveTo(new Site(ir.site().span(), ir.site().within(), true));
    try {
      return work.get();
    } finally {
      ir.moveTo(outer);
    }
  }

  /** Null unless it is an operation on complex numbers. */
  @Nullable PartialValue operate(Op op, List<PartialValue> operands) {
    return operands.stream().anyMatch(ComplexOperations::is)
        ? this.<@Nullable PartialValue>asLibrary(() -> math.apply(op, operands))
        : null;
  }

  PartialValue call(
      Object callee,
      Arguments<PartialValue> arguments,
      BiFunction<Object, Arguments<PartialValue>, PartialValue> onReals) {
    return asLibrary(
        new ComplexBuiltins<>(
                this,
                callee,
                arguments,
                (builtin, parts) ->
                    onReals.apply(builtin, parts.map(PartialValue::withDefaultType)))
            ::call);
  }

  /** {@code left @ right}, whether or not either is complex. */
  PartialValue multiply(
      PartialValue left, PartialValue right, BinaryOperator<PartialValue> ofReals) {
    PartialValue extended = new LibraryForms<>(new LibraryCalls(pe, ir)).multiply(left, right);
    if (extended != null) {
      return extended;
    }
    return is(left) || is(right)
        ? call(
            Builtin.DOT,
            Products.operands(left, right),
            (_, both) -> ofReals.apply(both.get(0), both.get(1)))
        : ofReals.apply(left, right);
  }

  PartialValue member(Compound value, String name) {
    if (ComplexValue.MEMBERS.contains(name)) {
      return value.parts().get(ComplexValue.MEMBERS.indexOf(name));
    }
    if (!isComplexArray(value) || !MemberNode.ARRAY_MEMBERS.contains(name)) {
      throw ValueKinds.noMember(value.describe(), name, List.of());
    }
    return switch (name) {
      case "dtype" -> new Static(((Complex) value.kind()).type());
      case "T" -> map(value, part -> pe.expressions().member(part, name));
      default -> pe.expressions().member(value.parts().getFirst(), name);
    };
  }

  /** How a part of the target takes a real value: stored, or with an operator. */
  interface Change {
    void apply(PartialValue part, @Nullable Op op, PartialValue value);
  }

  /** Assigns to what is selected of an array, or with an {@code op} updates it. */
  PartialValue change(
      Compound array,
      @Nullable Op op,
      PartialValue value,
      Supplier<PartialValue> selected,
      Change change) {
    if (op != null && op != Op.ADD && op != Op.SUB) {
      return change(
          array, null, pe.scalars().operate(op, List.of(selected.get(), value)), selected, change);
    }
    return pe.flow()
        .dispatch(
            value,
            each -> {
              change.apply(array.parts().getFirst(), op, math.real(each));
              change.apply(array.parts().getLast(), op, math.imagOrZero(each));
              return Static.NONE;
            });
  }

  /** {@code array op= value}. */
  void update(Compound array, Op op, PartialValue value) {
    change(
        array,
        op,
        value,
        () -> array,
        (part, how, operand) -> {
          if (!(part instanceof PartialValue.View view)) {
            throw MemoryOperations.needsStaticShape();
          } else if (how == null) {
            pe.arrays().assign(view, operand);
          } else {
            pe.arrays().update(view, how, operand);
          }
        });
  }

  /** An array literal, of which {@code ofReals} makes each part if a leaf is complex. */
  PartialValue literal(
      List<PartialValue> leaves, Function<List<PartialValue>, PartialValue> ofReals) {
    if (leaves.stream().noneMatch(ComplexOperations::is)) {
      return ofReals.apply(leaves);
    }
    ArrayLike real = (ArrayLike) ofReals.apply(leaves.stream().map(math::real).toList());
    ComplexType type = ComplexType.of(real.type().computedIn());
    PartialValue imag =
        ofReals.apply(
            leaves.stream()
                .map(leaf -> pe.arrays().stored(math.imagOrZero(math.convert(leaf, type))))
                .toList());
    return join(convert(real, type.part()), convert(imag, type.part()));
  }

  /** As {@link AnnotationNode#conform} does, where the value or the annotation is complex. */
  PartialValue conform(Annotation annotation, PartialValue value) {
    ScalarType part = annotation.type();
    int rank = value instanceof Compound(Complex kind, var _) ? kind.rank() : 0;
    if (value instanceof Compound(Complex kind, var _)
        && annotation.fitsComplexArray(kind.type().part(), rank)) {
      return value;
    }
    OperandType found = math.real(value).operandType();
    if (part != null
        && annotation.isComplex()
        && annotation.rank() == 0
        && found != null
        && found != ScalarType.BOOL) {
      return math.convert(value, ComplexType.of(part));
    }
    throw annotation.complexMisfit(value.describe(), rank);
  }

  @Override
  public PartialValue apply(Op op, List<PartialValue> operands) {
    return pe.scalars().operateOnKnownTypes(op, operands);
  }

  @Override
  public PartialValue convert(PartialValue value, ScalarType to) {
    return value instanceof Static(Literal _)
        ? PartialValue.of(pe.scalars().as(value, to))
        : pe.scalars().convert(value, to);
  }

  @Override
  public PartialValue callPrelude(String name, List<PartialValue> arguments) {
    if (arguments.stream()
        .allMatch(
            each -> math.real(each) instanceof Static && math.imagOrZero(each) instanceof Static)) {
      // What literals give must be static.
      ConcreteReals concrete = new ConcreteReals(pe.fusion());
      return constant(
          (ComplexValue)
              concrete.callPrelude(
                  name,
                  arguments.stream()
                      .map(each ->
                          is(each)
                              ? new ComplexValue(
                                  ((Static) math.real(each)).value(),
                                  ((Static) math.imagOrZero(each)).value())
                              : ((Static) each).value())
                      .toList()));
    }
    return pe.calls()
        .invoke(
            new Compound(pe.fusion().prelude().function("complex.hed", name).code(), List.of()),
            arguments,
            List.of());
  }

  @Override
  public PartialValue of(Object constant) {
    return new Static(constant);
  }

  @Override
  public @Nullable Object known(PartialValue value) {
    return value instanceof Static(Object known) ? known : null;
  }

  @Override
  public PartialValue pair(PartialValue real, PartialValue imag) {
    return join(real, imag);
  }

  @Override
  public @Nullable List<PartialValue> parts(PartialValue value) {
    return value instanceof Compound(Complex _, List<PartialValue> parts) ? parts : null;
  }

  @Override
  public @Nullable OperandType type(PartialValue value) {
    return value instanceof ArrayLike array ? array.type() : value.operandType();
  }

  @Override
  public boolean isArray(PartialValue value) {
    return value instanceof ArrayLike;
  }

  @Override
  public boolean isDifferentiating() {
    return pe.isDifferentiating();
  }

  @Override
  public String describe(PartialValue value) {
    return value.describe();
  }
}
