package dev.heddle.tck.sass;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The input and output of ptxas. One run for many kernels saves most of its time. */
public final class Modules {
  private static final String CODE = ".text.heddle_";

  /** Offsets in a 64-bit ELF file's header. */
  private static final int E_SHOFF = 0x28;

  private static final int E_SHNUM = 0x3c;
  private static final int E_SHSTRNDX = 0x3e;

  /** The size of a section's header, and offsets in it. */
  private static final int SECTION = 0x40;

  private static final int SH_OFFSET = 0x18;
  private static final int SH_SIZE = 0x20;

  private Modules() {}

  /** Joins PTX modules of one kernel each, without their line tables. */
  public static String join(List<String> modules) {
    String start = ".visible .entry";
    return modules.getFirst().substring(0, modules.getFirst().indexOf(start))
        + modules.stream()
            .flatMap(module -> module.substring(module.indexOf(start)).lines())
            .filter(line -> !line.matches("\\s*\\.(loc|file|section)\\s.*"))
            .collect(Collectors.joining("\n"));
  }

  /** The machine code of each kernel in a cubin, by name. */
  public static Map<String, ByteBuffer> machineCode(byte[] cubin) {
    ByteBuffer elf = ByteBuffer.wrap(cubin).order(ByteOrder.LITTLE_ENDIAN);
    String names =
        StandardCharsets.ISO_8859_1.decode(contents(elf, elf.getChar(E_SHSTRNDX))).toString();
    Map<String, ByteBuffer> code = new HashMap<>();
    for (int section = 0; section < elf.getChar(E_SHNUM); section++) {
      int name = elf.getInt(header(elf, section));
      if (names.startsWith(CODE, name)) {
        code.put(
            names.substring(name + CODE.length(), names.indexOf(0, name)), contents(elf, section));
      }
    }
    return code;
  }

  private static int header(ByteBuffer elf, int section) {
    return elf.getInt(E_SHOFF) + section * SECTION;
  }

  private static ByteBuffer contents(ByteBuffer elf, int section) {
    int header = header(elf, section);
    return elf.slice(elf.getInt(header + SH_OFFSET), elf.getInt(header + SH_SIZE));
  }
}
