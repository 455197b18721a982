package dev.heddle.backend.llvm;

import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The header of one section, in a 64-bit ELF file that is being edited. */
record ElfSection(MemorySegment header) {
  private static final int MAGIC = 0x464c457f;

  // Offsets in the file's header.
  private static final int HEADERS = 0x28;
  private static final int HEADER_BYTES = 0x3a;
  private static final int HEADER_COUNT = 0x3c;

  // Offsets in a section's header, and two of its flags.
  private static final int TYPE = 4;
  private static final int FLAGS = 8;
  private static final int ADDRESS = 16;
  private static final int FILE_OFFSET = 24;
  private static final int SIZE = 32;
  private static final int LINK = 40;
  private static final int INFO = 44;
  private static final long ALLOCATED = 2;
  private static final long EXECUTABLE = 4;

  static boolean isElf(MemorySegment file) {
    return file.get(JAVA_INT_UNALIGNED, 0) == MAGIC;
  }

  static List<ElfSection> all(MemorySegment file) {
    long first = file.get(JAVA_LONG_UNALIGNED, HEADERS);
    long bytes = file.get(JAVA_CHAR_UNALIGNED, HEADER_BYTES);
    return IntStream.range(0, file.get(JAVA_CHAR_UNALIGNED, HEADER_COUNT))
        .mapToObj(number -> new ElfSection(file.asSlice(first + number * bytes, bytes)))
        .toList();
  }

  boolean isCode() {
    return (header.get(JAVA_LONG_UNALIGNED, FLAGS) & EXECUTABLE) != 0;
  }

  boolean isMapped() {
    return (header.get(JAVA_LONG_UNALIGNED, FLAGS) & ALLOCATED) != 0;
  }

  int type() {
    return header.get(JAVA_INT_UNALIGNED, TYPE);
  }

  void setType(int type) {
    header.set(JAVA_INT_UNALIGNED, TYPE, type);
  }

  /** For relocations, the number of their symbol table. */
  int symbols() {
    return header.get(JAVA_INT_UNALIGNED, LINK);
  }

  /** For relocations, the number of the section that they change. */
  int target() {
    return header.get(JAVA_INT_UNALIGNED, INFO);
  }

  MemorySegment contents(MemorySegment file) {
    return file.asSlice(header.get(JAVA_LONG_UNALIGNED, FILE_OFFSET), size());
  }

  List<MemorySegment> entries(MemorySegment file, long bytes) {
    return LongStream.range(0, size() / bytes)
        .mapToObj(number -> contents(file).asSlice(number * bytes, bytes))
        .toList();
  }

  long size() {
    return header.get(JAVA_LONG_UNALIGNED, SIZE);
  }

  void setAddress(long address) {
    header.set(JAVA_LONG_UNALIGNED, ADDRESS, address);
  }

  void setFileOffset(long offset) {
    header.set(JAVA_LONG_UNALIGNED, FILE_OFFSET, offset);
  }

  /** Says that it is not in memory. */
  void unmap() {
    header.set(JAVA_LONG_UNALIGNED, FLAGS, header.get(JAVA_LONG_UNALIGNED, FLAGS) & ~ALLOCATED);
  }
}
