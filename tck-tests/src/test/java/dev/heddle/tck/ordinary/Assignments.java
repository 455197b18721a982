package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import dev.heddle.tck.generated.ScalarType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The statements that change a variable or an array. */
final class Assignments {
  private final ScriptGenerator generator;
  private final Dice dice;

  Assignments(ScriptGenerator generator) {
    this.generator = generator;
    dice = generator.dice;
  }

  private int depth() {
    return dice.pick(List.of(0, 1, 1, 1, 2));
  }

  Code declaration(Place place) {
    AnyTerms values = generator.values;
    if (dice.oneIn(3)) {
      return mixed(place);
    }
    Form form = values.form(place, 2);
    return bind(form, values.of(form, place, depth()), place);
  }

  /** Gives the value a new name, or perhaps each of its items one. */
  Code bind(Form form, Code value, Place place) {
    List<Form> targets =
        form instanceof Form.Tuple(List<Form> items) && items.size() > 1 && dice.oneIn(2)
            ? items
            : List.of(form);
    return Code.of(
        "$ = $",
        ScriptGenerator.joined(
            targets.stream().map(each -> generator.declare(each, true, place).code()).toList()),
        value);
  }

  private Code mixed(Place place) {
    List<Form> choices = new ArrayList<>(generator.values.forms(dice.between(1, 2), place, 1));
    choices.add(dice.oneIn(3) ? Form.Loose.NONE : generator.values.form(place, 1));
    Collections.rotate(choices, dice.below(3));
    Code first = generator.values.of(choices.getFirst(), place, 0);
    Named variable = generator.declare(new Form.Mixed(choices), true, place);
    return dice.oneIn(3)
        ? Code.of("$ = -1", variable.tag())
        : Code.of("$, $ = $, 0", variable.name(), variable.tag(), first);
  }

  Code reassignment(Place place) {
    List<Named> variables =
        place.assignable().stream().filter(each -> !place.light() || isLight(each.form())).toList();
    if (variables.isEmpty()) {
      return declaration(place);
    }
    return reassignment(
        variables.get(Math.max(dice.below(variables.size()), dice.below(variables.size()))), place);
  }

  Code reassignment(Named variable, Place place) {
    String name = variable.name();
    Form form = variable.form();
    if (form instanceof Form.Mixed(List<Form> choices)) {
      int choice = dice.below(choices.size());
      int next = (choice + 1) % choices.size();
      Code value = generator.values.of(choices.get(choice), place, 1);
      return dice.oneIn(2)
          ? Code.of(
              "if $ { $, $ = $, $ }",
              generator.scalars.condition(place),
              name,
              variable.tag(),
              value,
              choice)
          : Code.of(
              "$, $ = $ == $ ? ($, $) : ($, $)",
              name,
              variable.tag(),
              variable.tag(),
              choice,
              generator.values.of(choices.get(next), place, 0),
              next,
              value,
              choice);
    }
    List<Named> alike =
        place.assignable().stream()
            .filter(each -> each.form().equals(form) && !each.equals(variable))
            .toList();
    if (!alike.isEmpty() && dice.oneIn(3)) {
      String other = dice.pick(alike).name();
      return Code.of(
          "$, $ = $, $",
          name,
          other,
          other,
          dice.oneIn(2) ? name : generator.values.of(form, place, 1));
    }
    return switch (form) {
      case Form.Scalar(ScalarType type) ->
          update(variable.code(), type, generator.scalars.of(type, place, depth()));
      case Form.Array array ->
          update(variable.code(), array.type(), generator.values.of(form, place, depth()));
      case Form.Loose.STRING -> Code.of("$ += $", name, generator.values.string(place));
      default -> Code.of("$ = $", name, generator.values.of(form, place, depth()));
    };
  }

  static boolean isLight(Form form) {
    return switch (form) {
      case Form.Array _ -> false;
      case Form.Loose.ARRAY, Form.Loose.STRING -> false;
      case Form.Tuple(List<Form> items) -> items.stream().allMatch(Assignments::isLight);
      case Form.Fields(List<Form> items) -> items.stream().allMatch(Assignments::isLight);
      case Form.Mixed(List<Form> choices) -> choices.stream().allMatch(Assignments::isLight);
      default -> true;
    };
  }

