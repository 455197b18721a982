package dev.heddle.nodes.value;

import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.Span;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What all values of one {@code kernel} definition share. Compared by identity. */
public final class KernelCode {
  private final String name;
  private final int rank;
  private final boolean ofElements;
  private final List<Argument> arguments;
  private final boolean fastMath;
  private final boolean unchecked;
  private @Nullable Span call;
  private @Nullable Versions versions;

  /**
   * What has been made of a kernel. Only the launcher knows more; it lives as long as the kernel.
   */
  public interface Versions {}

  /**
   * A parameter or a named length, which the body takes after its indices.
   *
   * @param lengths for each annotated axis, the argument that holds its length, or one of the two
   *     constants
   * @param fields those that its annotation names
   */
  public record Argument(
      String name,
      boolean isConst,
      @Nullable Access access,
      List<Integer> lengths,
      Map<String, Argument> fields) {
    public static final int ANY_LENGTH = -1;
    public static final int STATIC_LENGTH = -2;

    /** Whether an axis of it, or of a field, has the length that is at this position. */
    public boolean usesLength(int position) {
      return lengths.contains(position)
          || fields.values().stream().anyMatch(field -> field.usesLength(position));
    }
  }

  public KernelCode(
      String name,
      int rank,
      boolean ofElements,
      List<Argument> arguments,
      boolean fastMath,
      boolean unchecked) {
    this.name = name;
    this.rank = rank;
    this.ofElements = ofElements;
    this.arguments = arguments;
    this.fastMath = fastMath;
    this.unchecked = unchecked;
  }

  /** One of the prelude's kernels under another name, with versions of its own. */
  public KernelCode standingFor(String title, @Nullable Span position) {
    KernelCode copy = new KernelCode(title, rank, false, arguments, fastMath, unchecked);
    copy.call = position;
    return copy;
  }

  /** For one of the prelude's that runs a function of the user's: the call that it stands for. */
  public @Nullable Span call() {
    return call;
  }

  public String name() {
    return name;
  }

  /** An element kernel has one index, which its text does not name. */
  public int rank() {
    return rank;
  }

  public boolean isElementKernel() {
    return ofElements;
  }

  public List<Argument> arguments() {
    return arguments;
  }

  public boolean isFastMath() {
    return fastMath;
  }

  public boolean isUnchecked() {
    return unchecked;
  }

  public @Nullable Versions versions() {
    return versions;
  }

  public void setVersions(Versions table) {
    versions = table;
  }
}
