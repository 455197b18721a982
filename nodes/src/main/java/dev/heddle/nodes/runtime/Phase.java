package dev.heddle.nodes.runtime;

/** What a context's thread is doing, for the reports on where the time went. */
public enum Phase {
  INTERPRETER,
  NATIVE,
  KERNELS,
  COMPILER
}
