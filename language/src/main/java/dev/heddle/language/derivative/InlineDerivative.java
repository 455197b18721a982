package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.ScalarType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The derivative of code inside a work-item, as {@code grad} in a kernel needs it. The code's
 * inputs and outputs are private buffers, and each has a shadow for its tangents or weights.
 */
public final class InlineDerivative {
  private final EmitContext context;
  private final IrBuilder ir;
  private final Replay replay;
  private final Dependence dependence;
  private final Map<Buffer, Buffer> shadows = new LinkedHashMap<>();
  private final Map<Buffer, Buffer> copies = new LinkedHashMap<>();
  private final boolean isLast;
  private List<Statement> reverse = List.of();

  /** What the work-item knows of the memory around the code. */
  public interface Surroundings {
    /** Whether the code has made this private buffer. */
    boolean isOwn(Buffer buffer);

    /** Gives equal keys for buffers that may overlap. */
    Object memoryOf(Buffer buffer);

    /** Whether code that comes before the way back may change it. */
    boolean mayChange(Buffer buffer);
  }

  /** If it {@code isLast}, the result is not differentiated again. */
  public InlineDerivative(
      EmitContext context,
      List<Statement> code,
      List<Buffer> inputs,
      List<Buffer> outputs,
      Surroundings around,
      boolean isLast) {
    this.context = context;
    this.isLast = isLast;
    ir = context.ir();
    Set<Object> changed =
        Statement.all(code).stream()
            .filter(Replay::changes)
            .map(store -> around.memoryOf(Objects.requireNonNull(store.touched())))
            .collect(Collectors.toSet());
    Predicate<Buffer> isExternal =
        buffer ->
            buffer.space() != Buffer.Space.PRIVATE
                || !around.isOwn(buffer)
                || outputs.contains(buffer);
    replay =
        new Replay(
            context,
            code,
            isExternal,
            buffer ->
                buffer.space() != Buffer.Space.PRIVATE
                    && (around.mayChange(buffer) || changed.contains(around.memoryOf(buffer))),
            around::memoryOf);
    dependence = new Dependence(replay, inputs);
    for (Statement statement : Statement.all(replay.body())) {
      if (Replay.waits(statement)
          || statement instanceof Statement.Assign(var _, Expression.Atomic _, var _)) {
        throw unfit(
            statement,
            "wait for its "
                + Objects.requireNonNullElse(statement.awaited(), ExecutionScope.GROUP)
                + " or use an atomic");
      }
      statement.buffers().stream().filter(isExternal).forEach(buffer -> meet(statement, buffer));
    }
    Stream.concat(inputs.stream(), outputs.stream())
        .forEach(buffer ->
            shadows.computeIfAbsent(buffer, _ -> context.allocateLike(buffer, Access.RW)));
  }

  private void meet(Statement access, Buffer buffer) {
    if (buffer.space() == Buffer.Space.PRIVATE) {
      copies.computeIfAbsent(buffer, _ -> context.allocateLike(buffer, Access.RW));
      if (dependence.isActive(buffer)) {
        shadows.computeIfAbsent(buffer, _ -> context.allocateLike(buffer, Access.RW));
      }
    } else if (Replay.changes(access) && replay.isRewritten(buffer)) {
      throw unfit(access, "read back what it has stored in `" + buffer.name() + "`");
    }
  }

  private static HeddleError unfit(Statement statement, String action) {
    return statement
        .site()
        .locate(
            HeddleError.rule("a function that is differentiated inside a kernel cannot " + action)
                .withHint(
                    "work in an array that the work-item has made, or differentiate the whole launch"));
  }

  public Buffer shadowOf(Buffer buffer) {
    return Objects.requireNonNull(shadows.get(buffer));
  }

  public void clearShadows() {
    shadows
        .values()
        .forEach(shadow ->
            context.forEach(shadow, at -> ir.store(shadow, at, new Constant(shadow.type(), 0))));
  }

