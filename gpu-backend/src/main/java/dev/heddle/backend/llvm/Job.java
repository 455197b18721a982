package dev.heddle.backend.llvm;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.jars.LlvmLibrary;
import dev.heddle.language.backend.Obstacle;
import dev.heddle.language.monitor.Monitor;
import dev.heddle.language.stack.DeepStack;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A module to compile, with all else that decides the result. It loads LLVM only when it runs. */
public record Job(String module, Machine machine, boolean optimized, String passes) {
  /**
   * Optimizing takes time that grows with the square of the blocks: a quarter of a minute for this
   * many, and it cannot be interrupted.
   */
  private static final int MOST_OPTIMIZED_BLOCKS = 5000;

  private static final Pattern FIRST_SYMBOL = Pattern.compile("@heddle_(\\w+?)(_[0-9a-f]{32})?\\(");

  /** With the passes that suit a kernel. */
  public Job(String module, Machine machine, boolean optimized) {
    this(module, machine, optimized, optimized ? "default<O2>" : "default<O0>");
  }

  /** {@code others} are written as for LLVM's {@code opt}. */
  public Job withPasses(String others) {
    return new Job(module, machine, optimized, others);
  }

  /** With another symbol for its first function. */
  public Job renamed(String symbol, String other) {
    return new Job(module.replaceFirst("@" + symbol, "@" + other), machine, optimized, passes);
  }

  /** A module for this processor is not optimized if that would take minutes. */
  public static Job forHost(String module, Machine machine, boolean wantsSpeed) {
    return new Job(
        module,
        machine,
        wantsSpeed
            && module.lines().filter(line -> line.endsWith(":")).count() <= MOST_OPTIMIZED_BLOCKS);
  }

  /** Names the result, here and on disk. */
  public String key() {
    return CodeCache.hash(
        String.join(
            "\n",
            Toolchain.IDENTITY,
            machine.toString(),
            Boolean.toString(optimized),
            passes,
            module));
  }

  /** That of its first function, without the key. */
  private String name() {
    Matcher symbol = FIRST_SYMBOL.matcher(module);
    return symbol.find() ? symbol.group(1) : "";
  }

  /** Optimizes the module, and gives what {@code output} takes from it. */
  public <T> T run(Function<Compilation, T> output) {
    return withLlvm(() -> {
      try (var _ = Monitor.compilation(name(), machine.cpu());
          Compilation compilation = new Compilation(module, machine, optimized)) {
        compilation.optimize(passes);
        return output.apply(compilation);
      }
    });
  }

  /** Runs code that needs LLVM's native library, where a full stack would end the process. */
  public static <T> T withLlvm(Supplier<T> work) {
    Obstacle obstacle = LlvmLibrary.obstacle();
    if (obstacle != null) {
      throw obstacle.error("kernels cannot be compiled");
    }
    return DeepStack.call(work);
  }
}
