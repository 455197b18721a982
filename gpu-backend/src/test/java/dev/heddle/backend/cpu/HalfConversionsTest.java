package dev.heddle.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.heddle.backend.emit.Arithmetic;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.backend.jars.LlvmLibrary;
import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Downcall;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.LoadedCode;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.scalar.ScalarType;
import java.lang.foreign.MemorySegment;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

/** The code for processors that have no instructions for {@code f16}. */
class HalfConversionsTest {
  private static LongUnaryOperator compiled(ScalarType from, ScalarType to) {
    LlvmBuilder code = new LlvmBuilder();
    Arithmetic arithmetic = new Arithmetic(code);
    Value given = arithmetic.fromWord(new Value("%word", ScalarType.I64, 1), from);
    code.end("ret " + arithmetic.toWord(arithmetic.convert(given, to)).typed());
    String module = code.function("define i64 @to_" + to + "(i64 %word)");
    assertFalse(module.contains("half"), module);
    Job job = new Job(module, Machine.host(), true);
    MemorySegment function =
        Job.withLlvm(() ->
            new LoadedCode("to_" + to, () -> job.run(Compilation::loadable)).pin().function());
    return bits -> Downcall.invoke(function, bits, 0, 0, 0, 0);
  }

  @Test
  void itAgreesWithJavaAtEveryValueAndAroundEveryTie() {
    assertNull(LlvmLibrary.obstacle());
    LongUnaryOperator widen = compiled(ScalarType.F16, ScalarType.F32);
    LongUnaryOperator round = compiled(ScalarType.F32, ScalarType.F16);
    for (int bits = 0; bits < 1 << 16; bits++) {
      float value = Float.float16ToFloat((short) bits);
      assertEquals(value, Float.intBitsToFloat((int) widen.applyAsLong(bits)));
      float middle =
          (bits & 0x7fff) == 0x7bff
              ? Math.copySign(65520, value)
              : (value + Float.float16ToFloat((short) (bits + 1))) / 2;
      for (float near :
          new float[] {
            value, Math.nextDown(middle), middle, Math.nextUp(middle), value * 1e30f, value / 1e30f
          }) {
        assertEquals(
            Float.float16ToFloat(Float.floatToFloat16(near)),
            Float.float16ToFloat((short) round.applyAsLong(ScalarType.encodeFloat(near))));
      }
    }
  }
}
