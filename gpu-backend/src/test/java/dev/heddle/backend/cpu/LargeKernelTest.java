package dev.heddle.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.DebugLevel;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.range.Proof;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The choices that keep a large kernel's costs in step with its size. */
class LargeKernelTest {
  private static final Machine AVX2 = new Machine("x86_64-unknown-linux-gnu", "haswell", "+avx2");
  private static final Machine AVX512 =
      new Machine(AVX2.triple(), "skylake-avx512", "+avx2,+avx512bw");

  /** So many lines like {@code o[j, 7] += o[j, 8]}. */
  private static Kernel rowUpdates(ScalarType type, int lines) {
    Span span = new Span(new SourceText("k.hed", "k.hed", "k", false), 0, 1);
    Buffer array = new Buffer(0, "o", type, Buffer.Space.ARGUMENT, 0, Access.RW);
    IrBuilder ir = new IrBuilder(new Site(span, null, false), 0);
    List<Statement> body =
        ir.capture(() -> {
          Operand row =
              ir.apply(Op.MUL, ir.input(Expression.Input.Source.INDEX, 0), Constant.i64(1000));
          for (int line = 0; line < lines; line++) {
            Operand at = ir.apply(Op.ADD, row, Constant.i64(line));
            Operand next = ir.load(array, ir.apply(Op.ADD, at, Constant.i64(1)));
            ir.store(array, at, ir.apply(Op.ADD, ir.load(array, at), next));
          }
        });
    return new Kernel(
        "k",
        span,
        1,
        List.of(),
        0,
        List.of(array),
        false,
        0,
        false,
        DebugLevel.LINES,
        List.of(),
        body);
  }

  @Test
  void accessesThatWouldBranchForEachLaneAreVectorizedOnlyWhileTheyAreFew() {
    assertTrue(width(rowUpdates(ScalarType.F64, 80), AVX2) > 1);
    assertEquals(1, width(rowUpdates(ScalarType.F64, 800), AVX2));
    assertTrue(width(rowUpdates(ScalarType.F64, 800), AVX512) > 1);
    assertEquals(1, width(rowUpdates(ScalarType.U8, 800), AVX512));
  }

  @Test
  void aCallThatHoldsUpCollectionRunsAMillionStatementsAtMost() {
    assertEquals(2048, HeapCall.largestChunk(32, 6));
    assertEquals(20, HeapCall.largestChunk(1, 50_000));
    assertEquals(0, HeapCall.largestChunk(1, Double.POSITIVE_INFINITY));
  }

  private static int width(Kernel kernel, Machine machine) {
    CpuVariant plain =
        new CpuVariant(new Proof(new BitSet()), false, false, 0, false, StreamedArrays.NONE);
    return VectorWidth.choose(kernel, machine, plain, false);
  }
}
