package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The arrays and scalars that a kernel is given. Inputs are never written, and each work-item
 * writes its own cells only, which rules out races.
 */
final class Memory {
  private static final int POOL_SIZE = 17;
  private static final int TABLE_ROWS = 7;

  /** An element that no other work-item touches. */
  record Cell(ScalarType type, String place) {}

  private final Generator generator;
  private final Map<String, String> made = new HashMap<>();
  private final List<Cell> readable = new ArrayList<>();

  Memory(Generator generator) {
    this.generator = generator;
  }

  /** At least 8, and enough for any index that {@link #load} computes from {@code id}. */
  int lineLength() {
    return 2 * generator.range.size() + 6;
  }

  /** A rank-1 input. Helpers see no parameters, so they read a global one. */
  String line(ScalarType type, Scope scope) {
    String global = once("line " + type, () -> input(type, List.of(lineLength())));
    return scope.inKernel()
        ? once("line parameter " + type, () -> parameterOrGlobal(global))
        : global;
  }

  /** A view whose static length is the program's row length. */
  Code row(ScalarType type, Scope scope) {
    int length = generator.rowLength;
    if (!scope.inKernel() || generator.dice.oneIn(3)) {
      return Code.of("$[1:$]", once("short " + type, () -> input(type, List.of(12))), length + 1);
    }
    String table =
        once(
            "table " + type,
            () ->
                readOnly(
                    input(type, List.of(TABLE_ROWS, length)),
                    generator.dice.pick(
                        "[_, " + length + "]",
                        type + "[_, const " + generator.fresh("width") + "]")));
    return Code.of("$[$]", table, generator.expressions.below(TABLE_ROWS, scope));
  }

  /** An input whose lengths the kernel does not know. */
  String array(ScalarType type, List<Integer> shape) {
    return once("array " + type + shape, () -> parameterOrGlobal(input(type, shape)));
  }

  /** Likewise, of integers below {@link Length#SIDE}; rarely that too, which is out of bounds. */
  String indices(List<Integer> shape) {
    return once(
        "indices " + shape,
        () -> {
          String integers = input(generator.integerType(), shape);
          int bound = generator.dice.oneIn(12) ? Length.SIDE + 1 : Length.SIDE;
          String name = generator.fresh("g");
          generator.define(name, Code.of("$ = $ % $", name, integers, bound), "");
          return parameterOrGlobal(name);
        });
  }

  private String parameterOrGlobal(String global) {
    return generator.dice.oneIn(6) ? global : readOnly(global, "");
  }

  /** Makes an output, and gives the work-item's part of it, which may be read too. */
  String own(ScalarType type, List<Integer> shape) {
    List<Integer> all = new ArrayList<>(shape);
    all.addFirst(generator.range.size());
    return generator.parameter(generator.dice.pick("rw", ""), "", result(type, all)) + "[id]";
  }

  Code load(ScalarType type, Scope scope) {
    Dice dice = generator.dice;
    Range range = generator.range;
    if (scope.seesWorkItem() && dice.oneIn(8)) {
      return new RowCode(generator).load(type, scope);
    }
    return switch (scope.seesWorkItem() ? dice.below(12) : dice.below(3)) {
      case 0 -> Code.of(scalar(type, scope));
      case 1 -> Code.of("$[$]", line(type, scope), dice.between(-2, 7));
      case 2, 3 ->
          Code.of("$[$]", line(type, scope), generator.expressions.below(lineLength(), scope));
      case 4 -> Code.of("$[$ - id]", line(type, scope), range.size());
      case 5 -> Code.of("$[2 * id + $]", line(type, scope), dice.below(3));
      case 6, 7 ->
          Code.of(
              "$[$]",
              once("grid " + type, () -> readOnly(input(type, range.shape()), "")),
              range.indices());
      case 8 ->
          Code.of("$[$ + $]", line(type, scope), dice.pick(range.axes()).index(), dice.below(3));
      default -> Code.of("$[id + $]", line(type, scope), dice.below(6));
    };
  }

  private String scalar(ScalarType type, Scope scope) {
    Dice dice = generator.dice;
    String name = generator.fresh("g");
    generator.define(name, Code.of("$ = $($)", name, type, type.literal(dice)), "");
    return !scope.inKernel() || dice.oneIn(3)
        ? name
        : generator.parameter(dice.oneIn(8) ? "const" : "", dice.pick("", type.toString()), name);
  }

