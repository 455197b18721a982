package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import dev.heddle.tck.generated.ScalarType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Array expressions of a requested type and shape. None fails. */
final class ArrayTerms {
  private final ScriptGenerator generator;
  private final Dice dice;

  ArrayTerms(ScriptGenerator generator) {
    this.generator = generator;
    dice = generator.dice;
  }

  Code of(ScalarType type, List<Integer> shape, Place place, int depth) {
    Code code = depth <= 0 ? leaf(type, shape, place) : compound(type, shape, place, depth - 1);
    return code.or(Code.of("ones($, $)", generator.shapes.text(shape), type));
  }

  /** Something that broadcasts to the shape. */
  Code operand(ScalarType type, List<Integer> shape, Place place, int depth) {
    int axis = dice.below(shape.size());
    return switch (dice.below(7)) {
      case 0 -> generator.scalars.of(type, place, depth);
      case 1 -> of(type, shape.subList(shape.size() - 1, shape.size()), place, depth);
      case 2 -> of(type, Shapes.replaced(shape, axis, 1), place, depth);
      case 3 ->
          Code.of(
              "$[$:$ ? 1 : $]",
              of(type, shape, place, 0),
              ":, ".repeat(axis),
              generator.scalars.condition(place),
              generator.shapes.text(shape.get(axis)));
      default -> of(type, shape, place, depth);
    };
  }

  /** A new array whose elements differ, and which depends on no variable but the lengths. */
  Code filled(Form.Array array) {
    ScalarType type = array.type();
    String size = generator.shapes.text(array.size());
    Code line;
    if (type == ScalarType.BOOL) {
      line = Code.of("(random($, arange($)) < 0.6)", dice.below(99), size);
    } else if (array.size() > 0 && array.size() <= 8 && dice.oneIn(2)) {
      line =
          Code.of(
              "[$($)$]",
              type,
              type.literal(dice),
              IntStream.range(1, array.size())
                  .mapToObj(_ -> ", " + type.literal(dice))
                  .collect(Collectors.joining()));
    } else if (type.isFloat() && dice.oneIn(4)) {
      line = Code.of("linspace($, 7.3, $, $)", dice.between(-9, 5), size, type);
    } else if (type.isFloat() || dice.oneIn(2)) {
      line = Code.of("$(random($, arange($)) * 40 - 9)", type, dice.below(99), size);
    } else {
      line =
          Code.of("$(arange($) * $ - 5)", type, size, dice.pick("1", "37", "6364136223846793005"));
    }
    return array.rank() == 1
        ? line
        : Code.of("reshape($, $)", line, generator.shapes.text(array.shape()));
  }

  private Code leaf(ScalarType type, List<Integer> shape, Place place) {
    List<Named> arrays = place.all(Form.Array.class);
    for (int tries = 0; tries < 5 && !arrays.isEmpty(); tries++) {
      Named variable = dice.pick(arrays);
      ScalarType own = ((Form.Array) variable.form()).type();
      Optional<Code> view =
          own == type || tries > 1 ? generator.views.of(variable, shape, place) : Optional.empty();
      if (view.isPresent()) {
        return ScriptGenerator.converted(view.get(), own, type);
      }
    }
    return dice.oneIn(3) ? made(type, shape, place) : filled(new Form.Array(type, shape));
  }

  private Code made(ScalarType type, List<Integer> shape, Place place) {
    if (shape.getFirst() > 0
        && Shapes.size(shape) > 0
        && Shapes.size(shape) <= 6
        && !dice.oneIn(4)) {
      return literal(type, shape, place);
    }
    String text = generator.shapes.text(shape);
    return dice.oneIn(2)
        ? Code.of("full($, $)", text, generator.scalars.of(type, place, 0))
        : Code.of(dice.pick("zeros($, $)", "ones($, dtype=$)"), text, type);
  }

  private Code literal(ScalarType type, List<Integer> shape, Place place) {
    return shape.isEmpty()
        ? generator.scalars.of(type, place, 0)
        : Code.of(
            "[$]",
            Code.commaSeparated(
                shape.getFirst(), () -> literal(type, shape.subList(1, shape.size()), place)));
  }

  private Code compound(ScalarType type, List<Integer> shape, Place place, int depth) {
    int choice = dice.below(20);
    if (choice < 4 && shape.size() < 3) {
      return reduced(type, shape, place, depth);
    }
    if (choice >= 4 && choice < 10) {
      return library(type, shape, place, depth);
    }
    if (choice == 10) {
      return Code.of(
          "where($, $, $)",
          mask(shape, place),
          of(type, shape, place, depth),
          operand(type, shape, place, 0));
    }
    if (type == ScalarType.BOOL) {
      return dice.oneIn(2)
          ? mask(shape, place)
          : Code.of(
              "($$ $ $)",
              dice.pick("", "~"),
              of(type, shape, place, depth),
              dice.pick("&", "|", "^", "=="),
              operand(type, shape, place, depth));
    }
    if (choice < 15) {
      Code whole = of(type, shape, place, depth);
      Code other = operand(type, shape, place, depth);
      String template =
          dice.pick(
              "($ + $)", "($ - $)", "($ * $)", type.isFloat() ? "($ / $)" : "($ ^ $)", "max($, $)");
      return (dice.oneIn(3) ? Code.of(template, other, whole) : Code.of(template, whole, other))
          .or(whole);
    }
    return generator.operations.of(type, wanted -> of(wanted, shape, place, depth));
  }

