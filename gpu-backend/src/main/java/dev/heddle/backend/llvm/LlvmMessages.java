package dev.heddle.backend.llvm;

import static org.bytedeco.llvm.global.LLVM.LLVMDisposeErrorMessage;
import static org.bytedeco.llvm.global.LLVM.LLVMDisposeMessage;
import static org.bytedeco.llvm.global.LLVM.LLVMGetErrorMessage;

import java.nio.charset.StandardCharsets;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.llvm.LLVM.LLVMErrorRef;
import org.jspecify.annotations.Nullable;

/** Strings and errors from LLVM's C API, which the caller must free. */
final class LlvmMessages {
  private LlvmMessages() {}

  static String take(BytePointer message) {
    String text = read(message);
    LLVMDisposeMessage(message);
    return text;
  }

  /** Every error here is a bug in Heddle: the input is its own. */
  static void check(@Nullable LLVMErrorRef error, String step) {
    if (error != null && !error.isNull()) {
      BytePointer message = LLVMGetErrorMessage(error);
      String text = read(message);
      LLVMDisposeErrorMessage(message);
      throw new IllegalStateException("LLVM could not " + step + ": " + text);
    }
  }

  private static String read(BytePointer message) {
    return message.limit(BytePointer.strlen(message)).getString(StandardCharsets.UTF_8);
  }
}
