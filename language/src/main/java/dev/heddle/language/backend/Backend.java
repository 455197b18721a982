package dev.heddle.language.backend;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.SumOrder;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.scalar.ScalarType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compiles kernels to native code and runs them. One context owns it. Only {@link #compile} and
 * {@link Executable#prepare} may be called from a second thread.
 */
public interface Backend extends AutoCloseable {
  /** Opens backends. It must load nothing heavy until it is asked more than its kind. */
  interface Provider {
    BackendKind kind();

    /** Null if it can run on this machine. Finding out loads its native libraries. */
    @Nullable Obstacle obstacle();

    /** A line for each processor that it could use. */
    List<String> devices();

    Backend open(Settings settings);

    /** Opens a processor that {@link Backend#suitsAuto}; empty if the machine has none. */
    default Optional<Backend> openForAuto(Settings settings) {
      return Optional.of(open(settings));
    }
  }

  /**
   * What a context's options ask of its backends.
   *
   * @param device the GPU's number; negative for the largest
   * @param cache a folder that only this user can write; null for no disk cache
   * @param warnings may be called on any thread
   * @param describesUnits whether ordinary code gets DWARF lines, which kernels always have
   * @param perf a folder for the files in which Linux's {@code perf} finds CPU code; null for none
   */
  record Settings(
      int threads,
      int device,
      @Nullable Path cache,
      Supervisor supervisor,
      Consumer<Warning> warnings,
      boolean describesUnits,
      @Nullable Path perf) {}

  /** A kernel ready to run. Its code is unloaded once it is closed or unreachable. */
  interface Executable {
    /** Compiles whatever else a launch like this one needs. */
    default void prepare(Launch launch) {}

    /** Finds room for the launch's arrays, or says that there is none. Nothing is lost then. */
    default boolean reserve(Launch launch) {
      return true;
    }

    /** The bytes that would have to move before the launch could run here. */
    long bytesAway(Launch launch);

    /**
     * Waits for the launch. What work-items print goes to {@code printed}, in the own order of
     * each.
     */
    Outcome run(Launch launch, Consumer<Outcome.Message> printed);

    /**
     * Starts the launch without waiting, or returns false if it must be {@link #run}. Its error is
     * thrown by {@link Backend#finish}, or when ordinary code reads one of its results.
     */
    default boolean enqueue(Launch launch, Function<Outcome.Message, HeddleError> onFault) {
      return false;
    }

    /**
     * For a launch that has just run, and that may come again. Null if it would gain nothing by a
     * plan.
     */
    default @Nullable Plan plan(Launch launch) {
      return null;
    }

    /** How the code for this launch is laid out, in the user's terms. */
    default List<String> explain(Launch launch) {
      return List.of();
    }

    /** No launch follows, but those that were enqueued still run. */
    void close();
  }

  /**
   * A launch with all decided that depends on its range and its arrays' layouts. Between runs, its
   * owner replaces the {@link Launch}'s scalars and arrays, by others of the same layouts that are
   * {@link NdArray#isInPlace in place}.
   */
  interface Plan {
    /** Null, with nothing done, if the scalars now need other code. */
    @Nullable Outcome run();
  }

  /** Takes a kernel that has been through the pipeline. */
  Executable compile(Kernel kernel);

  /** The stages of the kernel's compilation for a launch, by file extension. */
  Map<String, byte[]> stages(Kernel kernel, Launch launch);

  /**
   * False if its processor could end a program that works on the CPU. It throws if that has failed
   * for good, and never waits.
   */
  default boolean suitsAuto() {
    return true;
  }

  /** Empty if its processor runs only kernels. */
  default Optional<UnitBackend> units() {
    return Optional.empty();
  }

  /** Which code computes a product of arrays of one type. */
  record ProductKind(ScalarType stored, Form form) {
    /** That of the result and of the second operand. */
    public ScalarType type() {
      return stored.computedIn();
    }

    /** With a vector, the matrix comes first, and its rows are the lines that are summed. */
    public enum Form {
      MATRICES,
      /** The vector's elements are neighbours, as are those of each row. */
      DENSE_ROWS,
      /** The elements of each column are neighbours. */
      DENSE_COLUMNS
    }

    /** Null if it has none. */
    public static @Nullable ProductKind of(NdArray a, NdArray b) {
      Form form =
          b.rank() == 2
              ? Form.MATRICES
              : b.length(0) > SumOrder.MOST_PARTIALS
                  ? null
                  : a.stride(1) == 1 && b.stride(0) == 1
                      ? Form.DENSE_ROWS
                      : a.stride(0) == 1 ? Form.DENSE_COLUMNS : null;
      return form == null || (form == Form.MATRICES ? a.type() : a.type().computedIn()) != b.type()
          ? null
          : new ProductKind(a.type(), form);
    }
  }

  /** Computes the products of one kind, in the {@link SumOrder}, and waits for each. */
  interface Multiplier {
    /** {@code result} is contiguous, and shares no memory with an operand. */
    void multiply(NdArray result, NdArray a, NdArray b);
  }

  /** Compiles it, perhaps on a second thread. Empty if such products are left to a kernel. */
  default Optional<Multiplier> multiplier(ProductKind kind) {
    return Optional.empty();
  }

  /** Waits for the launches that were enqueued. */
  default void finish() {}

  @Override
  void close();
}
