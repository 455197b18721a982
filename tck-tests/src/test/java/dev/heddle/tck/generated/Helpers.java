package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;

/** Functions that kernels call: fixed ones, generated ones, lambdas and function arguments. */
final class Helpers {
  private record Helper(String name, ScalarType first, ScalarType second, ScalarType result) {}

  private final Generator generator;
  private final List<Helper> known = new ArrayList<>();

  Helpers(Generator generator) {
    this.generator = generator;
  }

  void defineCommon() {
    define(
        "cycle",
        Code.of(
            """
            (pool, size, step) {
            a = zeros(size, pool.dtype)
            for n in range(size) { a[n] = pool[n * step % len(pool)] }
            return a
            }\
            """));
    define("without_nan", Code.of("(x) { return isnan(x) ? type(x)(1) : x }"));
    define("quotient", Code.of("(x, y) { return y == 0 ? x : x // y }"));
    define("remainder", Code.of("(x, y) {\nif y == 0 { return x }\nreturn x % y\n}"));
    define("twice", Code.of("(f, x) { return f(f(x)) }"));
    define(
        "bits",
        Code.of(
            """
            (x) {
            if x == none { return 7 }
            if type(x) == f32 or type(x) == f64 or type(x) == f16 or type(x) == bf16 {
            return bitcast(without_nan(f64(x)), i64)
            }
            return i64(x)
            }\
            """));
  }

  void define(String name, Code parametersAndBody) {
    generator.define(name, Code.of("fn $$", name, parametersAndBody), "");
  }

  Code call(Scope scope) {
    Dice dice = generator.dice;
    if (dice.oneIn(3)) {
      return lambda(scope);
    }
    Helper helper = known.isEmpty() || dice.oneIn(3) ? helper() : dice.pick(known);
    String callee = dice.oneIn(4) ? generator.parameter("", "", helper.name()) : helper.name();
    Code call =
        Code.of(
            "$($, $)",
            callee,
            generator.expressions.of(helper.first(), scope, 0),
            generator.expressions.of(helper.second(), scope, 1));
    if (dice.oneIn(4)) {
      call =
          Code.of("$ ? $ : $(0)", generator.expressions.condition(scope), call, helper.result())
              .or(call);
    }
    return generator.statements.declare(helper.result(), call, scope);
  }

  private Helper helper() {
    Helper helper =
        new Helper(
            generator.fresh("helper"),
            generator.anyType(),
            generator.anyType(),
            generator.numberType());
    Scope scope = Scope.ofHelper(helper.result());
    scope.declare(new Variable.Scalar("x", helper.first()));
    scope.declare(new Variable.Scalar("y", helper.second()));
    List<Code> body = new ArrayList<>();
    if (generator.dice.oneIn(2)) {
      body.add(generator.control.earlyReturn(scope));
    } else {
      Scope inner = scope.loop(false);
      body.add(
          Code.of(
              "for turn in range($) {\n$\n}",
              generator.expressions.below(5, scope),
              new Code.Block(
                  List.of(
                      generator.statements.assignment(inner),
                      generator.control.earlyReturn(inner)))));
    }
    body.add(generator.statements.block(scope));
    define(
        helper.name(),
        Code.of(
            "(x, y) {\n$\nreturn $(x) + $\n}",
            new Code.Block(body),
            helper.result(),
            generator.expressions.of(helper.result(), scope, 1)));
    known.add(helper);
    return helper;
  }

  /** The assignment between making and calling it shows whether the lambda copied the locals. */
  private Code lambda(Scope scope) {
    ScalarType type = generator.numberType();
    String function = generator.fresh("v");
    String parameter = generator.fresh("v");
    Scope inner = scope.branch(false);
    inner.declare(new Variable.Scalar(parameter, type));
    Code making =
        Code.of(
            "$ = $ => $ - $",
            function,
            parameter,
            generator.expressions.of(type, inner, 1),
            parameter);
    Code between = generator.statements.assignment(scope);
    Code call =
        Code.of(
            generator.dice.pick("$($)", "twice($, $)"),
            function,
            generator.expressions.of(type, scope, 0));
    return new Code.Block(
        List.of(making, between, generator.statements.declare(type, call, scope)));
  }
}