  /**
   * Comes before the code itself, which may change what it has read. It takes the inputs' shadows
   * to the outputs'.
   */
  public void pushForward() {
    ForwardMode mode = new ForwardMode(context, replay, dependence, shadows, isLast);
    mode.buffers.putAll(copies);
    Set<Buffer> wanted = Set.copyOf(shadows.values());
    emit(
        Slicer.run(
            ir.capture(() -> {
              copyOuterArrays();
              mode.copy(replay.body());
            }),
            wanted::contains,
            buffer -> buffer));
  }

  /** Comes before the code itself, and keeps what {@link #pullBack} needs. */
  public void record() {
    ReverseMode mode = new ReverseMode(context, replay, dependence, new PrivateShadows(), isLast);
    mode.sweep().buffers.putAll(copies);
    // Both parts are sliced as one. A store that must stay shows where to cut them apart again.
    Buffer seam = context.allocate("seam", ScalarType.BOOL, Buffer.Space.PRIVATE, 1, Access.RW);
    List<Statement> sliced =
        Slicer.run(
            ir.capture(() -> {
              copyOuterArrays();
              mode.forward();
              ir.store(seam, Constant.i64(0), Constant.TRUE);
              mode.reverse();
            }),
            buffer -> buffer.equals(seam) || shadows.containsValue(buffer),
            buffer -> buffer);
    List<Statement> both =
        new Rewriter(ir) {
          @Override
          void copy(Statement statement) {
            Tape tape = mode.tapeOf(statement.touched());
            if (tape != null && !tape.isBounded()) {
              checkRoom(tape, statement);
            }
            super.copy(statement);
          }
        }.copied(sliced);
    int cut =
        IntStream.range(0, both.size())
            .filter(i -> seam.equals(both.get(i).touched()))
            .findFirst()
            .orElse(both.size());
    emit(both.subList(0, cut));
    reverse = both.subList(cut, both.size());
  }

  private void checkRoom(Tape tape, Statement access) {
    ir.moveTo(tape.loop().site());
    context.checkIndex(
        access.operands().getFirst(),
        Constant.i64(tape.buffer().size()),
        () ->
            HeddleError.value(
                    "inside a kernel, a derivative has room for "
                        + tape.buffer().size()
                        + " values of each variable or array of this loop, which needs more")
                .withHint(
                    "cut it into an outer and an inner loop, or differentiate the whole launch"));
  }

  /** Takes the outputs' shadows to the inputs'. It may be emitted more than once. */
  public void pullBack() {
    emit(new Copier(ir).copied(reverse));
  }

  private void emit(List<Statement> code) {
    code.forEach(ir::emit);
  }

  /**
   * The second run must not change the arrays of the code around, nor see what the first has
   * changed.
   */
  private void copyOuterArrays() {
    copies.forEach(
        (buffer, copy) -> context.forEach(buffer, at -> ir.store(copy, at, ir.load(buffer, at))));
  }

  /** What goes to other memory has no part in the result, so it has no weight. */
  private final class PrivateShadows implements ExternalShadows {
    @Override
    public Operand take(Buffer buffer, Operand offset, boolean replaces) {
      Buffer shadow = shadows.get(buffer);
      if (shadow == null) {
        return EmitContext.noTerms(buffer.type());
      }
      Operand weight = ir.load(shadow, offset);
      ir.store(shadow, offset, EmitContext.noTerms(buffer.type()));
      return weight;
    }

    @Override
    public void add(Statement load, Buffer buffer, Operand offset, Operand weight) {
      Buffer shadow = shadows.get(buffer);
      if (shadow != null) {
        ir.store(shadow, offset, context.add(ir.load(shadow, offset), weight));
      }
    }

    @Override
    public Operand laterSum(Operand weight) {
      throw new IllegalStateException("collectives have been refused");
    }
  }
}
