package dev.heddle.backend.llvm;

import static org.bytedeco.llvm.global.LLVM.LLVMDSError;
import static org.bytedeco.llvm.global.LLVM.LLVMDSWarning;
import static org.bytedeco.llvm.global.LLVM.LLVMGetDiagInfoDescription;
import static org.bytedeco.llvm.global.LLVM.LLVMGetDiagInfoSeverity;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.llvm.LLVM.LLVMDiagnosticHandler;
import org.bytedeco.llvm.LLVM.LLVMDiagnosticInfoRef;
import org.jspecify.annotations.Nullable;

/**
 * Takes LLVM's diagnostics. By itself it would print remarks, such as that a loop was not unrolled,
 * on the user's standard error, and would end the process on an error.
 */
final class Diagnostics extends LLVMDiagnosticHandler {
  /** JavaCPP has room for only a few callbacks, so all modules share one. */
  static final Diagnostics HANDLER = new Diagnostics();

  private static final ThreadLocal<@Nullable String> ERROR = new ThreadLocal<>();
  private static final ThreadLocal<Integer> LARGE_FRAME = ThreadLocal.withInitial(() -> 0);
  private static final Pattern FRAME = Pattern.compile("stack frame size \\((\\d+)\\)");

  private Diagnostics() {}

  @Override
  public void call(LLVMDiagnosticInfoRef info, Pointer unused) {
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError) {
      ERROR.set(LlvmMessages.take(LLVMGetDiagInfoDescription(info)));
    } else if (LLVMGetDiagInfoSeverity(info) == LLVMDSWarning) {
      Matcher frame = FRAME.matcher(LlvmMessages.take(LLVMGetDiagInfoDescription(info)));
      if (frame.find()) {
        LARGE_FRAME.set(
            (int) Math.min(Integer.MAX_VALUE, LARGE_FRAME.get() + Long.parseLong(frame.group(1))));
      }
    }
  }

  /** The bytes of all frames that have passed their functions' {@code warn-stack-size}, or 0. */
  static int takeLargeFrame() {
    int bytes = LARGE_FRAME.get();
    LARGE_FRAME.remove();
    return bytes;
  }

  /** Throws the error that LLVM has reported on this thread, if any. */
  static void check() {
    String error = ERROR.get();
    ERROR.remove();
    if (error != null) {
      throw new IllegalStateException("LLVM could not compile the kernel: " + error);
    }
  }
}
