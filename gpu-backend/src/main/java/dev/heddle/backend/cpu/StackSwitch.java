package dev.heddle.backend.cpu;

import dev.heddle.backend.llvm.Machine;
import dev.heddle.language.diagnostic.HeddleError;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Two functions in assembly that move a thread between stacks. Both save the registers that a call
 * must keep, and store the stack pointer at {@code save}.
 *
 * <ul>
 *   <li>{@code heddle_switch(save, sp)} goes on where {@code sp} was stored.
 *   <li>{@code heddle_launch(save, top, function, argument)} calls the function on a new stack. If
 *       that returns, it goes on at what {@code save} holds by then. Backtraces end in it.
 * </ul>
 */
final class StackSwitch {
  private static final String X86_SAVE =
      "pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15; movq %rsp, (%rdi); movq %rsi, %rsp; ";
  private static final String X86_RESTORE =
      "popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp; retq";
  private static final String X86_CALL =
      ".cfi_undefined %rip; movq %rdi, %rbx; movq %rcx, %rdi; callq *%rdx; movq (%rbx), %rsp; ";

  private static final List<String> ARM_PAIRS =
      List.of(
          "x19, x20",
          "x21, x22",
          "x23, x24",
          "x25, x26",
          "x27, x28",
          "x29, x30",
          "d8, d9",
          "d10, d11",
          "d12, d13",
          "d14, d15");
  private static final String ARM_SAVE =
      forEach(ARM_PAIRS, "stp %s, [sp, #-16]!; ") + "mov x9, sp; str x9, [x0]; mov sp, x1; ";
  private static final String ARM_RESTORE =
      forEach(ARM_PAIRS.reversed(), "ldp %s, [sp], #16; ") + "ret";
  private static final String ARM_CALL =
      ".cfi_undefined x30; mov x19, x0; mov x0, x3; blr x2; ldr x9, [x19]; mov sp, x9; ";

  private StackSwitch() {}

  /** Takes Java's name for the architecture, since LLVM may not be loaded yet. */
  static boolean suits(String architecture) {
    return List.of("amd64", "x86_64", "aarch64").contains(architecture);
  }

  static String functions(Machine machine) {
    return switch (machine.architecture()) {
      case X86_64 -> functions(X86_SAVE, X86_CALL, X86_RESTORE);
      case AARCH64 -> functions(ARM_SAVE, ARM_CALL, ARM_RESTORE);
      case NVPTX, OTHER ->
          throw HeddleError.rule(
              "`-g` needs an x86-64 or AArch64 processor, not " + machine.triple());
    };
  }

  /** For a module without debug info, in which no function describes its frame. */
  static String undescribed(Machine machine) {
    return functions(machine).replaceAll("\\.cfi_undefined \\S+?\\\\0A", "");
  }

  private static String functions(String save, String call, String restore) {
    return function("heddle_switch(ptr, ptr)", save + restore)
        + function("heddle_launch(ptr, ptr, ptr, ptr)", save + call + restore);
  }

  private static String function(String header, String assembly) {
    return "define internal void @"
        + header
        + " naked noinline nounwind {\n  call void asm sideeffect \""
        + assembly.replace("; ", "\\0A")
        + "\", \"\"()\n  unreachable\n}\n";
  }

  private static String forEach(List<String> pairs, String instruction) {
    return pairs.stream()
        .map(pair -> instruction.replace("%s", pair))
        .collect(Collectors.joining());
  }
}
