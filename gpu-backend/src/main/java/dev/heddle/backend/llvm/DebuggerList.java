package dev.heddle.backend.llvm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import org.bytedeco.javacpp.Loader;

/**
 * Tells debuggers of loaded code, through gdb's JIT interface: a linked list of object files in
 * memory, and a function that they keep a breakpoint in. LLVM's library defines both.
 *
 * <p>LLVM's own listener works only with its older linker, which may place a kernel's constants too
 * far from its code for 32-bit offsets.
 */
final class DebuggerList {
  // Offsets in the descriptor, and the two actions.
  private static final int ACTION = 4;
  private static final int RELEVANT = 8;
  private static final int FIRST = 16;
  private static final int REGISTER = 1;
  private static final int UNREGISTER = 2;

  // Offsets in an entry; its object file follows it.
  private static final int NEXT = 0;
  private static final int PREVIOUS = 8;
  private static final int OBJECT = 16;
  private static final int OBJECT_SIZE = 24;
  private static final int ENTRY_BYTES = 32;

  private static final MemorySegment DESCRIPTOR =
      symbol("__jit_debug_descriptor").reinterpret(FIRST + Long.BYTES);
  private static final MemorySegment NOTIFY = symbol("__jit_debug_register_code");

  private DebuggerList() {}

  private static MemorySegment symbol(String name) {
    return MemorySegment.ofAddress(Loader.addressof(name).address());
  }

  /** Lists an object whose code was loaded at {@code address}; the result takes it off again. */
  static synchronized Runnable add(byte[] object, long address) {
    MemorySegment entry = Arena.ofAuto().allocate(ENTRY_BYTES + (long) object.length, Long.BYTES);
    MemorySegment file = entry.asSlice(ENTRY_BYTES).copyFrom(MemorySegment.ofArray(object));
    if (!ElfSection.isElf(file)) {
      return () -> {};
    }
    place(file, address);
    long first = DESCRIPTOR.get(JAVA_LONG, FIRST);
    entry.set(JAVA_LONG, NEXT, first);
    entry.set(JAVA_LONG, OBJECT, file.address());
    entry.set(JAVA_LONG, OBJECT_SIZE, object.length);
    link(first, PREVIOUS, entry.address());
    DESCRIPTOR.set(JAVA_LONG, FIRST, entry.address());
    announce(REGISTER, entry);
    return () -> remove(entry);
  }

  private static synchronized void remove(MemorySegment entry) {
    long next = entry.get(JAVA_LONG, NEXT);
    long previous = entry.get(JAVA_LONG, PREVIOUS);
    link(next, PREVIOUS, previous);
    link(previous, NEXT, next);
    if (previous == 0) {
      DESCRIPTOR.set(JAVA_LONG, FIRST, next);
    }
    announce(UNREGISTER, entry);
  }

  private static void link(long entry, int field, long to) {
    if (entry != 0) {
      MemorySegment.ofAddress(entry).reinterpret(ENTRY_BYTES).set(JAVA_LONG, field, to);
    }
  }

  private static void announce(int action, MemorySegment entry) {
    DESCRIPTOR.set(JAVA_INT, ACTION, action);
    DESCRIPTOR.set(JAVA_LONG, RELEVANT, entry.address());
    try {
      Downcall.invoke(NOTIFY, 0, 0, 0, 0, 0);
    } finally {
      Reference.reachabilityFence(entry);
    }
  }

  /** Writes the code's address into its ELF section header, and unmaps the other sections. */
  private static void place(MemorySegment file, long address) {
    for (ElfSection section : ElfSection.all(file)) {
      if (section.isCode()) {
        section.setAddress(address);
      } else {
        section.unmap();
      }
    }
  }
}
