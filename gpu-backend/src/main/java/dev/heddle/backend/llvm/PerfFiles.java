package dev.heddle.backend.llvm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.heddle.language.backend.Warning;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Shows loaded code to Linux's {@code perf}, which reads symbols and DWARF from the file that code
 * is mapped from. So the linked code is appended to a copy of its object file, and those pages are
 * mapped over the same bytes in memory. Unlike a perf map this gives lines, and unlike a jitdump it
 * needs no {@code perf inject}.
 */
public final class PerfFiles {
  // Linux's numbers: O_RDONLY, PROT_READ | PROT_EXEC, MAP_PRIVATE, and MAP_FIXED.
  private static final int READ_ONLY = 0;
  private static final int AS_CODE = 5;
  private static final int PRIVATE = 2;
  private static final int FIXED = 0x10;
  private static final long FAILED = -1;

  /** Leaves room for the rest of a file's name. */
  private static final int LONGEST_NAME = 100;

  private static final MethodHandle MAP =
      Linker.nativeLinker()
          .downcallHandle(
              Downcall.find("mmap").orElseThrow(),
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));

  private final Path folder;
  private final Consumer<Warning> warnings;

  public PerfFiles(Path folder, Consumer<Warning> warnings) {
    this.folder = folder;
    this.warnings = warnings;
  }

  /** The code must stay loaded meanwhile, and may be running. */
  void add(String symbol, byte[] object, long address) {
    long page = (int) call("getpagesize", 0, 0);
    int offset = Math.toIntExact(Math.ceilDiv(object.length, page) * page);
    byte[] bytes = Arrays.copyOf(object, offset);
    ElfSection text =
        ElfSection.all(MemorySegment.ofArray(bytes)).stream()
            .filter(ElfSection::isCode)
            .findFirst()
            .orElseThrow();
    long start = address - address % page;
    long length = Math.ceilDiv(address + text.size() - start, page) * page;
    ElfImage.link(MemorySegment.ofArray(bytes), offset + address - start);
    bytes = Arrays.copyOf(bytes, Math.toIntExact(offset + length));
    MemorySegment.copy(
        MemorySegment.ofAddress(start).reinterpret(length),
        JAVA_BYTE,
        0,
        bytes,
        offset,
        (int) length);
    String name = symbol.replaceFirst("_[0-9a-f]{32}$", "");
    try {
      // A file of its own, since an earlier one may hold code that is still running.
      map(
          Files.write(
              Files.createTempFile(
                  folder, name.substring(0, Math.min(name.length(), LONGEST_NAME)) + ".", ".so"),
              bytes),
          offset,
          start,
          length);
    } catch (IOException e) {
      warnings.accept(
          new Warning(
              null,
              "perf will not name some code, because \""
                  + folder
                  + "\" cannot be used: "
                  + e.getMessage(),
              "choose another folder with `--perf=DIR`"));
    }
  }

  private static void map(Path file, long offset, long start, long length) throws IOException {
    int descriptor;
    try (Arena arena = Arena.ofConfined()) {
      descriptor = (int) call("open", arena.allocateFrom(file.toString()).address(), READ_ONLY);
    }
    if (descriptor < 0) {
      throw new IOException("its files cannot be opened");
    }
    try {
      // A refusal at the code's own address could leave nothing there, so it is tried elsewhere.
      long trial = map(0, length, PRIVATE, descriptor, offset);
      if (trial == FAILED) {
        throw new IOException("the system does not run code from there");
      }
      call("munmap", trial, length);
      if (map(start, length, PRIVATE | FIXED, descriptor, offset) == FAILED) {
        throw new IOException("the system has refused to map a file");
      }
    } finally {
      call("close", descriptor, 0);
    }
  }

  private static long map(long address, long length, int flags, int descriptor, long offset) {
    try {
      return (long) MAP.invokeExact(address, length, AS_CODE, flags, descriptor, offset);
    } catch (Throwable failure) {
      throw new IllegalStateException("a downcall cannot throw", failure);
    }
  }

  private static long call(String function, long first, long second) {
    return Downcall.invoke(Downcall.find(function).orElseThrow(), first, second, 0, 0, 0);
  }
}
