package dev.heddle.language.diagnostic;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What newcomers write out of habit, and what Heddle has for it. Hints and the manual share it. */
public final class ForeignSpellings {
  /**
   * @param words those that call for the hint
   * @param foreign and {@code own} as Markdown
   */
  private record Row(List<String> words, String foreign, String own) {
    Row(String words, String foreign, String own) {
      this(List.of(words.split(" ", -1)), foreign, own);
    }
  }

  private static final List<Row> KEYWORDS =
      List.of(
          new Row("def func function", "`def f(x):`", "`fn f(x) { ... }`"),
          new Row("elif elsif", "`elif`", "`else if`"),
          new Row("lambda", "`lambda x: x + 1`", "`x => x + 1`"),
          new Row("var val", "`var x = 1`", "`x = 1`, or `const x = 1`"),
          new Row("except", "`except E as e:`", "`catch e { ... }`"),
          new Row("raise throw", "`raise E(message)`", "`fail(message)`"),
          new Row("pass", "`pass`", "an empty block, `{ }`"),
          new Row("is", "`x is None`", "`x == none`"),
          new Row(
              "np numpy jnp math Math",
              "`import numpy as np`, `np.zeros(3)`",
              "`zeros(3)`: builtins need no import and no prefix"));

  private static final List<Row> NAMES =
      List.of(
          new Row("True False", "`True`, `False`", "`true` and `false`"),
          new Row("None null nil", "`None`, `null`", "`none`"),
          new Row("int long int64", "`int`, `int64`", "`i64`"),
          new Row("int8 int16 int32", "`int8`, `int16`, `int32`", "`i8`, `i16` and `i32`"),
          new Row(
              "uint8 uint16 uint32 uint64", "`uint8` to `uint64`", "`u8`, `u16`, `u32` and `u64`"),
          new Row("float double float64", "`float`, `float64`", "`f64`"),
          new Row("float32", "`float32`", "`f32`"),
          new Row("float16 half bfloat16", "`float16`, `bfloat16`", "`f16` and `bf16`"),
          new Row("complex64 complex128", "`complex64`, `complex128`", "`c64` and `c128`"),
          new Row("conjugate", "`np.conjugate(z)`", "`conj(z)`"),
          new Row("astype", "`a.astype(np.int32)`", "`i32(a)`"),
          new Row("array", "`np.array([1, 2])`", "`[1, 2]`, or `asarray(x)` for a list or a tuple"),
          new Row("empty empty_like", "`np.empty(n)`", "`zeros(n)`, or `zeros_like(a)`"),
          new Row("ndim", "`a.ndim`", "`a.rank`"),
          new Row("flatten ravel", "`a.ravel()`", "`a.reshape(-1)`"),
          new Row("newaxis", "`a[:, np.newaxis]`", "`a[:, none]`"),
          new Row(
              "maximum amax fmax", "`np.maximum(a, b)`", "`max` for two operands too: `max(a, b)`"),
          new Row(
              "minimum amin fmin", "`np.minimum(a, b)`", "`min` for two operands too: `min(a, b)`"),
          new Row("clip", "`np.clip(a, 0, 1)`", "`clamp(a, 0, 1)`"),
          new Row("power square", "`np.power(a, b)`, or `a ^ b` elsewhere", "`a ** b`"),
          new Row("absolute fabs", "`np.absolute(a)`", "`abs(a)`"),
          new Row(
              "arcsin arccos arctan arctan2",
              "`np.arcsin`, `np.arctan2`",
              "`asin`, `acos`, `atan` and `atan2`"),
          new Row(
              "logical_and logical_or logical_not",
              "`np.logical_and(a, b)`",
              "`a & b`, `a | b` and `~a`"),
          new Row(
              "flatnonzero argwhere",
              "`np.flatnonzero(m)`, `np.where(m)`",
              "`nonzero(m)`, a tuple with the positions on each axis"),
          new Row(
              "arcsinh arccosh arctanh gammaln",
              "`np.arcsinh`, `gammaln`",
              "`asinh`, `acosh`, `atanh` and `lgamma`"),
          new Row("identity", "`np.identity(n)`", "`eye(n)`"),
          new Row("diagonal", "`a.diagonal()`", "`diag(a)`"),
          new Row(
              "swapaxes permute_dims",
              "`np.swapaxes(a, 0, 1)`",
              "`transpose(a, axes)` or `moveaxis(a, 0, 1)`"),
          new Row("percentile", "`np.percentile(a, 90)`", "`quantile(a, 0.9)`"),
          new Row("average", "`np.average(a, weights=w)`", "`mean(a)`, or `sum(a * w) / sum(w)`"),
          new Row("digitize", "`np.digitize(x, edges)`", "`searchsorted(edges, x, \"right\")`"),
          new Row("partition argpartition", "`np.argpartition(a, -k)`", "`top_k(a, k)`"),
          new Row("take", "`np.take(a, i, axis=1)`", "`a[:, i]`"),
          new Row("array_equal", "`np.array_equal(a, b)`", "`a.shape == b.shape and all(a == b)`"),
          new Row(
              "tensordot vdot vecdot inner kron",
              "`np.tensordot`, `np.inner`",
              "`einsum`, as in `einsum(\"ij,kj->ik\", a, b)`"),
          new Row(
              "solve inv pinv det lstsq cholesky qr eigh svd",
              "`from numpy.linalg import solve`",
              "`linalg.solve`, and likewise the others"),
          new Row(
              "eigvalsh svdvals",
              "`eigvalsh(a)`, `svdvals(a)`",
              "`linalg.eigh(a)[0]` and `linalg.svd(a)[1]`"),
          new Row(
              "eig eigvals",
              "`eig(a)`",
              "`linalg.eigh(a)` if `a` is symmetric; there is none for other matrices"),
          new Row("fft2 ifft2 rfft2 irfft2", "`np.fft.fft2(a)`", "`fft.fftn(a, axes=(-2, -1))`"),
          new Row(
              "csr_matrix coo_matrix csr_array coo_array",
              "`scipy.sparse.coo_array`",
              "`sparse.from_triplets(rows, columns, values, shape)`"),
          new Row("randn standard_normal", "`rng.standard_normal(n)`", "`normal(seed, arange(n))`"),
          new Row("shuffle", "`rng.shuffle(a)`", "`a[permutation(seed, len(a))]`"),
          new Row("pd read_csv", "`pd.read_csv(path)`", "`load_table(path)`"),
          new Row(
              "plt savefig",
              "`plt.plot(x, y)`, `plt.savefig(path)`",
              "`save(path, plot(x, y))`, or `print(plot(x, y))`"),
          new Row(
              "concatenate hstack vstack column_stack",
              "`np.concatenate([a, b])`, `np.vstack`",
              "`concat((a, b), axis=0)`, or `stack((a, b))` for a new axis"),
          new Row(
              "fromfunction vectorize",
              "`np.fromfunction`, `np.vectorize(f)(a)`",
              "`tabulate(shape, f)` and `map(f, a)`"),
          new Row("accumulate", "`np.maximum.accumulate(a)`", "`scan(max, a)`"),
          new Row("rand rng", "`rng.random(n)`", "`random(seed, arange(n))`"),
          new Row(
              "loadtxt genfromtxt savetxt savez imread imsave",
              "`np.loadtxt`, `plt.imsave`",
              "`load(path)` and `save(path, a)`"),
          new Row("append", "`items.append(x)`", "`push(items, x)`, where `items = list()`"),
          new Row("dict", "`dict(x=1)`", "a record, `{x: 1}`"),
          new Row("enumerate zip", "`enumerate(a)`, `zip(a, b)`", "`for i in range(len(a))`"),
          new Row("println printf", "`println`, `printf`", "`print(f\"{x:.3f}\")`"));

