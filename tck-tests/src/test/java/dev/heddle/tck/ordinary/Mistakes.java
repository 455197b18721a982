package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import java.util.List;
import java.util.Optional;

/** The one statement that makes some programs fail, mostly after it has run well before. */
final class Mistakes {
  /**
   * Numbers. {@code WHEN} is a condition that brings the error on, and {@code ONE} is 1 if it
   * holds, else 0. {@code ARR} is an array, and {@code NUM} a scalar.
   */
  private static final List<String> EXPRESSIONS =
      """
      sum(ARR[ONE * 400_000])
      sum(ARR[-ONE])
      sum(ARR[[0, ONE * len(ARR)]])
      sum(ARR[::1 - ONE])
      sum(ARR[WHEN ? 0.5 : 0])
      (1, 2.5)[2 * ONE]
      i64(NUM) // (1 - ONE)
      i32(NUM) % i32(1 - ONE)
      sum(i64(ARR) // (ones(ARR.shape, i64) - ONE))
      i64(NUM) ** -ONE
      sum(f64(ARR) + ones(WHEN ? ARR.shape[-1] + 2 : 1) * ones(ARR.shape[-1] + 3 * ONE))
      sum(ones((2, 3)) @ ones(3 + ONE))
      dot(arange(4), arange(4 + ONE))
      len(reshape(ARR, ARR.size + ONE))
      len(concat(ones((2, 2)), ones((2, 2 + ONE))))
      len(zeros(1 - 2 * ONE))
      sum(sum(ARR, axis=4 * ONE) * ones(1))
      max(arange(1 - ONE))
      argmin(ones((1 - ONE, 2)))
      sum(ARR[ones(len(ARR) + ONE, bool)])
      f64(NUM) + (WHEN ? none : 1)
      f64(NUM) * (WHEN ? "two" : 2)
      (WHEN ? true : 1) + 1
      (WHEN ? u64(1) : u8(1)) + i64(NUM)
      (WHEN ? 1.5 : 1) << 2
      (WHEN ? u8(1) : 1) + 300
      sum(u8(ARR) + 300 * ONE)
      sqrt(WHEN ? (1, 2) : 2)
      i64(WHEN ? "1x" : "12")
      (WHEN ? {y: 1} : {x: 1}).x
      (WHEN ? 3 : abs)(1)
      len(WHEN ? 3 : ARR)
      (WHEN ? mm : 1)
      (WHEN ? sqr(2) : 1)
      ((WHEN ? 1 : true) ? 1 : 2)
      i64(true and (WHEN ? 0 : true))
      (WHEN ? same(1, 2) : 1)
      (WHEN ? apply(same) : 1)
      (WHEN ? same(y=1) : 1)
      apply(WHEN ? ((p, q) => p) : same, 1)
      apply(p => 7 // p, 1 - ONE)
      annotated(WHEN ? 1.5 : 1)
      annotated(1, v=zeros((3, 2 + ONE)))
      """
          .lines()
          .toList();

  /** {@code TMP} is a new name. */
  private static final List<String> STATEMENTS =
      """
      assert(not WHEN)
      assert(not WHEN, f"got {NUM}")
      if WHEN { print(TMP) }; if K < 0 { TMP = 1 }
      if WHEN { TMP += 1 }
      if WHEN { print(apply(p => p + TMP, 1)) }; if K < 0 { TMP = 1 }
      if (WHEN ? 1 : false) { print(1) }
      if (WHEN ? ARR : false) { print(1) }
      while (WHEN ? none : false) { break }
      for TMP in (WHEN ? 5 : (1, 2)) { print(TMP) }
      for TMP in range(0, 2, 1 - ONE) { print(TMP) }
      for TMP in range(WHEN ? 1.5 : 1) { print(TMP) }
      TMP, TMP_b = WHEN ? (1, 2, 3) : (1, 2)
      TMP, TMP_b = WHEN ? 1 : (1, 2)
      TMP = WHEN ? (1, 2) : [1, 2]; TMP[0] = 3
      TMP = arange(3); TMP[1] = WHEN ? 0.5 : 7
      TMP = arange(3); TMP += WHEN ? 0.5 : 7
      TMP = arange(4); TMP[1:] = arange(3 + ONE)
      TMP = arange(4); TMP //= arange(4) - 3 + 9 * (1 - ONE)
      TMP = arange(4); TMP[[0, 1, 3 + ONE]] = 9
      TMP = arange(4); TMP[TMP > 1] = arange(2 + ONE)
      TMP = arange(5); for TMP_b in range(4 + 3 * ONE) { TMP[TMP_b] += 10 }
      ARR[ONE * len(ARR)] = ARR[0]
      TMP = copy(ARR); if WHEN { free(TMP) }; print(sum(TMP))
      TMP = arange(4); TMP_b = TMP[1:]; if WHEN { free(TMP) }; TMP_b[0] = 1
      TMP = arange(4); for TMP_b in TMP { if WHEN and TMP_b == 1 { free(TMP) } }
      TMP = ones(3); blend(2.0, TMP, WHEN ? none : ones(3))
      TMP = ones(2); blend[1](2.0, ones(1 - ONE), TMP)
      TMP = arange(3); tally[1](TMP, zeros(1 - ONE, i64))
      print(descend(WHEN ? 30_000 : 50))
      """
          .lines()
          .toList();

  private final ScriptGenerator generator;
  private final Dice dice;
  private boolean pending;

  Mistakes(ScriptGenerator generator) {
    this.generator = generator;
    dice = generator.dice;
    pending = dice.below(100) < 23;
  }

  /** The program's mistake, if it has one that is not placed yet. */
  Optional<Code> take(Place place) {
    if (!pending || place.light()) {
      return Optional.empty();
    }
    pending = false;
    if (dice.below(EXPRESSIONS.size() + STATEMENTS.size()) < STATEMENTS.size()) {
      return Optional.of(filled(dice.pick(STATEMENTS), place));
    }
    Code failing = filled(dice.pick(EXPRESSIONS), place);
    List<Named> arrays = place.all(Form.Array.class);
    if (arrays.isEmpty() || dice.oneIn(2)) {
      return Optional.of(
          Code.of("print($, $)", generator.scalars.of(generator.anyType(), place, 1), failing));
    }
    // The array must be as it was when the error comes.
    Named target = dice.pick(arrays);
    Form.Array form = (Form.Array) target.form();
    return Optional.of(
        Code.of(
            "$[:] = $(f64($) + f64($))",
            target.name(),
            form.type(),
            generator.values.of(form, place, 1),
            failing));
  }

  private Code filled(String template, Place place) {
    List<Named> arrays =
        place.all(Form.Array.class).stream()
            .filter(each -> ((Form.Array) each.form()).size() > 0)
            .toList();
    List<Named> scalars = place.all(Form.Scalar.class);
    boolean temporary = template.contains("TMP");
    return Code.of(
        template
            .replace("ONE", "i64WHEN")
            .replace("WHEN", "(" + place.counter + dice.pick(" % 2 == 1)", " % 2 == 1)", " > 0)"))
            .replace("ARR", arrays.isEmpty() ? "arange(3)" : dice.pick(arrays).name())
            .replace("NUM", dice.pick(scalars).name())
            .replace(
                "TMP",
                temporary ? generator.declare(Form.Loose.NONE, false, place.block(1)).name() : ""));
  }
}
