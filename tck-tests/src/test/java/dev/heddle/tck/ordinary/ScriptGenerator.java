package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import dev.heddle.tck.generated.Operations;
import dev.heddle.tck.generated.ScalarType;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes the program of a seed: some globals, a few functions, and one loop or call that uses them.
 */
final class ScriptGenerator implements Operations.Palette {
  final Dice dice;
  final Shapes shapes;
  final Operations operations;
  final ScalarTerms scalars;
  final ArrayTerms arrays;
  final ViewTerms views;
  final AnyTerms values;
  final Assignments assignments;
  final Blocks blocks;
  final Declarations functions;
  final Mistakes mistakes;

  /** A program without arrays can run longer loops. */
  final boolean usesArrays;

  private final List<ScalarType> favoured;
  private final boolean transcendental;
  private final List<Named> globals = new ArrayList<>();
  private int names;

  private ScriptGenerator(long seed) {
    dice = new Dice(seed);
    shapes = new Shapes(dice);
    usesArrays = !dice.oneIn(5);
    transcendental = dice.oneIn(4);
    favoured =
        List.of(
            dice.pick(ScalarType.NUMBERS),
            dice.pick(List.of(ScalarType.F64, ScalarType.F64, ScalarType.F32, ScalarType.I64)));
    operations = new Operations(dice, this);
    scalars = new ScalarTerms(this);
    arrays = new ArrayTerms(this);
    views = new ViewTerms(this);
    values = new AnyTerms(this);
    assignments = new Assignments(this);
    blocks = new Blocks(this);
    functions = new Declarations(this);
    mistakes = new Mistakes(this);
  }

  static Script generate(long seed) {
    return new ScriptGenerator(seed).script();
  }

  private Script script() {
    Place top = new Place();
    top.repeats = usesArrays ? shapes.weight() : 1;
    List<Code> statements = new ArrayList<>();
    statements.add(
        Code.of(
            "$n = $; m = $; const K = $",
            dice.oneIn(4) ? "const " : "",
            shapes.n,
            shapes.m,
            dice.between(1, 99)));
    statements.add(input(new Form.Scalar(numberType()), top));
    for (int i = usesArrays ? dice.between(1, 3) : 0; i > 0; i--) {
      statements.add(input(new Form.Array(i == 1 ? numberType() : anyType(), shapes.any()), top));
    }
    boolean inFunction = dice.oneIn(2);
    if (!inFunction) {
      statements.add(assignments.declaration(top));
    }
    if (dice.below(5) < 3) {
      statements.add(functions.any(top));
    }
    statements.add(inFunction ? functions.main(top) : blocks.mainLoop(top));
    statements.add(values.printed(top.assignable()));
    List<String> inspections =
        globals.stream().map(each -> values.printed(List.of(each)).text()).toList();
    return new Script(new Code.Block(statements), inspections);
  }

  private Code input(Form form, Place top) {
    Code value = form instanceof Form.Array array ? arrays.filled(array) : values.of(form, top, 0);
    return Code.of("$ = $", declare(form, true, top).name(), value);
  }

  Named declare(Form form, boolean assignable, Place place) {
    Named variable = new Named(name(form instanceof Form.Array ? "a" : "v"), form, assignable);
    place.add(variable);
    if (place.global) {
      globals.add(variable);
    }
    return variable;
  }

  String name(String prefix) {
    return prefix + "_" + names++;
  }

  ScalarType anyType() {
    return dice.oneIn(8) ? ScalarType.BOOL : numberType();
  }

  @Override
  public ScalarType numberType() {
    return dice.pick(dice.oneIn(5) ? ScalarType.NUMBERS : favoured);
  }

  @Override
  public ScalarType integerType() {
    ScalarType type = numberType();
    return type.isInteger()
        ? type
        : dice.oneIn(2) ? ScalarType.I64 : dice.pick(ScalarType.INTEGERS);
  }

  @Override
  public ScalarType floatType() {
    ScalarType type = numberType();
    return type.isFloat() ? type : dice.pick(List.of(ScalarType.F32, ScalarType.F64));
  }

  @Override
  public boolean transcendental() {
    return transcendental;
  }

  static Code joined(List<Code> items) {
    return items.stream().reduce((a, b) -> Code.of("$, $", a, b)).orElse(Code.of(""));
  }

  static Code converted(Code value, ScalarType from, ScalarType to) {
    return from == to ? value : Code.of("$($)", to, value);
  }
}
