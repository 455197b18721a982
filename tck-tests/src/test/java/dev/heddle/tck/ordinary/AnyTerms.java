package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import dev.heddle.tck.generated.ScalarType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses forms, and writes and prints values of any form. */
final class AnyTerms {
  /** An array with more elements prints only its ends. */
  private static final int PRINTED_WHOLE = 1000;

  private final ScriptGenerator generator;
  private final Dice dice;

  AnyTerms(ScriptGenerator generator) {
    this.generator = generator;
    dice = generator.dice;
  }

  /** Any form that one expression can have. */
  Form form(Place place, int depth) {
    int choice = dice.below(depth > 0 ? 16 : 12);
    boolean arrays = generator.usesArrays && !place.light();
    return switch (choice) {
      case 0, 1, 2, 3 ->
          arrays
              ? new Form.Array(generator.anyType(), shape(place))
              : new Form.Scalar(generator.anyType());
      case 4 -> arrays ? Form.Loose.ARRAY : Form.Loose.NUMBER;
      case 5 -> Form.Loose.NUMBER;
      case 6 -> dice.pick(List.of(Form.Loose.STRING, Form.Loose.NONE));
      case 7 -> new Form.Lambda(generator.numberType(), generator.anyType());
      case 12, 13 -> new Form.Tuple(forms(dice.between(1, 3), place, depth - 1));
      case 14, 15 -> new Form.Fields(forms(dice.between(1, 2), place, depth - 1));
      default -> new Form.Scalar(generator.anyType());
    };
  }

  List<Form> forms(int count, Place place, int depth) {
    return Stream.generate(() -> form(place, dice.oneIn(3) ? depth : 0)).limit(count).toList();
  }

  /** Mostly a shape that a variable has, or a view of one. */
  List<Integer> shape(Place place) {
    List<Named> arrays = place.all(Form.Array.class);
    if (arrays.isEmpty() || dice.oneIn(4)) {
      return generator.shapes.any();
    }
    Form.Array array = (Form.Array) dice.pick(arrays).form();
    return dice.oneIn(3) ? generator.views.shapeWithin(array) : array.shape();
  }

  Code of(Form form, Place place, int depth) {
    List<Named> alike =
        place.variables().stream().filter(each -> each.form().equals(form)).toList();
    if (!alike.isEmpty() && dice.oneIn(5)) {
      return dice.pick(alike).code();
    }
    return switch (form) {
      case Form.Scalar(ScalarType type) -> generator.scalars.of(type, place, depth);
      case Form.Array(ScalarType type, List<Integer> shape) ->
          generator.arrays.of(type, shape, place, depth);
      case Form.Tuple(List<Form> items) ->
          Code.of(
              items.size() == 1 ? "($,)" : "($)",
              ScriptGenerator.joined(
                  items.stream().map(item -> of(item, place, depth - 1)).toList()));
      case Form.Fields(List<Form> items) ->
          Code.of(
              "{$}",
              ScriptGenerator.joined(
                  IntStream.range(0, items.size())
                      .mapToObj(i -> Code.of("x$: $", i, of(items.get(i), place, depth - 1)))
                      .toList()));
      case Form.Lambda lambda ->
          dice.oneIn(5)
              ? Code.of(
                  "chained($, $)",
                  lambda(lambda, place),
                  dice.oneIn(2)
                      ? lambda.result()
                      : lambda(new Form.Lambda(lambda.result(), lambda.result()), place))
              : lambda(lambda, place);
      case Form.Loose.NONE -> Code.of("none");
      case Form.Loose.STRING -> string(place);
      case Form.Loose.NUMBER -> number(alike, place, depth);
      case Form.Loose.ARRAY -> looseArray(alike, place, depth);
      case Form.Mixed _, Form.Declared _ ->
          throw new IllegalArgumentException("no expression is a " + form);
    };
  }

