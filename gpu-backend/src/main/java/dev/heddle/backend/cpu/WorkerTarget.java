package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Target;
import dev.heddle.backend.emit.Value;
import dev.heddle.backend.emit.WorkItemPosition;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** What the optimized and the debug entry share: a worker's arguments, counters and position. */
abstract class WorkerTarget implements Target {
  static final String SCRATCH = "ptr %scratch";

  final LlvmBuilder code;
  final Kernel kernel;
  final WorkItemPosition position;
  final Map<Buffer, String> bases = new HashMap<>();
  private final Map<Integer, Value> words = new HashMap<>();
  private final boolean exclusive;

  /** With {@code exclusive}, each worker alone updates the accumulating arrays that it is given. */
  WorkerTarget(LlvmBuilder code, Kernel kernel, boolean exclusive) {
    this.code = code;
    this.kernel = kernel;
    ArgumentBlock block = new ArgumentBlock(kernel);
    this.exclusive = exclusive;
    position = block.position(code, kernel);
    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Assign(var _, Expression.Input input, var _)
          && input.source() == Expression.Input.Source.ARGUMENT) {
        words.put(input.index(), ArgumentBlock.load(code, block.word(input.index())));
      }
    }
    for (Buffer array : kernel.buffers(Buffer.Space.ARGUMENT)) {
      bases.put(
          array,
          "ptr "
              + code.let("load ptr, " + code.word(ArgumentBlock.POINTER, block.array(array.id()))));
    }
  }

  /** The start of the scratch memory that the counters take; a multiple of 64. */
  static long counterBytes(Kernel kernel) {
    return Math.ceilDiv((long) Long.BYTES * kernel.counters(), 64) * 64;
  }

  @Override
  public Value input(Expression.Input input) {
    if (input.source() == Expression.Input.Source.ADDRESS) {
      return code.let(
          ScalarType.I64, 1, "ptrtoint " + base(kernel.arrays().get(input.index())) + " to i64");
    }
    return input.source() == Expression.Input.Source.ARGUMENT
        ? Objects.requireNonNull(words.get(input.index()))
        : position.get(input);
  }

  @Override
  public Value workItem() {
    return position.workItem();
  }

  @Override
  public String base(Buffer buffer) {
    return Objects.requireNonNull(bases.get(buffer));
  }

  @Override
  public String status() {
    return "ptr %status";
  }

  /** One thread runs a whole group. */
  @Override
  public boolean isExclusive(Buffer buffer) {
    return buffer.access().accumulates() ? exclusive : buffer.space() == Buffer.Space.SHARED;
  }

  @Override
  public String atomicOrdering() {
    return "seq_cst";
  }

  /** Optimized code has no counted loops left but short ones. */
  @Override
  public boolean polls(Statement.Loop loop) {
    return !loop.counted() || kernel.debugging().showsLocals();
  }

  @Override
  public void count(int counter, Value amount) {
    String word = code.word(SCRATCH, counter);
    code.store(code.binary("add", code.load(ScalarType.I64, 1, word), amount), word);
  }
}
