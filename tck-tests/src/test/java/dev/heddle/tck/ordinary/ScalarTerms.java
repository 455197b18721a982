package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import dev.heddle.tck.generated.ScalarType;
import java.util.List;

/** Scalar expressions of a requested type. None fails, but a call in one may have effects. */
final class ScalarTerms {
  private final ScriptGenerator generator;
  private final Dice dice;

  ScalarTerms(ScriptGenerator generator) {
    this.generator = generator;
    dice = generator.dice;
  }

  Code of(ScalarType type, Place place, int depth) {
    return (depth <= 0 ? leaf(type, place) : compound(type, place, depth - 1))
        .or(Code.of("$(1)", type));
  }

  Code condition(Place place) {
    return dice.oneIn(2)
        ? Code.of("($ % $ $ 1)", place.counter, dice.between(2, 3), dice.pick("==", "!="))
        : of(ScalarType.BOOL, place, 1);
  }

  /** An {@code i64} from 0 up to, but not including, the bound, which is positive. */
  Code below(int bound, Place place) {
    List<Named> numbers = place.all(Form.Scalar.class);
    if (dice.oneIn(4) || numbers.isEmpty()) {
      return Code.of("$", dice.below(bound));
    }
    Code value =
        dice.oneIn(3) ? Code.of("i64($)", dice.pick(numbers).name()) : Code.of(place.counter);
    return Code.of("$ % $", value, generator.shapes.text(bound)).or(Code.of("0"));
  }

  private Code compound(ScalarType type, Place place, int depth) {
    List<Named> callable =
        place.all(Form.Declared.class).stream()
            .filter(each -> !place.light() || ((Form.Declared) each.form()).light())
            .toList();
    int choice = dice.below(12);
    if (choice < 2 && place.mayCall && !callable.isEmpty()) {
      return read(dice.pick(callable), type, place);
    }
    if (choice == 2) {
      Code yes = of(type, place, depth);
      Code no = of(type, place, depth);
      return Code.of(
              dice.pick("($ ? $ : $)", "($ ? $ : $)", "where($, $, $)"), condition(place), yes, no)
          .or(yes, no);
    }
    if (choice == 3 && type != ScalarType.BOOL) {
      return Code.of(
          "($ $ $)",
          of(type, place, depth),
          dice.pick("+", "*", "-"),
          dice.pick("K", "(K + 2)", type.isFloat() ? "pi" : "1"));
    }
    if (choice >= 4 && choice < 7 && generator.usesArrays && !place.light()) {
      return generator.arrays.reduced(type, List.of(), place, depth);
    }
    return generator.operations.of(type, wanted -> of(wanted, place, depth));
  }

  private Code leaf(ScalarType type, Place place) {
    List<Named> variables =
        place.all(Form.class).stream()
            .filter(each -> !(each.form() instanceof Form.Declared))
            .toList();
    if (variables.isEmpty() || dice.oneIn(8)) {
      return literal(type);
    }
    // The later of two, since the newest variables are those that vary most.
    int index = Math.max(dice.below(variables.size()), dice.below(variables.size()));
    return read(variables.get(index), type, place);
  }

  private Code literal(ScalarType type) {
    return Code.of("$($)", type, type.literal(dice));
  }

  /** A scalar that depends on the value. */
  Code read(Named value, ScalarType type, Place place) {
    String name = value.name();
    return switch (value.form()) {
      case Form.Scalar(ScalarType own) -> ScriptGenerator.converted(value.code(), own, type);
      case Form.Array array ->
          array.size() == 0 || dice.oneIn(12)
              ? Code.of("$($.$)", type, name, dice.pick("size", "rank", "shape[0]", "shape[-1]"))
              : ScriptGenerator.converted(
                  generator.views.element(name, array, place), array.type(), type);
      case Form.Tuple _, Form.Fields _ -> read(dice.pick(value.leaves().toList()), type, place);
      case Form.Lambda(ScalarType parameter, ScalarType result) ->
          place.mayCall
              ? ScriptGenerator.converted(
                  Code.of(
                      dice.pick("$($)", "$($)", "apply($, $)"),
                      name,
                      Code.of("$($)", parameter, place.counter)),
                  result,
                  type)
              : literal(type);
      case Form.Declared function ->
          read(
              new Named(generator.functions.call(value, place).text(), function.result(), false),
              type,
              place);
      case Form.Mixed(List<Form> choices) -> {
        Code code = literal(type);
        for (int i = choices.size() - 1; i >= 0; i--) {
          code =
              Code.of(
                  "$ == $ ? $ : $",
                  value.tag(),
                  i,
                  read(new Named(name, choices.get(i), false), type, place),
                  code);
        }
        yield Code.of("($)", code);
      }
      case Form.Loose.NONE -> Code.of("$($ == none)", type, name);
      case Form.Loose.STRING -> Code.of("$(len($))", type, name);
      case Form.Loose.NUMBER ->
          Code.of(dice.pick("$($)", "$($ * 3)", "$($ / 2)", "$(type($) == f64)"), type, name);
      case Form.Loose.ARRAY ->
          Code.of(
              place.light() ? "$(len($))" : dice.pick("$(sum($))", "$(sum($ * 2))", "$($.rank)"),
              type,
              name);
    };
  }
}
