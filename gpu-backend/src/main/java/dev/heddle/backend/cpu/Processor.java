package dev.heddle.backend.cpu;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.language.backend.Supervisor;

/** What the CPU kernels of one context share. */
record Processor(WorkerPool pool, Workspace workspace, CodeCache cache, Supervisor supervisor) {}
