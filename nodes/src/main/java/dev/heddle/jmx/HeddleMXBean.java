package dev.heddle.jmx;

/**
 * Totals over all contexts of the JVM. It is registered under {@link #NAME} when the first one
 * starts.
 */
public interface HeddleMXBean {
  /** Its object name in the platform's MBean server. */
  String NAME = "dev.heddle:type=Heddle";

  /** {@return how many kernels have been launched, those of array operations too} */
  long getLaunches();

  /**
   * {@return how often LLVM has compiled a kernel or ordinary code; a hit in a cache does not
   * count}
   */
  long getCompilations();

  /** {@return how long that has taken} */
  long getCompilationMillis();

  /** {@return how much has been sent to GPUs} */
  long getBytesToGpu();

  /** {@return how much has come back from them} */
  long getBytesFromGpu();

  /** {@return the memory of the arrays of 1 KiB or more that have not been freed} */
  long getArrayBytes();

  /** {@return the memory that is kept for later arrays} */
  long getIdleBytes();
}
