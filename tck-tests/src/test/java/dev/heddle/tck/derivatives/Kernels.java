package dev.heddle.tck.derivatives;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import java.util.List;
import java.util.stream.Stream;

/**
 * One kernel without data races, which reads {@code x}, changes {@code y} and adds to {@code z}.
 */
final class Kernels {
  private final Dice dice;
  private final Terms terms;
  private final Body body;
  private final boolean isOrdered;

  /**
   * @param definition a template for the name and the body
   * @param call a template for the name, a view of {@code a} and a float
   */
  record Launch(String definition, Code body, String call) {}

  Kernels(Dice dice, Terms terms, Body body, boolean isOrdered) {
    this.dice = dice;
    this.terms = terms;
    this.body = body;
    this.isOrdered = isOrdered;
  }

  /** Both arrays are the same. */
  Launch inPlace() {
    terms.integers().add("i");
    reads("x[i]", "y[i]", "p");
    body.allow(() -> body.update(Code.of("y[i]"), terms.scalar(2)));
    return new Launch(
        "kernel $[i](read x, rw y, p) {\n$\n}", whole("x[i]", "y[i]"), "$[8](b, b, $[0] * $)");
  }

  /** Short and without loops, so that its reverse is a gather. */
  Launch stencil() {
    boolean isInner = isOrdered || dice.oneIn(2);
    if (isInner) {
      reads("x[i - 1]", "x[i + 1]");
    } else {
      reads("x[max(i - 1, 0)]", "x[min(i + 2, 7)]", "x[(i + 7) % 8]");
    }
    reads("x[i]", "y[i]", "p");
    terms.integers().add("i");
    return new Launch(
        "kernel $[i](read x, rw y, p) {\n$\n}",
        straight("x[i]", "y[i]"),
        isInner ? "$[1:7]($, b, $)" : "$[8]($, b, $)");
  }

  Launch plane() {
    reads("x[i, j]", "x[i, j + 1]", "x[i, j - 1]", "y[i, j]", "p", "x[0, 2]");
    if (!isOrdered) {
      reads("x[1 - i, j]", "x[0, j]", "x[min(i + 1, 1), j]");
    }
    terms.integers().addAll(List.of("i", "j"));
    return new Launch(
        "kernel $[i, j](read x, rw y, p) {\n$\n}",
        dice.oneIn(2) ? straight("x[i, j]", "y[i, j]") : whole("x[i, j]", "y[i, j]"),
        "$[2, 1:3](reshape(copy($), (2, 4)), reshape(z, (2, 4)), $)");
  }

  Launch general() {
    terms.integers().add("i");
    reads("x[i]", "y[i]", "p", "x[3]");
    body.allow(() -> body.update(Code.of("y[i]"), terms.scalar(2)));
    body.allow(() -> Code.of("if $ { return }", terms.condition()));
    boolean isAtomic = dice.oneIn(2);
    if (!isOrdered) {
      terms.addFloat(() -> Code.of("x[$]", terms.index(8)));
      reads("mean(x)");
      // Each element of z gets one work-item's updates, so that the value has the same bits each
      // time.
      body.allow(
          () -> Code.of(isAtomic ? "atomic_add(z[7 - i], $)" : "z[7 - i] += $", terms.scalar(1)));
    }
    return new Launch(
        "kernel $[i](read x, rw y, " + (isAtomic ? "rw" : "inc") + " z, p) {\n$\n}",
        whole("x[i]", "y[i]"),
        "$[8]($, b, z, $)");
  }

  Launch groups() {
    terms.integers().addAll(List.of("i", "local_id()"));
    reads("x[i]", "y[i]", "p");
    Code steps =
        new Code.Block(Stream.generate(() -> groupStep(2)).limit(dice.between(2, 4)).toList());
    return new Launch(
        "@group(4)\nkernel $[i](read x, rw y, p) {\n$\n}",
        Code.of(
            "tile = shared(4)\n$\n$\ny[i] = bend($)", Body.start("x[i]", "p"), steps, body.total()),
        "$[8]($, b, $)");
  }

  /** All work-items of a group come to it together. */
  private Code groupStep(int depth) {
    String target = dice.pick("s", "t");
    return switch (dice.below(depth > 0 ? 6 : 4)) {
      case 0 -> body.block(2, 1);
      case 1 ->
          Code.of(
              "$ = $($) / 2",
              target,
              dice.pick("group_sum", "group_scan", "group_max", "group_min"),
              terms.scalar(1));
      case 2, 3 ->
          Code.of(
              "tile[local_id()] $ $\nbarrier()\n$ = tile[$] * bell(tile[local_id()])\nbarrier()",
              dice.pick("=", "+="),
              terms.scalar(1),
              target,
              isOrdered ? Code.of("local_id()") : terms.index(4));
      default ->
          Code.of(
              dice.pick("for _ in range(2 + group_id()) {\n$\n}", "if group_id() == 1 {\n$\n}"),
              new Code.Block(List.of(groupStep(depth - 1), groupStep(depth - 1))));
    };
  }

  Launch elements() {
    reads("x[0]", "x[1]", "y[0]", "p", "all[2]");
    terms.addFloat(() -> Code.of("x[$]", terms.index(2)));
    terms.addFloat(() -> Code.of("all[$]", terms.index(8)));
    body.allow(() -> body.update(Code.of("y[0]"), terms.scalar(2)));
    body.allow(() -> Code.of("z[$] += $", terms.index(2), terms.scalar(1)));
    body.allow(() -> Code.of("if $ { return }", terms.condition()));
    String map = "[[0, 1], [1, 2], [2, 2], [7, 0], [3, 1], [5, 4], [1, 6], [6, 7]]";
    return new Launch(
        "kernel $(read x, rw y, inc z, read all, p) {\n$\n}",
        whole("x[1]", "y[0]"),
        "$(via($, %s), b, %s, whole(a), $)"
            .formatted(map, dice.pick("via(z, " + map + ")", "whole(z)")));
  }

  private void reads(String... floats) {
    Stream.of(floats).forEach(text -> terms.addFloat(() -> Code.of(text)));
  }

  private Code whole(String first, String target) {
    return Code.of(
        "$\n$\n$",
        Body.start(first, "p"),
        body.block(4, 2),
        body.update(Code.of(target), Code.of("bend($)", body.total())));
  }

  private Code straight(String first, String target) {
    return Code.of(
        "$\nif $ { s = $ }\n$",
        Body.start(first, "p"),
        terms.condition(),
        terms.scalar(2),
        body.update(Code.of(target), terms.scalar(3)));
  }
}
