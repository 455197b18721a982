package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import dev.heddle.tck.generated.ScalarType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Declared functions, recursive ones too, and their calls. */
final class Declarations {
  /** The first parameter of a recursive function, which bounds its depth. */
  private static final String FUEL = "fuel";

  private final ScriptGenerator generator;
  private final Dice dice;

  Declarations(ScriptGenerator generator) {
    this.generator = generator;
    dice = generator.dice;
  }

  /** A function that holds the main loop, and its one call. */
  Code main(Place top) {
    Form result = generator.values.form(top, 1);
    Place inside = top.function(result, 1);
    inside.nesting = 0;
    List<Code> parameters = new ArrayList<>();
    List<Code> arguments = new ArrayList<>();
    for (Named global : top.assignable()) {
      if (dice.below(3) > 0) {
        parameters.add(annotated(generator.declare(global.form(), true, inside)));
        arguments.add(global.code());
      }
    }
    List<Code> statements = new ArrayList<>();
    statements.add(generator.assignments.declaration(inside));
    statements.add(generator.blocks.mainLoop(inside));
    statements.add(generator.values.printed(inside.assignable()));
    Code last = generator.values.of(result, inside, 1);
    Code call = Code.of("main($)", ScriptGenerator.joined(arguments));
    return Code.of(
        "fn main($) {\n$\nreturn $\n}\n$",
        ScriptGenerator.joined(parameters),
        new Code.Block(statements),
        last,
        generator.assignments.bind(result, call, top));
  }

  Code any(Place place) {
    boolean recursive = dice.oneIn(2);
    boolean light = place.light() || dice.oneIn(4);
    Place outside = place.block(light ? Place.HEAVY_REPEATS + 1 : 1);
    Form result = generator.values.form(outside, 1);
    Place inside = outside.function(result, 1);
    inside.repeats = light ? 1000 : Math.max(place.repeats, recursive ? 30 : 8);
    List<Named> parameters = new ArrayList<>();
    if (recursive) {
      inside.counter = generator.name(FUEL);
      parameters.add(new Named(inside.counter, new Form.Scalar(ScalarType.I64), false));
      inside.add(parameters.getFirst());
    }
    for (Form form : generator.values.forms(dice.between(1, 2), outside, 1)) {
      parameters.add(generator.declare(form, true, inside));
    }
    Form.Declared form = new Form.Declared(parameters, dice.oneIn(3), result, light && !recursive);
    List<Code> written = new ArrayList<>(parameters.stream().map(this::annotated).toList());
    if (form.hasDefault()) {
      written.add(
          Code.of(
              "$ = $",
              written.removeLast(),
              generator.values.of(parameters.getLast().form(), outside, 0)));
    }
    Named function = new Named(generator.name("f"), form, false);
    Code signature = ScriptGenerator.joined(written);
    Code code =
        recursive
            ? recursive(function, signature, inside, place.global && dice.oneIn(3))
            : Code.of(
                "fn $($) {\n$\nreturn $\n}",
                function.name(),
                signature,
                generator.blocks.block(inside, dice.between(1, 2)),
                generator.values.of(result, inside, 1));
    place.add(function);
    return code;
  }

  private Code recursive(Named function, Code signature, Place inside, boolean mutual) {
    Form.Declared form = (Form.Declared) function.form();
    String fuel = inside.counter;
    Named callee = mutual ? new Named(generator.name("f"), form, false) : function;
    Code partner =
        mutual
            ? Code.of(
                "\nfn $($) { return $ < 1 ? $ : $ }",
                callee.name(),
                signature,
                fuel,
                generator.values.of(form.result(), inside, 0),
                descent(function, inside))
            : Code.of("");
    Code base =
        Code.of(
            "if $ < 1 or $ < 3 and $ { return $ }",
            fuel,
            fuel,
            generator.scalars.of(ScalarType.BOOL, inside, 1),
            generator.values.of(form.result(), inside, 0));
    Code before = generator.blocks.block(inside, dice.below(2));
    Code first = descent(callee, inside);
    Named inner = generator.declare(form.result(), false, inside);
    Code last =
        switch (form.result()) {
          case Form.Scalar(ScalarType type) when type != ScalarType.BOOL ->
              combined(inner, callee, inside);
          case Form.Array array when array.type() != ScalarType.BOOL ->
              combined(inner, callee, inside);
          default ->
              Code.of(
                  "$ ? $ : $",
                  generator.scalars.condition(inside),
                  inner.name(),
                  generator.values.of(form.result(), inside, 1));
        };
    return Code.of(
        "fn $($) {\n$\n$\n$ = $\nreturn $\n}$",
        function.name(),
        signature,
        base,
        before,
        inner.name(),
        first,
        last,
        partner);
  }

  private Code combined(Named inner, Named callee, Place inside) {
    return Code.of(
        "$ $ $",
        inner.name(),
        dice.pick("+", "-", "* 3 +"),
        dice.oneIn(2) ? descent(callee, inside) : generator.values.of(inner.form(), inside, 1));
  }

  private Code descent(Named function, Place inside) {
    return call(
        function, inside, Code.of("$ - $", inside.counter, dice.between(1, 2)), dice.below(2));
  }

  private Code annotated(Named parameter) {
    if (!dice.oneIn(3)) {
      return parameter.code();
    }
    return switch (parameter.form()) {
      case Form.Scalar(ScalarType type) -> Code.of("$: $", parameter.name(), type);
      case Form.Array(ScalarType type, List<Integer> shape) ->
          Code.of(
              "$: $[$]",
              parameter.name(),
              dice.oneIn(2) ? type : "",
              shape.stream()
                  .map(length -> dice.pick("_", "" + length, parameter.name() + "_is_" + length))
                  .collect(Collectors.joining(", ")));
      default -> parameter.code();
    };
  }

  /** A statement that calls the function and keeps its result. */
  Code use(Named function, Place place) {
    return generator.assignments.bind(
        ((Form.Declared) function.form()).result(), call(function, place), place);
  }

  Code call(Named function, Place place) {
    return call(function, place, Code.of("1 + $", generator.scalars.below(4, place)), 0);
  }

  private Code call(Named function, Place place, Code fuel, int depth) {
    Form.Declared form = (Form.Declared) function.form();
    List<Named> parameters = form.parameters();
    int given = parameters.size() - (form.hasDefault() && dice.oneIn(2) ? 1 : 0);
    int positional = dice.oneIn(3) ? dice.between(0, given) : given;
    List<Code> arguments = new ArrayList<>();
    for (int i = 0; i < given; i++) {
      Named parameter = parameters.get(i);
      Code value =
          parameter.name().startsWith(FUEL)
              ? fuel
              : generator.values.of(parameter.form(), place, depth);
      // Named arguments go in reverse, so that their order is not the parameters'.
      arguments.add(
          Math.min(i, positional),
          i < positional ? value : Code.of("$=$", parameter.name(), value));
    }
    return Code.of(
        dice.oneIn(10) ? "same($)($)" : "$($)", function.name(), ScriptGenerator.joined(arguments));
  }
}
