package dev.heddle.nodes.value;

import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.scalar.Op;
import java.util.Locale;

/** The builtins that are not scalar functions, reductions or atomics. */
@ExportLibrary(InteropLibrary.class)
public enum Builtin implements HeddleValue {
  PRINT(Topic.GENERAL, "values...", "Writes the values with spaces between, and ends the line."),
  STR(Topic.GENERAL, "value", "The text that `print` would write."),
  ASSERT(
      Topic.GENERAL,
      "condition, message?",
      "Stops the program, or the launch, unless the condition holds."),
  FAIL(Topic.GENERAL, "message", "Raises an error, which `try` can catch."),
  CLOCK(
      Topic.GENERAL,
      BuiltinDefinition.Native.HOST_ONLY,
      "",
      "Seconds from a fixed moment, once all launched work has finished."),
  TYPE(Topic.GENERAL, "value", "The type of a scalar; `none` for `none`."),
  LEN(
      Topic.GENERAL,
      "value",
      "The length of an array's first axis, a tuple, a list, a table or a string."),
  RANGE(
      Topic.GENERAL,
      "start, stop?, step=1",
      "The integers from `start` up to `stop`, for a `for` loop. `range(n)` starts at 0."),

  LIST(
      Topic.CONTAINERS,
      BuiltinDefinition.Native.HOST_ONLY,
      "values...",
      "A new list of these values."),
  PUSH(
      Topic.CONTAINERS,
      BuiltinDefinition.Native.HOST_ONLY,
      "list, value",
      "Adds a value at the end of a list."),
  POP(
      Topic.CONTAINERS,
      BuiltinDefinition.Native.HOST_ONLY,
      "list",
      "Takes the last value off a list, and gives it."),
  TUPLE(
      Topic.CONTAINERS,
      BuiltinDefinition.Native.HOST_ONLY,
      "items",
      "The items of a list, or of anything else that `for` runs over, as a tuple."),
  RECORD(
      Topic.CONTAINERS,
      BuiltinDefinition.Native.HOST_ONLY,
      "names, values",
      "A record with these fields, for names that are not known beforehand or are not plain words."),
  FIELDS(
      Topic.CONTAINERS, "r", "The names of a record's fields or of a table's columns, as a tuple."),
  TABLE(
      Topic.CONTAINERS,
      BuiltinDefinition.Native.HOST_ONLY,
      "x",
      "A table over a record of columns, with no copy; or a new one from a list, a tuple or a Java array of records."),
  BITCAST(Topic.SCALARS, "x, type", "The bits of `x` as another type of the same size."),
  COMPLEX(Topic.SCALARS, "real, imag", "The [complex number](complex.md) with these parts."),
  REAL(Topic.SCALARS, "z", "The real part. That of an array is a view."),
  IMAG(Topic.SCALARS, "z", "The imaginary part. That of a complex array is a view."),
  CONJ(Topic.SCALARS, "z", "The complex conjugate."),
  ANGLE(Topic.SCALARS, "z", "The angle of `z` in the complex plane, from `-pi` to `pi`."),

  ZEROS(Topic.MAKING, "shape, dtype=f64", "An array of zeros."),
  ONES(
      Topic.MAKING,
      new BuiltinDefinition.InPrelude("builtins.hed"),
      "shape: shape, dtype: type=f64",
      "An array of ones."),
  FULL(Topic.MAKING, "shape, value", "An array filled with `value`, and of its type."),
  ZEROS_LIKE(
      Topic.MAKING,
      new BuiltinDefinition.InPrelude("builtins.hed"),
      "a: array",
      "Zeros with the shape and type of `a`."),
  COPY(Topic.MAKING, "a", "A contiguous copy."),
  ARANGE(
      Topic.MAKING,
      BuiltinDefinition.Native.PRECOMPUTED,
      "start, stop?, step=1, dtype?",
      "The numbers from `start` up to `stop`. `arange(n)` starts at 0. The type is `i64` unless an argument is a float."),
  LINSPACE(
      Topic.MAKING,
      BuiltinDefinition.Native.PRECOMPUTED,
      "a, b, n, dtype=f64, endpoint=true",
      "`n` evenly spaced numbers from `a` to `b`. With `endpoint=false` they stop one step before `b`."),
  TABULATE(
      Topic.MAKING,
      new BuiltinDefinition.InPrelude("functions.hed"),
      "shape: shape, f: function",
      "The array whose element at `[i, j, ...]` is `f(i, j, ...)`."),
  RESHAPE(
      Topic.ARRANGING,
      "a, shape",
      "The same elements in another shape: a view where it can be, else a copy."),
  CONCAT(
      Topic.ARRANGING,
      "a, b?, axis=0",
      "`a` and then `b`, along an axis; or all the arrays in the tuple or list `a`."),
  BYTES(
      Topic.MAKING,
      BuiltinDefinition.Native.PRECOMPUTED,
      "text",
      "The UTF-8 bytes of a string, as `u8`."),

