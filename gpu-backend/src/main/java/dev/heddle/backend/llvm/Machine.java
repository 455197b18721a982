package dev.heddle.backend.llvm;

import static org.bytedeco.llvm.global.LLVM.LLVMGetDefaultTargetTriple;
import static org.bytedeco.llvm.global.LLVM.LLVMGetHostCPUFeatures;
import static org.bytedeco.llvm.global.LLVM.LLVMGetHostCPUName;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A processor that LLVM compiles for. */
public record Machine(String triple, String cpu, String features) {
  /** The oldest architecture that CUDA 13 runs. */
  public static final int OLDEST_GPU = 75;

  /** The architectures that LLVM knows, each with a version of PTX that has it. */
  private static final NavigableMap<Integer, Integer> GPUS =
      new TreeMap<>(Map.of(75, 70, 80, 70, 86, 71, 87, 74, 89, 78, 90, 78, 100, 86, 120, 87));

  /** The newest architecture whose PTX runs on a device; {@code capability} is 90 for sm_90. */
  public static Machine gpu(int capability) {
    Map.Entry<Integer, Integer> known = GPUS.floorEntry(capability);
    return new Machine("nvptx64-nvidia-cuda", "sm_" + known.getKey(), "+ptx" + known.getValue());
  }

  private static final class Host {
    static final Machine MACHINE =
        new Machine(
            LlvmMessages.take(LLVMGetDefaultTargetTriple()),
            LlvmMessages.take(LLVMGetHostCPUName()),
            LlvmMessages.take(LLVMGetHostCPUFeatures()));
  }

  /** The processor that this JVM runs on. */
  public static Machine host() {
    return Host.MACHINE;
  }

  public Architecture architecture() {
    return Architecture.of(triple);
  }

  /** The size of a SIMD register. */
  public int vectorBytes() {
    List<String> present = List.of(features.split(",", -1));
    return present.contains("+avx512bw") ? 64 : present.contains("+avx2") ? 32 : 16;
  }

  /** If not, LLVM makes a branch for each lane of a masked load or store. */
  public boolean masksAccess(int elementBytes, boolean isContiguous) {
    boolean isWide = elementBytes >= Integer.BYTES;
    return vectorBytes() == 64
        ? isWide || isContiguous
        : vectorBytes() == 32 && isWide && isContiguous;
  }

  public int vectorRegisters() {
    return switch (architecture()) {
      case X86_64 -> vectorBytes() == 64 ? 32 : 16;
      case AARCH64 -> 32;
      case NVPTX, OTHER -> 16;
    };
  }

  /**
   * Non-temporal stores took a third off a stencil on AMD's Zen 5, and added to it on Intel's Ice
   * Lake. Only AMD has SSE4a.
   */
  public boolean storesFasterPastCache() {
    return features.contains("+sse4a");
  }

  /** Whether it has instructions between {@code f16} and {@code f32}. */
  public boolean convertsF16() {
    return switch (architecture()) {
      case X86_64 -> features.contains("+f16c");
      case AARCH64, NVPTX -> true;
      case OTHER -> false;
    };
  }
}
