package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import dev.heddle.tck.generated.ScalarType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Runs of statements, and the branches and loops that hold them. Every loop ends. */
final class Blocks {
  private static final int MAX_NESTING = 3;
  private static final int MAX_REPEATS = 4000;

  /** Once these are used up, no more blocks open, which keeps the program short. */
  private int blocksLeft = 3;

  private final ScriptGenerator generator;
  private final Dice dice;

  Blocks(ScriptGenerator generator) {
    this.generator = generator;
    dice = generator.dice;
  }

  /**
   * The loop that runs most of the program. It changes the newest variable, and makes the mistake,
   * if there is one.
   */
  Code mainLoop(Place place) {
    Named newest = place.assignable().getLast();
    int trips = place.repeats > 8 ? 2 : dice.between(2, 5);
    return counted(
        place,
        trips,
        inside -> {
          List<Code> statements = new ArrayList<>();
          int count = dice.between(3, 4);
          int mistakeAt = dice.below(count);
          for (int i = 0; i < count; i++) {
            if (i == mistakeAt) {
              generator.mistakes.take(inside).ifPresent(statements::add);
            }
            statements.add(
                i == 0 ? generator.assignments.reassignment(newest, inside) : statement(inside));
          }
          inside
              .all(Form.Declared.class)
              .forEach(function -> statements.add(generator.functions.use(function, inside)));
          showNew(place, inside).ifPresent(statements::add);
          return new Code.Block(statements);
        });
  }

  Code block(Place inside, int count) {
    Place before = inside.block(1);
    List<Code> statements = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      statements.add(statement(inside));
      if (dice.oneIn(6)) {
        generator.mistakes.take(inside).ifPresent(statements::add);
      }
    }
    showNew(before, inside).ifPresent(statements::add);
    return new Code.Block(statements);
  }

  /** Prints the variables that a block declared, since nothing after it reads them. */
  private Optional<Code> showNew(Place before, Place after) {
    List<Named> added =
        after.assignable().stream().filter(each -> !before.variables().contains(each)).toList();
    if (added.isEmpty()) {
      return Optional.empty();
    }
    Code print = generator.values.printed(added);
    return Optional.of(
        after.light() ? Code.of("if $ % 61 == 1 { $ }", after.counter, print) : print);
  }

  private Code statement(Place place) {
    Assignments assignments = generator.assignments;
    int choice = dice.below(24);
    if (choice < 7 && blocksLeft > 0 && place.nesting < MAX_NESTING) {
      blocksLeft--;
      return choice < 2
          ? branch(place)
          : choice == 2 && !place.global ? generator.functions.any(place) : loop(place);
    }
    return switch (choice) {
      case 7, 8 -> jump(place);
      case 9, 10, 11 -> assignments.declaration(place);
      case 12 -> place.light() ? assignments.store(place) : output(place);
      case 13, 14, 15, 16, 17 -> assignments.reassignment(place);
      default -> assignments.store(place);
    };
  }

  private Code output(Place place) {
    return switch (dice.below(5)) {
      case 0 ->
          Code.of(
              "assert($ >= 0 or $, $)",
              place.counter,
              generator.scalars.condition(place),
              generator.values.string(place));
      case 1 -> generator.usesArrays ? generator.assignments.freed(place) : Code.of("print()");
      case 2 -> {
        Form pair =
            new Form.Tuple(List.of(new Form.Scalar(generator.anyType()), Form.Loose.STRING));
        yield Code.of(
            "print($ == $)",
            generator.values.of(pair, place, 0),
            generator.values.of(pair, place, 0));
      }
      default ->
          Code.of(
              "print($, $)",
              generator.values.string(place),
              generator.values.of(generator.values.form(place, 1), place, 1));
    };
  }

  private Code jump(Place place) {
    Code late =
        Code.of("$ > $ and $", place.counter, dice.below(3), generator.scalars.condition(place));
    if (place.result.isPresent() && (!place.inLoop || dice.oneIn(3))) {
      return Code.of("if $ { return $ }", late, generator.values.of(place.result.get(), place, 0));
    }
    return Code.of("if $ { $ }", late, dice.pick("break", "continue"));
  }

  private Code branch(Place place) {
    Code condition = generator.scalars.condition(place);
    Code yes = block(place.block(1), dice.between(1, 2));
    if (dice.oneIn(2)) {
      return Code.of("if $ {\n$\n}", condition, yes).or(yes);
    }
    Code second =
        dice.oneIn(3) ? Code.of("if $ ", generator.scalars.condition(place)) : Code.of("");
    Code no = block(place.block(1), 1);
    return Code.of("if $ {\n$\n} else ${\n$\n}", condition, yes, second, no).or(yes, no);
  }

  private Code loop(Place place) {
    int most = Math.max(2, MAX_REPEATS / place.repeats);
    Function<Place, Code> body = inside -> block(inside, dice.between(1, 2));
    int choice = dice.below(8);
    if (choice == 0) {
      Form item = dice.oneIn(2) ? Form.Loose.NUMBER : generator.values.form(place, 0);
      int count = dice.between(1, 3);
      return over(
          generator.values.of(new Form.Tuple(Collections.nCopies(count, item)), place, 0),
          item,
          count,
          place,
          body);
    }
    List<Integer> shape = generator.values.shape(place);
    if (choice < 4 && generator.usesArrays && !place.light() && shape.getFirst() <= most) {
      ScalarType type = generator.anyType();
      Form row =
          shape.size() == 1
              ? new Form.Scalar(type)
              : new Form.Array(type, shape.subList(1, shape.size()));
      return over(
          generator.arrays.of(type, shape, place, dice.below(2)),
          row,
          shape.getFirst(),
          place,
          body);
    }
    return counted(
        place,
        Math.min(
            most,
            dice.oneIn(2)
                ? dice.between(0, 4)
                : dice.oneIn(2) ? shape.getFirst() : dice.between(5, 200)),
        body);
  }

  private Code over(Code items, Form item, int count, Place place, Function<Place, Code> body) {
    Place inside = place.loop(count);
    String name = generator.declare(item, false, inside).name();
    return Code.of(
        "for $ in $ {\n$\n}",
        name,
        items.text().startsWith("(") ? items : Code.of("($)", items),
        body.apply(inside));
  }

  private Code counted(Place place, int trips, Function<Place, Code> body) {
    Place inside = place.loop(trips);
    String name = generator.declare(new Form.Scalar(ScalarType.I64), false, inside).name();
    inside.counter = name;
    String count = generator.shapes.text(trips);
    int step = dice.pick(List.of(1, 3, 5));
    Code heading =
        switch (dice.below(9)) {
          case 0 -> Code.of("$ = 0\nwhile $ < $ {\n$ += 1", name, name, count, name);
          case 1 ->
              Code.of(
                  "$ = 0\nwhile $ < 2 or $ < $ and $ {\n$ += 1",
                  name,
                  name,
                  name,
                  count,
                  generator.scalars.condition(place),
                  name);
          case 2 ->
              Code.of("$ = -1\nwhile true {\n$ += 1; if $ >= $ { break }", name, name, name, count);
          case 3 -> Code.of("for $ in range($, -1, -$) {", name, (trips - 1) * step, step);
          case 4 ->
              Code.of(
                  "for $ in range($ % 2, $, step=$) {", name, place.counter, trips * step, step);
          default -> Code.of("for $ in range($) {", name, count);
        };
    return Code.of("$\n$\n}", heading, body.apply(inside));
  }
}
