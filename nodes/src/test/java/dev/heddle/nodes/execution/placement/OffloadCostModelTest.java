package dev.heddle.nodes.execution.placement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

/** When {@code auto} moves to the GPU, with made-up times. */
class OffloadCostModelTest {
  private static final long ITEMS = 1 << 24;
  private static final long BYTES = 128L << 20;
  private static final long MILLISECOND = 1_000_000;

  private final OffloadCostModel balance = new OffloadCostModel(10, 2);

  @Test
  void aLoopOfLaunchesMovesOnceTheTransferHasPaidOff() {
    balance.measured(false, ITEMS, 0, 5 * MILLISECOND);
    int onCpu = 0;
    while (!balance.prefersGpu(ITEMS, BYTES, 0)) {
      onCpu++;
    }
    assertEquals(7, onCpu);
    assertTrue(balance.prefersGpu(ITEMS, 0, BYTES));
  }

  @Test
  void heavyWorkMovesAtOnceAndATinyLaunchNever() {
    balance.measured(false, ITEMS, 0, 900 * MILLISECOND);
    assertTrue(balance.justifiesCompiling());
    assertTrue(balance.prefersGpu(ITEMS, BYTES, 0));
    assertFalse(balance.prefersGpu(64, 0, 0));
  }

  @Test
  void aSmallLaunchFollowsDataThatIsOnTheGpu() {
    balance.measured(false, ITEMS, 0, 5 * MILLISECOND);
    assertTrue(balance.prefersGpu(64, 0, BYTES));
  }

  @Test
  void aGpuThatProvesSlowerIsLeft() {
    balance.measured(false, ITEMS, 0, 5 * MILLISECOND);
    balance.measured(true, ITEMS, 0, 500 * MILLISECOND);
    assertFalse(balance.needsGpuTime(ITEMS));
    assertFalse(balance.prefersGpu(ITEMS, 0, BYTES));
  }
}
