package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is refused of element kernels, in the same words on each backend. */
class ElementErrorsTest {
  private static final String COMMON =
      """
      a, m = zeros(4), [[0, 1], [2, 3]]
      kernel get(x) { }
      kernel put(x) { x[0] = 1 }
      kernel two(x, y) { }
      """;

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          via(1, m) => `a` of `via` must be an array, not i64
          via(a, a) => `map` of `via` must be an array of integers, not an array of f64
          via(a, [[[0]]]) => must be of shape (n) or (n, k), not (1, 1, 1)
          whole(via(a, m)) => `a` of `whole` must be an array, not `via(...)`
          get(via(a, [[0, 1], [4, 2]])) => the map of `x` names row 4 at [1, 0], but the array has 4 rows
          get(via(a, i8([0, -1]))) => names row -1 at [1]
          get(via(a, [~u64(0)])) => names row 18446744073709551615 at [0]
          get(via(a, m)); get(via(a[:3], m)) => names row 3 at [1, 1], but the array has 3 rows
          get(via(a, m)); m[0, 0] = 9; get(via(a, m)) => names row 9 at [0, 0]
          put(via(a, m)); put(m); put(via(a, m)) => `x` is written through a map that names row 1 twice, at [0, 0] and at [0, 1]
          put(via(m, m[0])) => the launch changes `x`, which overlaps the map of `x`
          put[2](whole(a)) => every element sees all of `x`, so none may write it
          kernel k(rw x) { }; k[1](whole(a)) => the `rw` argument `x` of `k` cannot be `whole(...)`
          kernel k(t) { t[0][0] = 1 }; k[1]((a,)) => every element sees all of `t[0]`, so none may write it
          kernel k(inc t) { }; k[1]((a,)) => the `inc` argument `t` of `k` must be an array, not a tuple
          kernel k(read x) { x[0] = 1 }; k(via(a, m)) => the `read` array `x` cannot be written
          kernel k(write x) { x[0] = x[1] }; k(via(a, m)) => the `write` array `x` cannot be read
          kernel k(inc x) { x[0] = 1 }; k(via(a, m)) => the `inc` array `x` cannot be assigned like this
          kernel k(inc x) { print(x) }; k[1](whole(a)) => the `inc` array `x` cannot be read
          kernel k(inc x, y) { }; k(via(a, m), whole(a)) => the `inc` array `x` may not overlap the `read` array `y`
          kernel k(inc x) { }; k(via(zeros((4, 9000)), m)) => at most 16384 values through a map, but `x` has 18000
          kernel k(x) { x[2] = 1 }; k(via(a, m)) => index 2 is out of bounds for axis 0 of `x`, whose shape is (2,)
          two(a, via(a, m)) => `two` needs a row for each element, but `x` has 4 and the map of `y` has 2
          get[3](a) => but the launch has 3 and `x` has 4
          get(whole(a)) => the launch of `get` has no array or map to count its elements by
          get[-1](a) => the extent -1 is negative
          get[1:3](a) => takes only the number of its elements
          get[4, group=2](a) => an element kernel has no groups
          kernel k(x: [3]) { }; k(via(a, m)) => each element sees the shape (2,): 2 rows of an array of shape (4,), through a map of shape (2, 2)
          kernel k(x: [2, 2]) { }; k(m) => each element sees the shape (2,): its row of an array of shape (2, 2)
          kernel k(x: f32[2]) { }; k(via(a, m)) => must be an array of f32 of rank 1, not an array of f64
          kernel k(x: f64) { }; k(a) => must be f64, not an array of f64
          kernel k(x, first=x[0]) { }; k(a) => an element's row cannot be indexed
          kernel k(x) { print(element_id) }; k(a) => `element_id` is not defined
          @group(4) kernel k(x) { } => an element kernel has no groups
          kernel k(x) { barrier() }; k(a) => `barrier` cannot be used in an element kernel
          kernel k(x) { range_size() }; k(a) => `range_size` cannot be used in an element kernel
          kernel k[i](x) { }; k[2](via(a, m)) => `via(...)` can only be an argument of an element kernel
          two(a, (whole(a),)) => `whole(...)` can only be an argument of an element kernel, and on its own
          """)
  void isRefused(String code, String words) {
    Run run = Run.heddle("--backend=interp", "-e", COMMON + code);
    assertEquals(1, run.status(), run.err());
    assertTrue(run.err().contains(words), run.err());
    assertEquals(run, Run.heddle("--backend=cpu", "--threads=1", "-e", COMMON + code));
  }

  @Test
  void aRaceBetweenArgumentsNamesBothElements() {
    String smooth =
        "kernel k(write own, read next) { own[0] = next[0] }; k(a[:2], via(a, m[::-1]))";
    assertEquals(
        new Run(0, "", ""),
        Run.heddle("--check-races", "-e", COMMON + smooth.replace("[::-1]", "")));
    String report = Run.heddle("--check-races", "-e", COMMON + smooth).err();
    assertTrue(
        report.contains(
            "data race on `own[0]`, which is also `next[0]`: element 1 reads it here, and element 0 writes it"),
        report);
  }
}
