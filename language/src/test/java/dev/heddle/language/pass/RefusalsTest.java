package dev.heddle.language.pass;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.IrParser;
import dev.heddle.language.ir.Kernel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The kernels that are refused for what their IR shows. */
class RefusalsTest {
  /** A barrier in a loop whose end is a sum of elements of the row that {@code source} picks. */
  private static Kernel barrierInLoop(String source) {
    return IrParser.parse(
        """
        kernel k rank 1 group [4] words 0 debug lines
          array read x@0: i64
          row%0: i64 = SOURCE 0
          end%1: i64 = sum of %3 for j%2 < 3
            %3: i64 = x@0[0 + row%0 * 3 + j%2 * 1]
          block break.0
            for k%4 from 0 to end%1
              barrier
            then
              exit break.0
        """
            .replace("SOURCE", source));
  }

  @Test
  void aBarrierMayDependOnlyOnWhatTheGroupShares() {
    assertDoesNotThrow(() -> GroupUniformity.check(barrierInLoop("group_id")));
    assertRefused(
        "may differ between its work-items",
        () -> GroupUniformity.check(barrierInLoop("local_id")));
  }

  @Test
  void expansionStopsBeforeItFillsTheMemory() {
    StringBuilder text = new StringBuilder("kernel k rank 1 words 0 debug lines\n");
    int levels = 10;
    for (int level = 0; level < levels; level++) {
      text.append(" ".repeat(level + 1))
          .append(
              "%%%d: i64 = max of %%%d for %%%d < 16\n".formatted(level, level + 1, 100 + level));
    }
    text.append(" ".repeat(levels + 1)).append("%" + levels + ": i64 = index 0\n");
    Kernel kernel = IrParser.parse(text.toString());
    assertRefused("is too large", () -> Pipeline.SHARED.run(kernel));
  }

  private static void assertRefused(String words, Executable work) {
    String sentence = assertThrows(HeddleError.class, work).sentence();
    assertTrue(sentence.contains(words), sentence);
  }
}
