package dev.heddle.tck.derivatives;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import java.util.ArrayList;
import java.util.List;

/** Makes a function of ordinary code that launches kernels of every kind, and takes derivatives. */
final class ObjectiveGenerator {
  private final Dice dice;
  private final boolean isOrdered;
  private final List<Code> parts = new ArrayList<>();

  private ObjectiveGenerator(long seed) {
    dice = new Dice(seed);
    isOrdered = dice.oneIn(2);
  }

  static Objective generate(long seed) {
    ObjectiveGenerator generator = new ObjectiveGenerator(seed);
    generator.objective();
    return new Objective(seed, generator.parts, generator.isOrdered);
  }

  private void objective() {
    Terms terms = new Terms(dice, 8);
    Body body = new Body(dice, terms);
    body.allow(() -> launch(terms));
    body.allow(() -> call(terms));
    body.allow(() -> arrayStatement(terms));
    Code statements = new Code.Block(List.of(body.block(3, 2), launch(terms), body.block(3, 2)));
    parts.add(
        Code.of(
            """
            fn f(x, p) {
            s, t, k, w = p, x[0], 0, 1
            a, b = $, bell(x * p)
            c = a
            $
            return $
            }\
            """,
            dice.pick("x", "copy(x)"),
            statements,
            body.total()));
  }

  private Code arrayStatement(Terms terms) {
    String target = terms.array();
    Code value = terms.vector(1, 0);
    return switch (dice.below(6)) {
      case 0 -> Code.of("$[:] = $[[1, 1, 0, 7, 3, 3, 3, 5]]", target, value);
      case 1 -> Code.of("$[$ > 0.317] = $", target, value, terms.scalar(1));
      case 2 -> Code.of("$[:] = $($) / 2", target, dice.pick("sort", "cumsum"), value);
      case 3 -> Code.of("$[:2] = bend(reshape(copy($), (2, 4)) @ $)", target, value, terms.view(4));
      case 4 -> Code.of("$[:] = concat($, $)", target, terms.view(3), terms.view(5));
      default -> Code.of("$ = copy($)", target, value);
    };
  }

  /** Of a new function of two floats, or of its derivative. */
  private Code call(Terms caller) {
    Terms terms = new Terms(dice, 4);
    Body body = new Body(dice, terms);
    body.allow(() -> Code.of("if $ { return $ }", terms.condition(), terms.scalar(1)));
    String name = "h" + parts.size();
    parts.add(
        Code.of(
            "fn $(u, v) {\n$\n$\nreturn $\n}",
            name,
            Body.start("u", "v"),
            body.block(3, 2),
            body.total()));
    Code plain = Code.of("$($, $)", name, caller.scalar(1), caller.scalar(0));
    Code value =
        switch (dice.below(4)) {
          case 0 -> Code.of("grad($)(s, t)", name).or(plain);
          case 1 -> Code.of("jvp($, (s, t), (t, 0.5))[1]", name).or(plain);
          case 2 -> Code.of("checkpoint($)(t, s)", name).or(plain);
          default -> plain;
        };
    return Code.of("$ = bend($)", dice.pick("s", "t"), value);
  }

  /** It reads x, changes y and adds to z. */
  private Code launch(Terms caller) {
    Terms terms = new Terms(dice, 4);
    Body body = new Body(dice, terms);
    if (dice.oneIn(4)) {
      body.allow(() -> call(terms));
    }
    boolean readsOwn = dice.oneIn(5);
    Kernels kernels = new Kernels(dice, terms, body, isOrdered);
    Kernels.Launch launch =
        switch (readsOwn ? 0 : dice.between(1, 6)) {
          case 0 -> kernels.inPlace();
          case 1 -> kernels.stencil();
          case 2 -> kernels.plane();
          case 3 -> kernels.groups();
          case 4 -> kernels.elements();
          default -> kernels.general();
        };
    String name = "k" + parts.size();
    parts.add(Code.of(launch.definition(), name, launch.body()));
    Code statement = Code.of(launch.call(), name, dice.pick("a", "a[::-1]"), caller.scalar(0));
    return Code.of(
        "z = zeros(8)\n$\na += z / 4",
        dice.oneIn(5) ? Code.of("checkpoint(() => $)()", statement).or(statement) : statement);
  }
}
