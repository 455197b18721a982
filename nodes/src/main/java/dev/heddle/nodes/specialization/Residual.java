package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.tree.coverage.Counter;
import dev.heddle.nodes.value.FunctionCode;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A kernel evaluated for one signature: its IR, what it assumed, and how to word its messages. */
public final class Residual {
  private final Kernel kernel;
  private final @Nullable Kernel source;
  private final @Nullable Kernel eager;
  private final List<FunctionCode> functions;
  private final KernelInputs.Assumptions assumptions;
  private final List<Access> accesses;
  private final List<Integer> elementBuffers;
  private final boolean hasBlocks;
  private final MessageEmitter.Table messages;
  private final List<Counter> counters;
  private final @Nullable Span widening;
  private final @Nullable ScalarType resultType;
  private final boolean isResultComplex;
  private final boolean hasUserLoop;
  private final boolean usesShared;
  private final boolean hasBarriers;
  private final Origin origin;
  private final int[] writtenIds;
  private final int[] accumulatedIds;
  private final int[] changedIds;

  /** What the interpreter has to run it by. */
  public enum Origin {
    SOURCE,
    /** Its source has {@code grad} or the like, whose last digits only the IR has. */
    DERIVATIVES_INSIDE,
    /** Derivatives have made it, and it has no source. */
    DERIVED
  }

  Residual(
      Kernel kernel,
      @Nullable Kernel source,
      @Nullable Kernel eager,
      List<FunctionCode> functions,
      KernelInputs.Assumptions assumptions,
      List<Access> accesses,
      List<Integer> elementBuffers,
      boolean hasBlocks,
      MessageEmitter.Table messages,
      List<Counter> counters,
      @Nullable Span widening,
      @Nullable ScalarType resultType,
      boolean isResultComplex,
      boolean usesShared,
      boolean hasBarriers,
      Origin origin) {
    this.origin = origin;
    this.kernel = kernel;
    this.source = source;
    this.eager = eager;
    this.functions = functions;
    this.assumptions = assumptions;
    this.accesses = accesses;
    this.elementBuffers = elementBuffers;
    this.hasBlocks = hasBlocks;
    this.messages = messages;
    this.counters = counters;
    this.widening = widening;
    this.resultType = resultType;
    this.isResultComplex = isResultComplex;
    hasUserLoop =
        Statement.all(kernel.body()).stream().anyMatch(s -> s.isLoop() && !s.site().fromPrelude());
    this.usesShared = usesShared;
    this.hasBarriers = hasBarriers;
    writtenIds = IntStream.range(0, accesses.size()).filter(this::writes).toArray();
    accumulatedIds =
        IntStream.range(0, accesses.size()).filter(id -> accesses.get(id).accumulates()).toArray();
    changedIds =
        kernel.changed().stream()
            .filter(buffer -> buffer.space() == Buffer.Space.ARGUMENT)
            .mapToInt(Buffer::id)
            .toArray();
  }

  /** A kernel that has been made from it, and has its messages. */
  Residual derived(Kernel made, Kernel unlowered) {
    return new Residual(
        made,
        unlowered,
        null,
        List.of(),
        assumptions,
        made.arrays().stream().map(Buffer::access).toList(),
        List.of(),
        false,
        messages,
        counters,
        null,
        null,
        false,
        false,
        false,
        Origin.DERIVED);
  }

  public Origin origin() {
    return origin;
  }

  /** The IR, after the passes. */
  public Kernel kernel() {
    return kernel;
  }

  /** The IR before anything is lowered, without its dead code. Null unless it is to be dumped. */
  public @Nullable Kernel source() {
    return source;
  }

  /**
   * The IR as {@code PlainAccesses} gives it, with every access that the interpreter may make. Null
   * unless races are checked and it could serve to rule them out.
   */
  public @Nullable Kernel eager() {
    return eager;
  }

  /** The kernel's body, then each function of the user's that was inlined into it. */
  public List<FunctionCode> functions() {
    return functions;
  }

  /** Whether it is still right for the globals as they are now. Adds those to {@code values}. */
  public boolean admits(LaunchValues values) {
    return assumptions.holdFor(values);
  }

  KernelInputs.Assumptions assumptions() {
    return assumptions;
  }

  /** Which of a launch's arrays are {@code write} or {@code rw}, declared or inferred. */
  public int[] writtenIds() {
    return writtenIds;
  }

  /** Which of them the IR stores to. */
  public int[] changedIds() {
    return changedIds;
  }

  /** Whether a binding of an element kernel is {@code write} or {@code rw}. */
  public boolean writesBinding(int number) {
    return writes(elementBuffers.get(number));
  }

  private boolean writes(int id) {
    return accesses.get(id) == Access.WRITE || accesses.get(id) == Access.RW;
  }

  /** As the program declares or uses it. The IR's own differs where generated code has its say. */
  public Access accessOf(Buffer argument) {
    return accesses.get(argument.id());
  }

  /** Backends delay accumulated updates, so nothing else may see those elements. */
  public void checkOverlap(List<NdArray> arrays) {
    for (int i : accumulatedIds) {
      for (int j = 0; j < arrays.size(); j++) {
        if (accesses.get(j) != accesses.get(i) && arrays.get(i).overlaps(arrays.get(j))) {
          throw HeddleError.value(
                  "the `"
                      + accesses.get(i)
                      + "` array `"
                      + kernel.arrays().get(i).name()
                      + "` may not overlap the `"
                      + accesses.get(j)
                      + "` array `"
                      + kernel.arrays().get(j).name()
                      + "`")
              .withHint("pass a `copy` of one");
        }
      }
    }
  }

  /** The first place where an {@code f64} operand widens an {@code f32} one, if there is one. */
  public @Nullable Span widening() {
    return widening;
  }

  /** Adds what a compiled launch counted to the context's coverage. */
  public void addCounts(long[] counts) {
    for (int i = 0; i < counts.length; i++) {
      counters.get(i).add(counts[i]);
    }
  }

  /** For one of the prelude's kernels, what the user's function gives, unless that always fails. */
  public @Nullable ScalarType resultType() {
    return resultType;
  }

  public boolean isResultComplex() {
    return isResultComplex;
  }

  public boolean hasUserLoop() {
    return hasUserLoop;
  }

  public boolean usesShared() {
    return usesShared;
  }

  public boolean hasBarriers() {
    return hasBarriers;
  }

  /** {@code elements} are those that the work-item recorded for the arrays in the line. */
  public String line(Outcome.Message message, @Nullable Deque<Long> elements) {
    return messages
        .lines()
        .get(message.id() - 1)
        .apply(new RecordedValues(message.values(), elements));
  }

  /** The number of the work-item that failed, or of the element. */
  public long culprit(Outcome.Message fault) {
    return hasBlocks ? fault.values()[fault.values().length - 1] : fault.workItem();
  }

  public HeddleError error(Outcome.Message fault, @Nullable Deque<Long> elements) {
    return messages.faults().get(fault.id()).apply(new RecordedValues(fault.values(), elements));
  }
}
