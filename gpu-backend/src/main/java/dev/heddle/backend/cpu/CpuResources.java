package dev.heddle.backend.cpu;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.llvm.PerfFiles;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.language.backend.Warning;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the CPU kernels of one context share.
 *
 * @param threads the most workers that one launch may take
 */
record CpuResources(
    int threads,
    Workspace workspace,
    CodeCache cache,
    Supervisor supervisor,
    Consumer<Warning> warnings,
    boolean describesUnits,
    @Nullable PerfFiles perfFiles) {}
