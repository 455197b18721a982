/** The {@code cpu} and {@code cuda} backends. */
module dev.heddle.backend {
  requires dev.heddle.language;
  requires org.bytedeco.llvm;
  requires static org.jspecify;

  provides dev.heddle.language.backend.Backend.Provider with
      dev.heddle.backend.cpu.CpuBackend.Provider,
      dev.heddle.backend.cuda.CudaBackend.Provider;
}
