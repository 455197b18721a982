package dev.heddle.language.pass;

import dev.heddle.language.ir.Kernel;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A named rewrite of a kernel. Its tests are in the file {@code passes/NAME.ir}. */
record Pass(String name, UnaryOperator<Kernel> rewrite) {
  /** The same pass, but it leaves other kernels as they are. */
  Pass onlyIf(Predicate<Kernel> applies) {
    return new Pass(name, kernel -> applies.test(kernel) ? rewrite.apply(kernel) : kernel);
  }

  /** For a debugger, each statement stays in one copy, and computes what the source says. */
  Pass unlessDebugged() {
    return onlyIf(kernel -> !kernel.debugging().showsLocals());
  }
}
