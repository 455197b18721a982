package dev.heddle.backend.llvm;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * An object file for this machine, and how much stack it needs.
 *
 * @param largeFrame in bytes; 0 if any thread has room for the code's stack frame
 */
record ObjectCode(byte[] file, int largeFrame) {

  static ObjectCode of(byte[] packed) {
    int end = packed.length - Integer.BYTES;
    return new ObjectCode(Arrays.copyOf(packed, end), ByteBuffer.wrap(packed).getInt(end));
  }

  byte[] packed() {
    return ByteBuffer.allocate(file.length + Integer.BYTES).put(file).putInt(largeFrame).array();
  }
}
