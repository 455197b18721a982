package dev.heddle.backend.llvm;

/** The instruction set of a {@link Machine}. */
public enum Architecture {
  X86_64,
  AARCH64,
  NVPTX,
  /** A host that LLVM may know, but that gets no code of its own from Heddle. */
  OTHER;

  static Architecture of(String triple) {
    return switch (triple.split("-", -1)[0]) {
      case "x86_64", "x86_64h" -> X86_64;
      case "aarch64", "arm64", "arm64e" -> AARCH64;
      case "nvptx64" -> NVPTX;
      default -> OTHER;
    };
  }
}
