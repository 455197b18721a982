package dev.heddle.tck.arrays;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Random programs whose value is an array, each with the result of naive loops. */
final class Cases {
  private static final List<int[]> LARGE =
      List.of(
          new int[] {5003},
          new int[] {70, 75},
          new int[] {3, 1500},
          new int[] {1400, 3},
          new int[] {1100, 17},
          new int[] {18, 1, 250},
          new int[] {9, 10, 7, 8});
  private static final List<String> TYPES = List.of("i16", "i32", "i64", "f64");

  private final Random random;
  private final int[] shape;
  private final StringBuilder setup = new StringBuilder();
  private int names;

  /** A large case is compiled; a small one may have empty axes. */
  Cases(long seed, boolean large) {
    random = new Random(new SplittableRandom(seed).nextLong());
    shape =
        large
            ? pick(LARGE)
            : random.ints(1 + random.nextInt(4), 0, 20).map(n -> n == 0 ? 0 : 1 + n % 5).toArray();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  String setup() {
    return setup.toString();
  }

  /** Elements from -50 to 50, with repeats. */
  private Model base(int[] lengths) {
    String name = "a" + names++;
    long salt = random.nextInt(1000);
    setup.append(
        "%s = %s(reshape((arange(%d) + %d) ** 2 %% 1009 %% 101 - 50, %s))\n"
            .formatted(name, pick(TYPES), Model.size(lengths), salt, Model.tuple(lengths)));
    return new Model(
        name,
        lengths,
        LongStream.range(salt, salt + Model.size(lengths))
            .map(k -> k * k % 1009 % 101 - 50)
            .toArray());
  }

  private int[] roomFor(int[] lengths) {
    return Arrays.stream(lengths).map(n -> n + pick(List.of(0, 1, 3, n))).toArray();
  }

  private Model view(int[] lengths) {
    return switch (random.nextInt(4)) {
      case 0 -> base(lengths);
      case 1 -> view(Model.reversed(lengths)).transposed();
      default -> base(roomFor(lengths)).slice(lengths, random);
    };
  }

  /** Lacks some leading axes, and has length 1 on some others. */
  private Model broadcastable() {
    return view(
        Arrays.stream(shape)
            .skip(random.nextInt(shape.length))
            .map(n -> random.nextInt(3) == 0 ? 1 : n)
            .toArray());
  }

  Model broadcasting() {
    Model a = broadcastable();
    Model b = view(shape);
    Model c = broadcastable();
    return Model.tabulate(
        "where(%s < %s, %s * %s, abs(%s) - 7)"
            .formatted(a.text(), c.text(), a.text(), b.text(), c.text()),
        shape,
        p -> a.at(p) < c.at(p) ? a.at(p) * b.at(p) : Math.abs(c.at(p)) - 7);
  }

  Model overlap() {
    Model whole = base(roomFor(shape));
    Model places =
        new Model(
            whole.text(), whole.shape(), LongStream.range(0, whole.values().length).toArray());
    Model target = places.slice(shape, random);
    Model source =
        random.nextInt(4) == 0
            ? target
            : places.slice(
                Arrays.stream(shape).map(n -> n > 0 && random.nextInt(5) == 0 ? 1 : n).toArray(),
                random);
    boolean updates = random.nextBoolean();
    long[] after = whole.values().clone();
    for (int k = 0; k < target.values().length; k++) {
      int place = (int) target.values()[k];
      after[place] =
          (updates ? whole.values()[place] : 0)
              + 2 * whole.values()[(int) source.at(Model.position(shape, k))];
    }
    setup.append("%s %s 2 * %s\n".formatted(target.text(), updates ? "+=" : "=", source.text()));
    return new Model(whole.text(), whole.shape(), after);
  }

  Model reduction() {
    Model source = broadcasting();
    String name =
        Model.size(shape) == 0
            ? "sum"
            : pick(List.of("sum", "sum", "min", "max", "argmin", "argmax"));
    int axis = random.nextInt(shape.length + 1);
    if (axis == shape.length || shape.length == 1) {
      return new Model(
          "[%s(%s)]".formatted(name, source.text()),
          new int[] {1},
          new long[] {reduce(name, source.values())});
    }
    int[] kept = shape.clone();
    kept[axis] = 1;
    return new Model(
        "%s(%s, axis=%d)".formatted(name, source.text(), axis),
        IntStream.range(0, shape.length).filter(k -> k != axis).map(k -> shape[k]).toArray(),
        Model.tabulate("", kept, p -> reduce(name, source.line(axis, p))).values());
  }

  private static long reduce(String name, long[] line) {
    if (name.equals("sum")) {
      return Arrays.stream(line).sum();
    }
    long best =
        (name.endsWith("min") ? Arrays.stream(line).min() : Arrays.stream(line).max())
            .orElseThrow();
    return name.startsWith("arg") ? Arrays.stream(line).takeWhile(v -> v != best).count() : best;
  }

  Model alongAnAxis() {
    Model source = view(shape);
    String name = pick(List.of("cumsum", "sort", "argsort"));
    int axis = name.equals("cumsum") ? random.nextInt(shape.length) : shape.length - 1;
    Map<String, long[]> lines = new HashMap<>();
    return Model.tabulate(
        "%s(%s%s)".formatted(name, source.text(), name.equals("cumsum") ? ", axis=" + axis : ""),
        shape,
        p -> {
          int[] start = p.clone();
          start[axis] = 0;
          return lines
              .computeIfAbsent(
                  Arrays.toString(start), _ -> transformed(name, source.line(axis, p)))[p[axis]];
        });
  }

  private static long[] transformed(String name, long[] line) {
    switch (name) {
      case "cumsum" -> Arrays.parallelPrefix(line, Long::sum);
      case "sort" -> Arrays.sort(line);
      default -> {
        return IntStream.range(0, line.length)
            .boxed()
            .sorted(Comparator.comparingLong(k -> line[k]))
            .mapToLong(k -> k)
            .toArray();
      }
    }
    return line;
  }

  Model selection() {
    Model source = view(shape);
    boolean byMask = random.nextBoolean() || shape[0] == 0;
    int axes = byMask ? 1 + random.nextInt(shape.length) : 1;
    Model chooser = view(Arrays.copyOf(shape, axes));
    long[] rows =
        byMask
            ? LongStream.range(0, chooser.values().length)
                .filter(k -> chooser.values()[(int) k] > 9)
                .toArray()
            : Arrays.stream(chooser.values()).map(v -> Math.floorMod(v, shape[0])).toArray();
    String chosen =
        "%s[%s]"
            .formatted(
                source.text(),
                byMask ? chooser.text() + " > 9" : "i32(" + chooser.text() + ") % " + shape[0]);
    int[] rowShape = Arrays.copyOfRange(shape, axes, shape.length);
    int size = Model.size(rowShape);
    int[] places =
        Arrays.stream(rows)
            .mapToInt(row -> (int) row * size)
            .flatMap(first -> IntStream.range(first, first + size))
            .toArray();
    int[] chosenShape =
        IntStream.concat(IntStream.of(rows.length), Arrays.stream(rowShape)).toArray();
    if (random.nextBoolean()) {
      return new Model(
          chosen, chosenShape, Arrays.stream(places).mapToLong(k -> source.values()[k]).toArray());
    }
    long[] after = source.values().clone();
    for (int k = 0; k < places.length; k++) {
      after[places[k]] = k % 1000;
    }
    setup.append(
        "%s = reshape(arange(%d) %% 1000, %s)\n"
            .formatted(chosen, places.length, Model.tuple(chosenShape)));
    return new Model(source.text(), shape, after);
  }

  Model product() {
    int rows = shape[0] % 80;
    int columns = shape[shape.length - 1] % 80;
    int inner = Model.size(shape) > 1000 ? pick(List.of(255, 600)) : random.nextInt(4);
    Model a = view(new int[] {rows, inner});
    Model b = view(new int[] {inner, columns});
    return Model.tabulate(
        "%s(%s) @ %s".formatted(pick(List.of("i32", "f32")), a.text(), b.text()),
        new int[] {rows, columns},
        p -> IntStream.range(0, inner).mapToLong(k -> a.at(p[0], k) * b.at(k, p[1])).sum());
  }
}
