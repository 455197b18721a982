package dev.heddle.nodes.value;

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
  MAKING("Making arrays", "A shape is an integer or a tuple."),
  REDUCTIONS("Reductions", "Each reduces the whole array to a scalar, or removes one `axis`."),
  ARRAYS(
      "Sorting, scans and products",
      "A function given to `map`, `reduce`, `scan` or `tabulate` follows the rules of [kernel code](kernels.md), and gives one scalar type."),
  FILES("Files", ""),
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

  public String title() {
    return title;
  }

  /** What holds for all its builtins, as Markdown; may be empty. */
  public String introduction() {
    return introduction;
  }
}