  ASARRAY(
      Topic.MAKING,
      BuiltinDefinition.Native.HOST_ONLY,
      "x, dtype?, shape?",
      "A view of [Java's memory](java.md) as that type and shape, or a copy of a list, a tuple or another language's array."),
  FREE(
      Topic.MAKING,
      BuiltinDefinition.Native.HOST_ONLY,
      "a",
      "Gives back the memory of `a` and all its views now. Later use is an error."),
  SORT(
      Topic.ARRAYS,
      new BuiltinDefinition.InPrelude("sort.hed"),
      "a: array, axis=-1, descending=false",
      "A copy sorted along an axis. NaN counts as the greatest."),
  ARGSORT(
      Topic.ARRAYS,
      new BuiltinDefinition.InPrelude("sort.hed"),
      "a: array, axis=-1, descending=false",
      "The indices that sort `a` along an axis. Equal elements keep their order."),
  CUMSUM(
      Topic.ARRAYS,
      new BuiltinDefinition.InPrelude("functions.hed"),
      "a: array, axis?",
      "The running sums along an axis, or of the flattened array, in the type that `sum` has."),
  DOT(
      Topic.ARRAYS,
      "a, b, dtype?",
      "The product of vectors or matrices, as `a @ b`. With `dtype`, the elements and the result have that type."),
  MAP(
      Topic.ARRAYS,
      new BuiltinDefinition.InPrelude("functions.hed"),
      "f: function, arrays...",
      "`f` applied to each element, or to the corresponding elements of several arrays."),
  REDUCE(
      Topic.ARRAYS,
      new BuiltinDefinition.InPrelude("functions.hed"),
      "f: function, init: scalar, a: array",
      "`init` and the elements, combined by an associative `f`."),
  SCAN(
      Topic.ARRAYS,
      new BuiltinDefinition.InPrelude("functions.hed"),
      "f: function, a: array",
      "The inclusive running results of an associative `f`."),

  GRAD(
      Topic.DERIVATIVES,
      new BuiltinDefinition.InPrelude("derivatives.hed"),
      "f: function, wrt=0",
      "The function that gives the derivative of `f`, whose result is a float, with respect to the argument at position `wrt`, or a tuple of them."),
  VALUE_AND_GRAD(
      Topic.DERIVATIVES,
      new BuiltinDefinition.InPrelude("derivatives.hed"),
      "f: function, wrt=0",
      "Like `grad`, but the function gives (value, derivative)."),
  VJP(
      Topic.DERIVATIVES,
      new BuiltinDefinition.InPrelude("derivatives.hed"),
      "f: function, args...",
      "(value, back) for `f(args...)`. `back(weights)` gives a tuple with the derivative of the weighted result for each argument."),
  JVP(
      Topic.DERIVATIVES,
      new BuiltinDefinition.InPrelude("derivatives.hed"),
      "f: function, args, tangents",
      "(value, derivative) of `f` at the tuple `args`, in the direction of the tuple `tangents`."),
  JACOBIAN(
      Topic.DERIVATIVES,
      new BuiltinDefinition.InPrelude("derivatives.hed"),
      "f: function, wrt=0",
      "The function that gives the derivative of each element of the result of `f`. The result's axes come first."),
  HESSIAN(
      Topic.DERIVATIVES,
      new BuiltinDefinition.InPrelude("derivatives.hed"),
      "f: function, wrt=0",
      "The function that gives the second derivatives of `f`."),
  STOP_GRADIENT(
      Topic.DERIVATIVES,
      new BuiltinDefinition.InPrelude("derivatives.hed"),
      "x",
      "A copy of `x` that derivatives take as constant."),
  WITH_GRADIENT(
      Topic.DERIVATIVES,
      new BuiltinDefinition.InPrelude("derivatives.hed"),
      "f: function, rule: function",
      "`f`, with `rule(args..., weight)` for its derivative. The rule gives a tuple with an entry for each argument."),
  CHECKPOINT(
      Topic.DERIVATIVES,
      new BuiltinDefinition.InPrelude("derivatives.hed"),
      "f: function",
      "`f`, computed again in the backward pass instead of remembered."),
  LOAD(
      Topic.FILES,
      BuiltinDefinition.Native.HOST_ONLY,
      "path, separator?, skip?, mmap=false",
      "The array in a file, or the record of arrays in a `.npz` or `.safetensors` file. In text, `separator` stands between cells, and `skip` lines are left out at the top. `mmap` maps the file, read-only."),
  LOAD_TABLE(
      Topic.FILES,
      BuiltinDefinition.Native.HOST_ONLY,
      "path, separator?, skip?, names?",
      "The table in a text file, with a column of `i64`, `f64`, `bool` or strings for each name in its header. `names` is for a file without one."),
  READ_TEXT(Topic.FILES, BuiltinDefinition.Native.HOST_ONLY, "path", "The string in a UTF-8 file."),
  WRITE_TEXT(
      Topic.FILES,
      BuiltinDefinition.Native.HOST_ONLY,
      "path, text",
      "Writes a string as a UTF-8 file."),
  SAVE(
      Topic.FILES,
      BuiltinDefinition.Native.HOST_ONLY,
      "path, a",
      "Writes an array, a record of arrays, a table or a figure, in the format that the ending of the path names."),

