package dev.heddle.backend.llvm;

import static org.bytedeco.llvm.global.LLVM.LLVMIsMultithreaded;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.jars.Natives;
import dev.heddle.backend.jars.Versions;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.stack.DeepStack;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;

/** A module to compile, with all else that decides the result. It loads LLVM only when it runs. */
public record Job(String module, Machine machine, boolean optimized) {
  /**
   * On a thread of its own, since an interrupt would fail the unpacking for every later context.
   */
  private static final class Library {
    static final CompletableFuture<Integer> LOADED =
        CompletableFuture.supplyAsync(
            () -> {
              Natives.reveal(LLVMModuleRef.class, "LLVM|LTO|Remarks|jniLLVM");
              return LLVMIsMultithreaded();
            },
            task -> Thread.ofPlatform().name("heddle-loader").start(task));
  }

  /** Names the result, here and on disk. */
  public String key() {
    return CodeCache.hash(
        String.join(
            "\n",
            Versions.of(Job.class),
            Versions.of(LLVMModuleRef.class),
            ObjectCode.LAYOUT,
            machine.toString(),
            Boolean.toString(optimized),
            module));
  }

  /** Optimizes the module, and gives what {@code output} takes from it. */
  public <T> T run(Function<Compilation, T> output) {
    return withLlvm(() -> {
      try (Compilation compilation = new Compilation(module, machine, optimized)) {
        compilation.optimize();
        return output.apply(compilation);
      }
    });
  }

  /** Runs code that needs LLVM's native library, where a full stack would end the process. */
  public static <T> T withLlvm(Supplier<T> work) {
    try {
      Library.LOADED.join();
    } catch (CompletionException e) {
      throw HeddleError.rule(
              "kernels cannot be compiled: LLVM's native library did not load ("
                  + e.getMessage()
                  + ")")
          .withHint("the `interp` backend needs none");
    }
    return DeepStack.call(work);
  }
}
