package dev.heddle.nodes.runtime;

import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files of the library that define builtins. Their names stand here so that a file is parsed
 * only when one is first used. A function's signature and the comment above it are its declaration.
 */
public enum LibraryFile {
  MAKING(
      "making", Topic.MAKING, Inlining.ALWAYS, "eye full_like ones_like meshgrid tril triu diag"),
  VIEWS("views", Topic.ARRANGING, Inlining.ALWAYS, "transpose moveaxis squeeze expand_dims flip"),
  ARRANGING(
      "arranging",
      Topic.ARRANGING,
      Inlining.ALWAYS,
      "broadcast_to roll stack tile repeat pad take_along_axis"),
  SPECIAL(
      "special", Topic.ELEMENT_FUNCTIONS, Inlining.ALWAYS, "asinh acosh atanh logaddexp lgamma"),
  NUMBERS(
      "numbers",
      Topic.ELEMENT_FUNCTIONS,
      Inlining.ALWAYS,
      "nextafter signbit isclose allclose finfo iinfo"),
  RANDOM("random", Topic.RANDOM, Inlining.ALWAYS, "normal randint permutation"),
  SEARCHING(
      "searching", Topic.SEARCHING, Inlining.ALWAYS, "nonzero count_nonzero searchsorted interp"),
  SETS("sets", Topic.SEARCHING, Inlining.IF_SMALL, "unique unique_counts unique_inverse isin"),
  RANKS("ranks", Topic.STATISTICS, Inlining.IF_SMALL, "top_k median quantile"),
  MOMENTS(
      "moments",
      Topic.STATISTICS,
      Inlining.ALWAYS,
      "var std cov corrcoef logsumexp nansum nanmean nanmin nanmax"),
  HISTOGRAMS("histograms", Topic.STATISTICS, Inlining.IF_SMALL, "histogram bincount"),
  SEQUENCES("sequences", Topic.ARRAYS, Inlining.ALWAYS, "cumprod diff convolve"),
  PRODUCTS("products", Topic.ARRAYS, Inlining.ALWAYS, "matmul outer cross trace"),
  NORMS("norms", Topic.ARRAYS, Inlining.ALWAYS, "norm"),
  EINSUM("einsum", Topic.ARRAYS, Inlining.IF_SMALL, "einsum"),
  SOLVE(
      "linalg/solve",
      Topic.LINALG,
      Inlining.IF_SMALL,
      "solve solve_triangular inv det slogdet matrix_power"),
  CHOLESKY("linalg/cholesky", Topic.LINALG, Inlining.IF_SMALL, "cholesky"),
  QR("linalg/qr", Topic.LINALG, Inlining.IF_SMALL, "qr"),
  EIGH("linalg/eigh", Topic.LINALG, Inlining.IF_SMALL, "eigh"),
  SVD("linalg/svd", Topic.LINALG, Inlining.IF_SMALL, "svd lstsq pinv"),
  FFT(
      "fft/functions",
      Topic.FFT,
      Inlining.ALWAYS,
      "fft ifft rfft irfft fftn ifftn rfftn irfftn fftfreq rfftfreq fftshift ifftshift"),
  SPARSE("sparse", Topic.SPARSE, Inlining.NEVER, "from_triplets to_dense cg"),
  FIGURES("figures", Topic.FIGURES, Inlining.NEVER, "plot scatter hist imshow");

  /** When compiled ordinary code takes in such a function, rather than call the interpreter. */
  public enum Inlining {
    ALWAYS,
    /** For small arrays of static shape. Otherwise its own loops have the native code. */
    IF_SMALL,
    NEVER
  }

  /** Stands for a function of a file, or without one for a module, until it is used. */
  public record Name(@Nullable LibraryFile file, String name) {}

  private static final String FOLDER = "library/";

  private final String stem;
  private final Topic topic;
  private final Inlining inlining;

  @SuppressWarnings("ImmutableEnumChecker") // It comes from List.of.
  private final List<String> functions;

  LibraryFile(String stem, Topic topic, Inlining inlining, String functions) {
    this.stem = stem;
    this.topic = topic;
    this.inlining = inlining;
    this.functions = List.of(functions.split(" ", -1));
  }

  public String path() {
    return FOLDER.concat(stem).concat(".hed");
  }

  public Topic topic() {
    return topic;
  }

  public List<String> functions() {
    return functions;
  }

  /** The global names that the library adds. */
  public static List<Name> names() {
    List<Name> names = new ArrayList<>();
    for (LibraryFile file : values()) {
      String module = file.topic.module();
      for (String name : module == null ? file.functions() : List.of(module)) {
        names.add(new Name(module == null ? file : null, name));
      }
    }
    return names;
  }

  /** The rest of the prelude is called from within the interpreter's own operations. */
  public static boolean holds(SourceText source) {
    return source.isInternal() && source.name().startsWith(FOLDER);
  }

  /** Null unless it is one of the library's builtins. */
  public static @Nullable Inlining inliningOf(FunctionCode code) {
    SourceText source = code.span().source();
    LibraryFile file = source.isInternal() ? ByPath.FILES.get(source.name()) : null;
    return file != null && file.functions.contains(code.name()) ? file.inlining : null;
  }

  /** Not made at start-up. */
  private static final class ByPath {
    static final Map<String, LibraryFile> FILES =
        Stream.of(values()).collect(Collectors.toMap(LibraryFile::path, file -> file));
  }
}