  /** Makes an output, and gives the place of the work-item's element. */
  String output(ScalarType type) {
    Dice dice = generator.dice;
    int size = generator.range.size();
    return switch (dice.below(8)) {
      case 0 -> written(type, List.of(size)) + "[" + (size - 1) + " - id]";
      case 1 -> written(type, List.of(size, 2)) + "[id, 1]";
      case 2 -> written(type, List.of(2 * size)) + "[2 * id]";
      // The factor is a prime that divides no range's size, so this is a permutation.
      case 3 -> written(type, List.of(size)) + "[id * 1009 % " + size + "]";
      case 4, 5 -> written(type, generator.range.shape()) + "[" + generator.range.indices() + "]";
      default -> written(type, List.of(size)) + "[id]";
    };
  }

  /** Makes an output, and gives the work-item's row of it. */
  String outputRow(ScalarType type) {
    return written(type, List.of(generator.range.size(), generator.rowLength)) + "[id]";
  }

  /** Cells that may be read too. Two of them lie in arguments that overlap. */
  List<Cell> readableCells() {
    if (readable.isEmpty()) {
      ScalarType type = generator.anyType();
      int size = generator.range.size();
      String array = result(type, List.of(size, 2));
      readable.add(new Cell(type, generator.parameter("rw", "", array) + "[id, 0]"));
      readable.add(
          new Cell(
              type,
              switch (generator.dice.below(4)) {
                case 0 -> generator.parameter("rw", "", array) + "[id, 0]";
                case 1 ->
                    generator.parameter("", "", array + "[::-1, 0]") + "[" + (size - 1) + " - id]";
                case 2 -> generator.parameter("rw", "", array + ".T") + "[id % 2, id]";
                default -> generator.parameter("", "", array + "[:, 1]") + "[id]";
              }));
    }
    return readable;
  }

  /** A view of a new array, all of which is printed after the launch. */
  String result(ScalarType type, List<Integer> shape) {
    return view(type, shape, true);
  }

  private String written(ScalarType type, List<Integer> shape) {
    return generator.parameter(generator.dice.pick("write", "rw", ""), "", result(type, shape));
  }

  private String readOnly(String argument, String annotation) {
    return generator.parameter(generator.dice.pick("read", ""), annotation, argument);
  }

  String input(ScalarType type, List<Integer> shape) {
    return view(type, shape, false);
  }

  private String view(ScalarType type, List<Integer> shape, boolean printed) {
    Dice dice = generator.dice;
    List<Integer> stored = new ArrayList<>(shape);
    String leading = "[" + ":, ".repeat(shape.size() - 1);
    String selection =
        switch (dice.below(10)) {
          case 0 -> "[::-1]";
          case 1 -> leading + "::-1]";
          case 2 -> {
            stored.add(2 * stored.removeLast());
            yield leading + "::2]";
          }
          case 3 -> {
            stored.add(2 + stored.removeLast());
            yield leading + "1:-1]";
          }
          case 4 -> {
            stored = stored.reversed();
            yield ".T";
          }
          default -> "";
        };
    int size = stored.stream().reduce(1, Math::multiplyExact);
    String lengths = String.join(", ", stored.stream().map(String::valueOf).toList());
    Code elements = Code.of("cycle($, $, $)", pool(type), size, dice.between(1, POOL_SIZE - 1));
    String name = generator.fresh("g");
    generator.define(
        name,
        Code.of("$ = reshape($, ($,))", name, elements, lengths),
        printed ? printing(name, size) : "");
    if (selection.isEmpty()) {
      return name;
    }
    String view = generator.fresh("g");
    generator.define(view, Code.of("$ = $$", view, name, selection), "");
    return view;
  }

  /** Arrays of over 1,000 elements would print abbreviated. */
  static String printing(String array, int size) {
    return size <= 1000
        ? "print(" + array + ")"
        : Code.of(
                "for at in range(0, $, 1000) { print(reshape($, $)[at:min(at + 1000, $)]) }",
                size,
                array,
                size,
                size)
            .text();
  }

  private String pool(ScalarType type) {
    return once(
        "pool " + type,
        () -> {
          Dice dice = generator.dice;
          String name = "pool_" + type;
          Code rest = Code.commaSeparated(POOL_SIZE - 1, () -> Code.of(type.literal(dice)));
          generator.define(
              name, Code.of("$ = [$($), $]", name, type, type.literal(dice), rest), "");
          return name;
        });
  }

  /** Not {@code computeIfAbsent}, which forbids making one thing while making another. */
  private String once(String key, Supplier<String> maker) {
    String name = made.get(key);
    if (name == null) {
      name = maker.get();
      made.put(key, name);
    }
    return name;
  }
}