  private Code update(Code target, ScalarType type, Code value) {
    String operator =
        type == ScalarType.BOOL
            ? dice.pick("", "", "&", "|", "^")
            : type.isFloat()
                ? dice.pick("", "", "", "", "+", "+", "+", "-", "*", "/", "%", "//")
                : dice.pick("", "", "", "", "+", "+", "+", "-", "*", "^", "|", "&", "<<", ">>");
    return type != ScalarType.BOOL && dice.oneIn(15)
        ? Code.of("$ $= $", target, dice.pick("//", "%", "**"), dice.between(2, 5))
        : Code.of("$ $= $", target, operator, value);
  }

  /** Writes to the elements of an array. */
  Code store(Place place) {
    List<Named> variables = place.all(Form.Array.class);
    if (variables.isEmpty()) {
      return reassignment(place);
    }
    Named variable = dice.pick(variables);
    Form.Array array = (Form.Array) variable.form();
    ScalarType type = array.type();
    if (place.light() || dice.oneIn(5)) {
      return array.size() == 0
          ? reassignment(place)
          : update(
              generator.views.element(variable.name(), array, place),
              type,
              generator.scalars.of(type, place, depth()));
    }
    int choice = dice.below(12);
    if (choice < 3) {
      return selection(variable.name(), array, place);
    }
    List<Integer> shape = generator.views.shapeWithin(array);
    Code view = view(variable, shape, place);
    Code target =
        view.text().endsWith("]") && !view.text().equals(variable.name())
            ? view
            : Code.of("$[:]", view);
    if (choice == 3 && type != ScalarType.BOOL) {
      Code call =
          Code.of(
              "overwrite($, $)",
              view(variable, generator.views.shapeWithin(array), place),
              generator.scalars.of(type, place, 0));
      return update(
          target,
          type,
          Code.of(
              "$ * 3 + $ - $", view(variable, shape, place), call, view(variable, shape, place)));
    }
    if (choice == 4 && type != ScalarType.BOOL && shape.size() == 1) {
      Code input = generator.arrays.of(type, shape, place, 0);
      // The input is a copy, because overlapping arguments would race.
      return type.isInteger() && shape.getFirst() > 0 && dice.oneIn(2)
          ? Code.of("tally[$](copy($), $[:2])", shape.getFirst(), input, view)
          : Code.of("blend($, copy($), $)", generator.scalars.of(type, place, 0), input, view);
    }
    return update(
        target,
        type,
        choice < 7
            ? view(variable, shape, place)
            : generator.arrays.operand(type, shape, place, depth()));
  }

  /** The shape is one that {@link ViewTerms#shapeWithin} gave, so some try finds a view. */
  private Code view(Named variable, List<Integer> shape, Place place) {
    return Stream.generate(() -> generator.views.of(variable, shape, place))
        .flatMap(Optional::stream)
        .findFirst()
        .orElseThrow();
  }

  private Code selection(String name, Form.Array array, Place place) {
    ScalarType type = array.type();
    List<Integer> shape = array.shape();
    if (shape.getFirst() > 0 && dice.oneIn(2)) {
      int count = generator.shapes.length(array.size() / shape.getFirst());
      return update(
          Code.of("$[$]", name, generator.views.indices(count, shape.getFirst(), place)),
          type,
          generator.arrays.operand(type, Shapes.replaced(shape, 0, count), place, 0));
    }
    if (type != ScalarType.BOOL && dice.oneIn(3)) {
      String mask = name + " > " + dice.below(9);
      return update(
          Code.of("$[$]", name, mask),
          type,
          Code.of("$[$]", generator.arrays.of(type, shape, place, 0), mask));
    }
    int axes = dice.between(1, shape.size());
    Code value =
        axes == shape.size()
            ? generator.scalars.of(type, place, 0)
            : generator.arrays.operand(type, shape.subList(axes, shape.size()), place, 0);
    return update(
        Code.of("$[$]", name, generator.arrays.mask(shape.subList(0, axes), place)), type, value);
  }

  /** Makes an array, reads it and frees it. */
  Code freed(Place place) {
    Form.Array form = new Form.Array(generator.anyType(), generator.values.shape(place));
    Code value = generator.values.of(form, place, 1);
    Named array = generator.declare(form, false, place.block(1));
    return Code.of(
        "$ = copy($); $; free($)",
        array.name(),
        value,
        generator.values.printed(List.of(array)),
        array.name());
  }
}
