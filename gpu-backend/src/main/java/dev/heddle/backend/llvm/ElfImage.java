package dev.heddle.backend.llvm;

import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;

/**
 * Turns an object file into one that tools take for a shared library. In an object file the code
 * starts at 0, and perf hangs on that: it asks addr2line for address 0 to find an answer's end.
 */
final class ElfImage {
  private static final int FILE_TYPE = 16;
  private static final char SHARED_LIBRARY = 3;

  // Types of section.
  private static final int UNUSED = 0;
  private static final int SYMBOLS = 2;
  private static final int RELOCATIONS = 4;

  // Symbols and relocations have one size. These are offsets in them.
  private static final int ENTRY_BYTES = 24;
  private static final int SYMBOL_SECTION = 6;
  private static final int SYMBOL_VALUE = 8;
  private static final int RELOCATION_TYPE = 8;
  private static final int RELOCATION_SYMBOL = 12;
  private static final int RELOCATION_ADDEND = 16;

  /** For x86-64 and AArch64. DWARF's other relocations are absolute too, and have 32 bits. */
  private static final Set<Integer> ABSOLUTE_64 = Set.of(1, 257);

  private ElfImage() {}

  /** Says that the linked code lies at {@code offset} in the file, and has that as its address. */
  static void link(MemorySegment file, long offset) {
    List<ElfSection> sections = ElfSection.all(file);
    for (ElfSection section : sections) {
      if (section.type() == SYMBOLS) {
        for (MemorySegment symbol : section.entries(file, ENTRY_BYTES)) {
          int home = symbol.get(JAVA_CHAR_UNALIGNED, SYMBOL_SECTION);
          if (home < sections.size() && sections.get(home).isCode()) {
            symbol.set(JAVA_LONG_UNALIGNED, SYMBOL_VALUE, valueOf(symbol) + offset);
          }
        }
      }
    }
    for (ElfSection section : sections) {
      if (section.type() == RELOCATIONS) {
        ElfSection target = sections.get(section.target());
        if (!target.isMapped()) {
          List<MemorySegment> symbols = sections.get(section.symbols()).entries(file, ENTRY_BYTES);
          section
              .entries(file, ENTRY_BYTES)
              .forEach(relocation -> apply(relocation, symbols, target.contents(file)));
        }
        section.setType(UNUSED);
      }
    }
    for (ElfSection section : sections) {
      if (section.isCode()) {
        section.setAddress(offset);
        section.setFileOffset(offset);
      } else {
        section.unmap();
      }
    }
    file.set(JAVA_CHAR_UNALIGNED, FILE_TYPE, SHARED_LIBRARY);
  }

  private static long valueOf(MemorySegment symbol) {
    return symbol.get(JAVA_LONG_UNALIGNED, SYMBOL_VALUE);
  }

  private static void apply(
      MemorySegment relocation, List<MemorySegment> symbols, MemorySegment contents) {
    long place = relocation.get(JAVA_LONG_UNALIGNED, 0);
    long value =
        valueOf(symbols.get(relocation.get(JAVA_INT_UNALIGNED, RELOCATION_SYMBOL)))
            + relocation.get(JAVA_LONG_UNALIGNED, RELOCATION_ADDEND);
    if (ABSOLUTE_64.contains(relocation.get(JAVA_INT_UNALIGNED, RELOCATION_TYPE))) {
      contents.set(JAVA_LONG_UNALIGNED, place, value);
    } else {
      contents.set(JAVA_INT_UNALIGNED, place, (int) value);
    }
  }
}