  VIA(
      Topic.ELEMENTS,
      BuiltinDefinition.Native.HOST_ONLY,
      "a, map",
      "Element `e` sees the rows of `a` that `map[e]` names."),
  WHOLE(
      Topic.ELEMENTS,
      BuiltinDefinition.Native.HOST_ONLY,
      "a",
      "Every element sees all of `a`, with the access `read`, `inc`, `min` or `max`."),

  LOCAL_ID(Topic.GROUPS, "d=0", "The work-item's place in its group, in dimension `d`."),
  GROUP_ID(Topic.GROUPS, "d=0", "The group's number, in dimension `d`."),
  GROUP_SIZE(Topic.GROUPS, "d=0", "The size of a group, in dimension `d`. It is static."),
  NUM_GROUPS(Topic.GROUPS, "d=0", "How many groups the range has, in dimension `d`."),
  RANGE_SIZE(
      Topic.GROUPS, "d=0", "The extent of the range, in dimension `d`. It needs no group size."),
  ROUND_UP(
      Topic.GROUPS,
      new BuiltinDefinition.InPrelude("builtins.hed"),
      "n, multiple",
      "The least multiple that is not below `n`, for a range of whole groups. It works anywhere."),
  SHARED(
      Topic.GROUPS,
      "shape, dtype=f64",
      "The group's array for this call: of static shape, and zeroed when the group starts."),
  BARRIER(Topic.GROUPS, "", "Waits for the group's work-items, and makes their writes visible."),
  GROUP_SUM(Topic.GROUPS, "v", "The sum of `v` over the group. It acts as a barrier."),
  GROUP_MIN(Topic.GROUPS, "v", "The least `v` in the group. It acts as a barrier."),
  GROUP_MAX(Topic.GROUPS, "v", "The greatest `v` in the group. It acts as a barrier."),
  GROUP_SCAN(
      Topic.GROUPS,
      "v",
      "The sum of `v` up to and including this work-item, in row-major order. It acts as a barrier."),
  LANE_ID(
      Topic.GROUPS,
      "",
      "The work-item's place in its subgroup, which is 32 consecutive work-items of its group."),
  SUBGROUP_SUM(Topic.GROUPS, "v", "The sum of `v` over the subgroup."),
  SUBGROUP_MIN(Topic.GROUPS, "v", "The least `v` in the subgroup."),
  SUBGROUP_MAX(Topic.GROUPS, "v", "The greatest `v` in the subgroup."),
  SUBGROUP_SCAN(
      Topic.GROUPS, "v", "The sum of `v` over the subgroup's lanes up to and including this one."),
  SUBGROUP_ANY(Topic.GROUPS, "c", "Whether `c` is true in some lane of the subgroup."),
  SUBGROUP_ALL(
      Topic.GROUPS,
      "c",
      "Whether `c` is true in every lane of the subgroup that has not returned."),
  SUBGROUP_BALLOT(
      Topic.GROUPS,
      "c",
      "A `u32` whose bit `k` says whether `c` is true in lane `k` of the subgroup."),
  SUBGROUP_SHUFFLE(
      Topic.GROUPS,
      "v, lane",
      "The `v` of that lane of the subgroup. A lane that is absent or has returned is an error.");

  private final Topic topic;

  @SuppressWarnings("ImmutableEnumChecker") // A record of a string, or an enum.
  private final BuiltinDefinition definition;

  private final String signature;
  private final String doc;

  Builtin(Topic topic, String signature, String doc) {
    this(topic, BuiltinDefinition.Native.PRIMITIVE, signature, doc);
  }

  Builtin(Topic topic, BuiltinDefinition definition, String signature, String doc) {
    this.definition = definition;
    this.topic = topic;
    this.signature = signature;
    this.doc = doc;
  }

  public BuiltinDefinition definition() {
    return definition;
  }

  public Declaration declaration() {
    return new Declaration(topic, toString(), signature, doc);
  }

  /** How a collective combines values. */
  public Op combiner() {
    return switch (this) {
      case GROUP_MIN, SUBGROUP_MIN -> Op.MIN;
      case GROUP_MAX, SUBGROUP_MAX -> Op.MAX;
      default -> Op.ADD;
    };
  }

  public boolean isScan() {
    return this == GROUP_SCAN || this == SUBGROUP_SCAN;
  }

  /** Whom a barrier or a collective waits for. */
  public ExecutionScope scope() {
    return switch (this) {
      case SUBGROUP_SUM,
          SUBGROUP_MIN,
          SUBGROUP_MAX,
          SUBGROUP_SCAN,
          SUBGROUP_ANY,
          SUBGROUP_ALL,
          SUBGROUP_BALLOT,
          SUBGROUP_SHUFFLE ->
          ExecutionScope.SUBGROUP;
      default -> ExecutionScope.GROUP;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  @ExportMessage
  boolean isExecutable() {
    return true;
  }

  @ExportMessage
  Object execute(Object[] arguments) {
    return CurrentHost.call(this, arguments);
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return CurrentHost.display(this);
  }
}