  private ForeignSpellings() {}

  /** The hint for a word that ends a parse; null if there is none. */
  public static @Nullable String ofKeyword(String word) {
    return hint(KEYWORDS.stream(), word);
  }

  /** The same for a name or a member that is not defined. */
  public static @Nullable String ofName(String word) {
    return hint(all(), word);
  }

  /** The same for a member that {@code linalg} or {@code fft} lacks. */
  public static @Nullable String ofModuleMember(String word) {
    return word.matches("(vector_|matrix_)?norm|matmul|outer|cross|trace")
        ? "in Heddle, write `" + word.replaceFirst(".*_", "") + "`, with no prefix"
        : ofName(word);
  }

  private static Stream<Row> all() {
    return Stream.concat(KEYWORDS.stream(), NAMES.stream());
  }

  private static @Nullable String hint(Stream<Row> rows, String word) {
    return rows.filter(row -> row.words.contains(word))
        .map(row -> "in Heddle, write " + row.own)
        .findFirst()
        .orElse(null);
  }

  /** For {@code docs/switching.md}. */
  public static String table() {
    return all()
        .map(row -> "| " + row.foreign + " | " + row.own.replace("|", "\\|") + " |\n")
        .collect(Collectors.joining("", "| Elsewhere | In Heddle |\n|---|---|\n", ""));
  }
}
