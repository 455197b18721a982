package dev.heddle.nodes.value;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The sections of the reference page, in order. */
public enum Topic {
  GENERAL("General", ""),
  CONTAINERS("Lists, records and tables", "[Containers](containers.md) has examples."),
  CONSTANTS("Constants", "`pi`, `inf` and `nan` are literals: beside an `f32` they are `f32`."),
  TYPES(
      "Types", "A type is a value. Calling it converts a scalar or an array, or parses a string."),
  SCALARS("Scalar functions", "These also apply to each element of arrays, which are broadcast."),
  MATH(
      "Math functions",
      "These are [within 2 ULP](math.md), take integers as `f64`, and also apply to each element of arrays."),
  ELEMENT_FUNCTIONS(
      "More functions of elements",
      "These take scalars or arrays. They are [library functions](library.md), so a literal argument is an `i64` or an `f64`."),
  RANDOM(
      "Random numbers",
      "Number `k` of a seed's stream is computed directly, so `k` may be an array, or a work-item's index."),
  MAKING("Making arrays", "A shape is an integer or a tuple."),
  ARRANGING("Arranging", "A negative axis counts from the last."),
  REDUCTIONS(
      "Reductions",
      "Each reduces the whole array to a scalar, or removes an `axis` or a tuple of them. With `keepdims=true` those axes stay, with length 1."),
  STATISTICS("Statistics", "`axis` and `keepdims` are as for the reductions."),
  SEARCHING("Searching", ""),
  ARRAYS(
      "Sorting, scans and products",
      "A function given to `map`, `reduce`, `scan` or `tabulate` follows the rules of [kernel code](kernels.md), and gives one scalar type."),
  LINALG(
      "Linear algebra",
      "These take a matrix, or a stack of them in the last two axes. [The library](library.md#linear-algebra) has the methods."),
  FFT(
      "Fourier transforms",
      "`norm` says which direction is divided by the length: \"backward\", \"forward\", or \"ortho\" for both by its root. `n` and `s` cut the input, or pad it with zeros."),
  SPARSE("Sparse matrices", "A sparse matrix `m` also has `m.shape`, `m.T`, `m @ x` and `x @ m`."),
  DERIVATIVES(
      "Derivatives", "[Derivatives](derivatives.md) has examples. These work in kernels too."),
  FILES("Files", "[Files](files.md) has the formats."),
  FIGURES(
      "Figures",
      "Each gives a [figure](figures.md), which `print` draws in the terminal, and `save` writes as `.png` or `.svg`."),
  GROUPS("Groups", "These work in [kernels](kernels.md) that have a group size."),
  ATOMICS(
      "Atomics",
      "Each gives the old value of an element, such as `a[j]`. They work in any kernel, on 32- and 64-bit elements of `rw` and shared arrays."),
  ELEMENTS("Element kernels", "These wrap the arguments of a kernel that has no indices.");

  private final String title;
  private final String introduction;

  Topic(String title, String introduction) {
    this.title = title;
    this.introduction = introduction;
  }

  /** The record that holds its builtins, if they are not global names. */
  public @Nullable String module() {
    return this == LINALG || this == FFT || this == SPARSE ? name().toLowerCase(Locale.ROOT) : null;
  }

  public String title() {
    return title;
  }

  /** What holds for all its builtins, as Markdown; may be empty. */
  public String introduction() {
    return introduction;
  }
}
