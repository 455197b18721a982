package dev.heddle.backend.cpu;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.backend.emit.WorkItemPosition;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.scalar.ScalarType;
import java.util.stream.IntStream;

/** Where each input stands among the 64-bit words that a worker passes to a kernel. */
record ArgumentBlock(int rank, int arrays, int words) {
  static final String POINTER = "ptr %arguments";

  ArgumentBlock(Kernel kernel) {
    this(kernel.rank(), kernel.arrays().size(), kernel.words());
  }

  static Value load(LlvmBuilder code, int index) {
    return code.load(ScalarType.I64, 1, code.word(POINTER, index));
  }

  /** Emits the loads of the range. */
  WorkItemPosition position(LlvmBuilder code, Kernel kernel) {
    return new WorkItemPosition(
        code,
        kernel,
        IntStream.range(0, rank).mapToObj(d -> load(code, start(d))).toList(),
        IntStream.range(0, rank).mapToObj(d -> load(code, extent(d))).toList());
  }

  int start(int dimension) {
    return 2 * dimension;
  }

  int extent(int dimension) {
    return start(dimension) + 1;
  }

  int array(int id) {
    return 2 * rank + id;
  }

  int word(int index) {
    return 2 * rank + arrays + index;
  }

  /** The bytes from one of an accumulating array's {@link Accumulators#BANKS} to the next. */
  int bankStride(int id) {
    return 2 * rank + arrays + words + id;
  }

  int size() {
    return bankStride(arrays);
  }
}
