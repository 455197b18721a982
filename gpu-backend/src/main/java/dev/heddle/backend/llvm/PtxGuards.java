package dev.heddle.backend.llvm;

import static org.bytedeco.llvm.global.LLVM.LLVMAShr;
import static org.bytedeco.llvm.global.LLVM.LLVMGetFirstBasicBlock;
import static org.bytedeco.llvm.global.LLVM.LLVMGetFirstFunction;
import static org.bytedeco.llvm.global.LLVM.LLVMGetFirstInstruction;
import static org.bytedeco.llvm.global.LLVM.LLVMGetInstructionOpcode;
import static org.bytedeco.llvm.global.LLVM.LLVMSetExact;

import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.global.LLVM;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the integer instructions that PTX leaves undefined, or that LLVM or ptxas compile
 * wrongly. {@code docs/ptx.md} gives the reason for each.
 *
 * <p>The guards for ptxas work on the finished PTX, because LLVM makes such instructions itself.
 * Each mixes in a zero from constant memory. The host could change that, so ptxas must treat it as
 * unknown, whereas it sees through {@code 0 - x} and {@code x * -1}.
 */
public final class PtxGuards {
  private static final Pattern INSTRUCTION =
      Pattern.compile(
          "^\t(?<opcode>[a-z.]+\\.[sub])(?<bits>16|32|64)\\s+"
              + "(?<d>%\\w+), (?<a>[-%\\w]+)(, (?<b>[-%\\w]+))?;",
          Pattern.MULTILINE | Pattern.UNIX_LINES);

  private static final String HEADER_END = "\n.address_size 64\n";

  /** One for operands and one for results, since ptxas can cancel a value against itself. */
  private static final String ZEROS = ".visible .const .align 8 .b64 opaque_zeros[2];\n";

  private static final String LOAD_ZERO = "ld.const.b<n> %t, [opaque_zeros]; ";
  private static final String HIDE_RESULT =
      " ld.const.b<n> %t, [opaque_zeros+8]; add.s<n> <d>, <d>, %t;";

  private final Set<String> comparedSigned;

  private PtxGuards(String ptx) {
    comparedSigned =
        INSTRUCTION
            .matcher(ptx)
            .results()
            .filter(found -> found.group("opcode").matches("(setp\\.[lg][te]|min|max)\\.s"))
            .flatMap(PtxGuards::registersRead)
            .collect(Collectors.toSet());
  }

  /** LLVM 20 loses the sign in an {@code ashr exact} of a masked value, but not in a plain one. */
  static void dropExactShifts(LLVMModuleRef module) {
    list(LLVMGetFirstFunction(module), LLVM::LLVMGetNextFunction)
        .flatMap(function -> list(LLVMGetFirstBasicBlock(function), LLVM::LLVMGetNextBasicBlock))
        .flatMap(block -> list(LLVMGetFirstInstruction(block), LLVM::LLVMGetNextInstruction))
        .filter(instruction -> LLVMGetInstructionOpcode(instruction) == LLVMAShr)
        .forEach(shift -> LLVMSetExact(shift, 0));
  }

  private static <T> Stream<T> list(T first, UnaryOperator<T> next) {
    return Stream.iterate(first, Objects::nonNull, next);
  }

  public static byte[] apply(byte[] bytes) {
    String ptx = new String(bytes, StandardCharsets.ISO_8859_1);
    return INSTRUCTION
        .matcher(ptx)
        .replaceAll(new PtxGuards(ptx)::rewrite)
        .replace(HEADER_END, HEADER_END + ZEROS)
        .getBytes(StandardCharsets.ISO_8859_1);
  }

  /** What stands in for {@code d = a op b} of {@code n} bits; null if it is safe as it is. */
  private @Nullable String guard(MatchResult instruction) {
    String same = "<op> <d>, <a>, <b>;";
    String hideB = LOAD_ZERO + "xor.b<n> %t, %t, <b>; <op> <d>, <a>, %t;";
    String bits = instruction.group("bits");
    String b = instruction.group("b");
    return switch (instruction.group("opcode")) {
      case "neg.s" -> LOAD_ZERO + "sub.s<n> <d>, %t, <a>;";
      case "abs.s" -> LOAD_ZERO + "sub.s<n> %t, %t, <a>; max.s<n> <d>, %t, <a>;" + HIDE_RESULT;
      case "sub.s" ->
          bits.equals("16") ? LOAD_ZERO + "add.s<n> %t, %t, <a>; <op> <d>, %t, <b>;" : null;
      case "not.b" -> LOAD_ZERO + "xor.b<n> %t, %t, <a>; <op> <d>, %t;";
      case "min.s", "max.s", "mul.hi.s", "mul.hi.u" -> same + HIDE_RESULT;
      // Hoisted bounds checks put these in inner loops, so they are left alone where that is safe.
      case "min.u", "max.u" ->
          bits.equals("16") || comparedSigned.contains(instruction.group("d"))
              ? same + HIDE_RESULT
              : null;
      case "shl.b", "shr.u" -> bits.equals("32") && isRegister(b) ? hideB : null;
      case "shr.s" -> bits.equals("32") ? (isRegister(b) ? hideB : same) + HIDE_RESULT : null;
      case "setp.lt.u", "setp.le.u", "setp.gt.u", "setp.ge.u" ->
          registersRead(instruction).anyMatch(comparedSigned::contains) ? hideB : null;
      default -> null;
    };
  }

  private String rewrite(MatchResult instruction) {
    String guard = guard(instruction);
    return Matcher.quoteReplacement(
        guard == null
            ? instruction.group()
            : ("\t{ .reg .b<n> %t; " + guard + " }")
                .replace("<op>", instruction.group("opcode") + "<n>")
                .replace("<n>", instruction.group("bits"))
                .replace("<d>", instruction.group("d"))
                .replace("<a>", instruction.group("a"))
                .replace("<b>", String.valueOf(instruction.group("b"))));
  }

  private static Stream<String> registersRead(MatchResult instruction) {
    return Stream.of(instruction.group("a"), instruction.group("b")).filter(PtxGuards::isRegister);
  }

  private static boolean isRegister(String operand) {
    return operand.startsWith("%");
  }
}
