package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;

/**
 * Makes a well-formed, race-free and terminating program from a seed. It holds the choices that
 * apply to the whole program, and the parts that write each kind of code, which call one another.
 *
 * <p>Every kernel has the locals {@code id}, its work-item's number, and {@code digest}, into which
 * variables are folded as their blocks end, so that what was computed reaches the output.
 */
final class Generator implements Operations.Palette {
  private static final int ARRAY_PERIOD = 8;
  private static final int SUBGROUP_PHASE = 3;

  /**
   * From this seed on, kernels are short, so that a campaign gets through several times as many.
   */
  private static final long FIRST_SHORT = 1_000_000;

  private final boolean isShort;
  final Dice dice;
  final Range range;
  final int rowLength;
  private final boolean transcendental;

  /** Whether the program is mostly array expressions. Such a one is short, as each is much code. */
  final boolean hasArrayExpressions;

  /** Whether its groups are large, and their subgroups work together. */
  final boolean hasSubgroups;

  final Memory memory = new Memory(this);
  final Expressions expressions = new Expressions(this);
  final Operations operations;
  final Polymorphism polymorphism = new Polymorphism(this);
  final ArrayCode arrays = new ArrayCode(this);
  final Statements statements = new Statements(this);
  final ControlFlow control = new ControlFlow(this);
  final Helpers helpers = new Helpers(this);
  final Cooperation cooperation = new Cooperation(this);
  final ComplexCode complex = new ComplexCode(this);
  final TableCode tables = new TableCode(this);

  private final List<Feature> features = new ArrayList<>();
  private final List<ScalarType> numberTypes = new ArrayList<>();
  private final List<Program.Global> globals = new ArrayList<>();
  private final List<Program.Parameter> parameters = new ArrayList<>();
  private int names;

  /** A program uses a few of these, so that they meet often and it still compiles quickly. */
  enum Feature {
    LOOPS,
    POLYMORPHISM,
    PAIRS,
    ARRAYS,
    HELPERS,
    ACCUMULATORS,
    PRINTING,
    GROUPS,
    COMPLEX,
    TABLES
  }

  private Generator(long seed) {
    dice = new Dice(seed);
    isShort = seed >= FIRST_SHORT;
    operations = new Operations(dice, this);
    for (Feature feature : Feature.values()) {
      if (dice.below(10) < (feature == Feature.LOOPS ? 7 : 3)) {
        features.add(feature);
      }
    }
    for (int i = dice.between(1, 3); i > 0; i--) {
      numberTypes.add(dice.pick(ScalarType.NUMBERS));
    }
    numberTypes.add(dice.pick(List.of(ScalarType.I64, ScalarType.F32, ScalarType.F64)));
    hasSubgroups = seed % ARRAY_PERIOD == SUBGROUP_PHASE;
    if (hasSubgroups) {
      features.addAll(List.of(Feature.GROUPS, Feature.GROUPS));
    }
    range = hasSubgroups ? Range.ofSubgroups(dice) : Range.random(dice, uses(Feature.GROUPS));
    rowLength = dice.pick(List.of(2, 3, 3, 4, 5, 9));
    transcendental = dice.oneIn(8);
    hasArrayExpressions = seed % ARRAY_PERIOD == ARRAY_PERIOD - 1;
  }

  /** The seed of the program with array expressions that has this number. */
  static long arraySeed(long number) {
    return (number + 1) * ARRAY_PERIOD - 1;
  }

  /** The same for the programs with subgroups. */
  static long subgroupSeed(long number) {
    return number * ARRAY_PERIOD + SUBGROUP_PHASE;
  }

  static Program generate(long seed) {
    return new Generator(seed).program();
  }

  private Program program() {
    helpers.defineCommon();
    Code body =
        statements.kernelBody(
            isShort
                ? dice.between(1, 2)
                : hasArrayExpressions ? dice.between(2, 5) : dice.between(5, 11));
    String header = "kernel generated[" + range.indices() + "]";
    String extents = range.extents();
    // Without group operations, a group size is a hint that must change nothing.
    if (range.grouped() || dice.oneIn(10)) {
      if (dice.oneIn(2)) {
        header = "@group(" + range.groupShape() + ")\n" + header;
      } else {
        extents += ", group=(" + range.groupShape() + ",)";
      }
    }
    return new Program(globals, parameters, header, body, extents);
  }

  boolean uses(Feature feature) {
    return features.contains(feature);
  }

  List<Feature> features() {
    return features;
  }

  @Override
  public ScalarType numberType() {
    return dice.pick(numberTypes);
  }

  @Override
  public boolean transcendental() {
    return transcendental;
  }

  ScalarType anyType() {
    return dice.oneIn(7) ? ScalarType.BOOL : numberType();
  }

  @Override
  public ScalarType integerType() {
    ScalarType type = numberType();
    return type.isInteger() ? type : dice.pick(ScalarType.INTEGERS);
  }

  @Override
  public ScalarType floatType() {
    ScalarType type = numberType();
    return type.isFloat() ? type : dice.pick(List.of(ScalarType.F32, ScalarType.F64));
  }

  String fresh(String prefix) {
    return prefix + ++names;
  }

  void define(String name, Code definition, String epilogue) {
    globals.add(new Program.Global(name, definition, epilogue));
  }

  /** Gives the new parameter's name. The access word and the annotation may be empty. */
  String parameter(String access, String annotation, String argument) {
    String name = fresh("a");
    String declaration =
        (access + " " + name).strip() + (annotation.isEmpty() ? "" : ": " + annotation);
    parameters.add(new Program.Parameter(name, declaration, argument));
    return name;
  }
}