  private Code lambda(Form.Lambda lambda, Place place) {
    Place inside = place.function(lambda, Place.HEAVY_REPEATS + 1);
    inside.mayCall = false;
    Named parameter = generator.declare(new Form.Scalar(lambda.parameter()), false, inside);
    return Code.of("($ => $)", parameter.name(), generator.scalars.of(lambda.result(), inside, 1));
  }

  Code string(Place place) {
    List<Named> scalars = place.all(Form.Scalar.class);
    String name = scalars.isEmpty() ? "n" : dice.pick(scalars).name();
    return switch (dice.below(4)) {
      case 0 -> Code.of(dice.pick("\"\"", "\"text\"", "\"\\u{3b1}\""));
      case 1 -> Code.of("(\"is \" + str($))", generator.scalars.of(generator.anyType(), place, 0));
      case 2 -> Code.of("f\"{f64($):$}\"", name, dice.pick(".3f", ".0f", ".2e"));
      default -> Code.of("f\"{$} at {$}\"", name, place.counter);
    };
  }

  private Code number(List<Named> alike, Place place, int depth) {
    ScalarType type = dice.pick(ScalarType.NUMBERS);
    return switch (dice.below(4)) {
      case 0 ->
          Code.of(
              "($ ? $ : $)",
              generator.scalars.condition(place),
              generator.scalars.of(type, place, 0),
              dice.pick("0", "1.5", "K", "f32(0.1)"));
      case 1 ->
          Code.of(
              "($ $)",
              alike.isEmpty() ? place.counter : dice.pick(alike).name(),
              dice.pick("+ 1", "* 0.5", "/ 3", "* f32(1.1)", "// 2"));
      default -> generator.scalars.of(type, place, depth);
    };
  }

  private Code looseArray(List<Named> alike, Place place, int depth) {
    if (!alike.isEmpty() && dice.oneIn(2)) {
      String name = dice.pick(alike).name();
      return Code.of(
          dice.pick(
                  "(@ * 0.5)",
                  "@.T",
                  "@[1:]",
                  "(@ + @[::-1])",
                  "@[@ > 2]",
                  "cumsum(@)",
                  "concat(@, @[:1])")
              .replace("@", name));
    }
    List<Integer> shape = shape(place);
    Code array = generator.arrays.of(generator.numberType(), shape, place, depth - 1);
    return switch (dice.below(3)) {
      case 0 ->
          Code.of(
              "$[$]",
              array,
              generator.arrays.mask(shape.subList(0, dice.between(1, shape.size())), place));
      case 1 -> Code.of("$[:$]", array, place.counter);
      default -> array;
    };
  }

  /** A statement that shows every bit of the variables, but for those inside a NaN. */
  Code printed(List<Named> variables) {
    return Code.of(
        "print($)",
        ScriptGenerator.joined(
            variables.stream()
                .flatMap(Named::leaves)
                .map(each -> shown(each).or(Code.of("0")))
                .toList()));
  }

  private Code shown(Named value) {
    return switch (value.form()) {
      case Form.Array array when array.size() > PRINTED_WHOLE ->
          checksum(value.name(), array.type().isFloat());
      case Form.Loose.ARRAY ->
          Code.of(
              "($.size > $ ? ($, $, $) : $)",
              value.name(),
              PRINTED_WHOLE,
              value.name(),
              checksum(value.name(), true),
              checksum(value.name(), false),
              value.name());
      case Form.Mixed(List<Form> choices) -> {
        Code code = Code.of("none");
        for (int i = choices.size() - 1; i >= 0; i--) {
          List<Code> parts =
              new Named(value.name(), choices.get(i), false).leaves().map(this::shown).toList();
          code = Code.of("$ == $ ? ($) : $", value.tag(), i, ScriptGenerator.joined(parts), code);
        }
        yield code;
      }
      case Form.Lambda lambda -> Code.of("$($(3))", value.name(), lambda.parameter());
      default -> value.code();
    };
  }

  private static Code checksum(String array, boolean floats) {
    return Code.of(
        floats ? "checksum(bitcast(without_nan(f64($)), i64))" : "checksum(i64($))", array);
  }
}
