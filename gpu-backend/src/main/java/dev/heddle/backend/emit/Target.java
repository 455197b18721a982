package dev.heddle.backend.emit;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the shared emitter asks of the entry function around it. Pointers come with their type. */
public interface Target {
  /** An input's {@code i64} value in lane 0. It must still be valid after a barrier. */
  Value input(Expression.Input input);

  /** The number of lane 0 in the row-major order of the range. */
  Value workItem();

  /** The same for the work-item that a check belongs to, if a lane runs several. */
  default Value workItemOf(Statement.Fallible check) {
    return workItem();
  }

  /** The copy of an accumulating array that a lane should update, if there are several. */
  default String bank(Buffer buffer, int lane) {
    return base(buffer);
  }

  /** How far ahead to fetch its consecutive vectors; null if that is not worth while. */
  default @Nullable Value bytesAhead(Buffer buffer) {
    return null;
  }

  /** Whether stores that fill whole cache lines of it should go straight to memory. */
  default boolean bypassesCache(Buffer buffer) {
    return false;
  }

  /** A private buffer holds each element for all lanes, one after the other. */
  String base(Buffer buffer);

  /** The launch's {@link StatusWords} words. */
  String status();

  /** Whether no other thread updates this buffer meanwhile, so that atomics are needless. */
  boolean isExclusive(Buffer buffer);

  /** The memory ordering of the kernel's own atomics. */
  String atomicOrdering();

  /** Whether a loop should look for another work-item's fault at the end of each iteration. */
  boolean polls(Statement.Loop loop);

  /**
   * Emits a poll, which a target may thin out. {@code readStatus} returns if the launch is to stop.
   */
  default void poll(Runnable readStatus) {
    readStatus.run();
  }

  /** Called just before a work-item returns because the launch is to stop. */
  default void stopping() {}

  /** LLVM's metadata for a loop, if it is to have any. */
  default @Nullable String hints(Statement.Loop loop) {
    return null;
  }

  /** Whether the statements before the first mark belong to no line. */
  default boolean hasPrologue() {
    return false;
  }

  /** Called while the work-item that fails a launch still has its frame. */
  default void failing() {}

  /** Adds an {@code i64} to a coverage counter. */
  void count(int counter, Value amount);

  /** Whether an {@code i64} variable fits 32 bits in every work-item that assigns it. */
  default boolean isNarrow(Variable variable) {
    return false;
  }

  /** The pointer to one element, if the target has its own way there. */
  default @Nullable String address(
      Buffer buffer, Operand offset, Function<Operand, Value> variables) {
    return null;
  }

  /** Whether nothing changes it during the launch. */
  default boolean isSteady(Buffer buffer) {
    return false;
  }

  /** What a vector of consecutive elements is known to be aligned to. */
  default int vectorAlignment(ScalarType element) {
    return element.bytes();
  }

  /**
   * For the lanes in {@code mask}; the result is a scalar if it is uniform. A target that cannot do
   * this takes a kernel whose collectives are lowered.
   */
  default Value collective(Expression.Collective collective, List<Value> operands, Value mask) {
    throw new IllegalStateException("collectives are lowered for this target");
  }

  /** Waits for the group or the subgroup. The slots must hold the same values afterwards. */
  void barrier(ExecutionScope scope, List<LlvmBuilder.Slot> live);
}
