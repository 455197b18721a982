package dev.heddle.backend.cpu;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.language.scalar.ScalarType;
import java.lang.ref.Reference;

/** Runs the products of matrices that interpreted code asks for. */
final class CpuMultiplier implements Backend.Multiplier {
  private final ScalarType type;
  private final CpuResources resources;

  private static final class Progress implements Supervisor.Activity {
    private volatile boolean isStopped;

    @Override
    public String description() {
      return "array operation";
    }

    @Override
    public boolean canStop() {
      return true;
    }

    @Override
    public void stop() {
      isStopped = true;
    }
  }

  CpuMultiplier(ScalarType type, CpuResources resources) {
    this.type = type;
    this.resources = resources;
    MatrixProduct.function(type, resources);
  }

  @Override
  public void multiply(NdArray result, NdArray a, NdArray b) {
    long[] words = {
      result.address(true) / type.bytes(),
      a.address(false) / type.bytes(),
      a.stride(0),
      a.stride(1),
      b.address(false) / type.bytes(),
      b.stride(0),
      b.stride(1),
      a.length(0),
      b.length(1),
      b.length(0)
    };
    Progress progress = new Progress();
    SharedRange work = new MatrixProduct(type, words).work(resources, () -> progress.isStopped);
    try {
      a.storage()
          .hold(() -> b.storage().hold(() -> resources.supervisor().run(progress, work::advance)));
    } finally {
      Reference.reachabilityFence(result);
      Reference.reachabilityFence(a);
      Reference.reachabilityFence(b);
    }
    if (progress.isStopped) {
      resources.supervisor().raiseInterruption();
    }
  }
}