  Code mask(List<Integer> shape, Place place) {
    ScalarType type = generator.numberType();
    return Code.of(
        "($ $ $)",
        of(type, shape, place, 0),
        dice.pick("<", "<=", ">", ">=", "!=", "=="),
        dice.oneIn(2) ? dice.below(12) : operand(type, shape, place, 0));
  }

  private Code library(ScalarType type, List<Integer> shape, Place place, int depth) {
    Shapes shapes = generator.shapes;
    int axis = dice.below(shape.size());
    return switch (dice.below(11)) {
      case 0 ->
          Code.of(
              "$($)",
              dice.pick("copy", "copy", "zeros_like", "same"),
              of(type, shape, place, depth));
      case 1 -> Code.of("$.T", of(type, shape.reversed(), place, depth));
      case 2 ->
          Code.of(
              "reshape($, $)",
              of(
                  type,
                  dice.oneIn(2) ? shape.reversed() : List.of(Shapes.size(shape)),
                  place,
                  depth),
              shapes.text(shape));
      case 3 -> {
        int first = dice.between(0, shape.get(axis));
        yield Code.of(
            "concat($, $, axis=$)",
            of(type, Shapes.replaced(shape, axis, first), place, depth),
            of(type, Shapes.replaced(shape, axis, shape.get(axis) - first), place, 0),
            axis);
      }
      case 4 ->
          Code.of(
              "$(cumsum($$))",
              type,
              of(type, shape, place, depth),
              shape.size() == 1 ? "" : ", axis=" + axis);
      case 5 -> Code.of("sort($)", of(type, shape, place, depth));
      case 6 ->
          ScriptGenerator.converted(
              Code.of("argsort($)", of(generator.numberType(), shape, place, depth)),
              ScalarType.I64,
              type);
      case 7, 8 -> {
        int rows = Math.max(1, shapes.length(Shapes.size(shape.subList(1, shape.size()))));
        yield Code.of(
            "$[$]",
            of(type, Shapes.replaced(shape, 0, rows), place, 0),
            generator.views.indices(shape.getFirst(), rows, place));
      }
      case 9 -> made(type, shape, place);
      default -> mapped(type, shape, place);
    };
  }

  /** The function is kernel code, so it reads only numbers. */
  private Code mapped(ScalarType type, List<Integer> shape, Place place) {
    boolean tabulated = dice.oneIn(2);
    Place inside = new Place().function(new Form.Scalar(type), Place.HEAVY_REPEATS + 1);
    place.variables().stream()
        .filter(each -> each.form() instanceof Form.Scalar)
        .forEach(inside::add);
    Form parameter = new Form.Scalar(tabulated ? ScalarType.I64 : type);
    Code parameters =
        Code.commaSeparated(
            tabulated ? shape.size() : 1, () -> generator.declare(parameter, false, inside).code());
    Code function = Code.of("($) => $", parameters, generator.scalars.of(type, inside, 1));
    return tabulated
        ? Code.of("tabulate($, $)", generator.shapes.text(shape), function)
        : Code.of("map($, $)", function, of(type, shape, place, 0));
  }

  /** A reduction or a product. With no axes in the shape, it is a scalar. */
  Code reduced(ScalarType type, List<Integer> shape, Place place, int depth) {
    if (dice.oneIn(3)) {
      return product(type, shape, place, depth);
    }
    boolean whole = shape.isEmpty() && !dice.oneIn(8);
    int axis = dice.between(0, shape.size());
    List<Integer> from =
        whole
            ? generator.values.shape(place)
            : Shapes.inserted(shape, axis, generator.shapes.length(Shapes.size(shape)));
    String function =
        Shapes.size(from) == 0
            ? dice.pick("sum", "prod", "any", "all")
            : dice.pick(
                "sum", "sum", "sum", "prod", "mean", "min", "max", "argmin", "argmax", "any",
                "all");
    ScalarType own =
        function.matches("any|all") && dice.oneIn(2)
            ? ScalarType.BOOL
            : dice.oneIn(3) ? generator.anyType() : type;
    Code operand = of(own, from, place, whole ? dice.between(depth, 1 + depth / 2 * 2) : depth);
    if (whole && function.equals("sum") && dice.oneIn(3)) {
      operand =
          Code.of("$[$]", operand, mask(from.subList(0, dice.between(1, from.size())), place));
    }
    return Code.of("$($($$))", type, function, operand, whole ? "" : ", axis=" + axis);
  }

  private Code product(ScalarType type, List<Integer> shape, Place place, int depth) {
    int inner = generator.shapes.length(shape.stream().reduce(1, Math::max));
    int split = shape.size() == 2 ? 1 : dice.between(0, shape.size());
    ScalarType left = type == ScalarType.BOOL ? generator.numberType() : type;
    ScalarType other = dice.oneIn(3) ? dice.pick(ScalarType.NUMBERS) : left;
    ScalarType right =
        ScalarType.NUMBERS.stream().anyMatch(result -> left.promotesTo(other, result))
            ? other
            : left;
    Code product =
        Code.of(
            dice.pick("($ @ $)", "($ @ $)", "dot($, $)"),
            factor(left, Shapes.inserted(shape.subList(0, split), split, inner), place, depth),
            factor(right, Shapes.inserted(shape.subList(split, shape.size()), 0, inner), place, 0));
    return right == type && type.isFloat() ? product : Code.of("$($)", type, product);
  }

  private Code factor(ScalarType type, List<Integer> shape, Place place, int depth) {
    return shape.size() == 2 && dice.oneIn(4)
        ? Code.of("$.T", of(type, shape.reversed(), place, depth))
        : of(type, shape, place, depth);
  }
}
