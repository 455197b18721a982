package dev.heddle.language.pass;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;

/** Refuses a kernel that would take too long to compile. */
public final class SizeLimit {
  private static final int MOST_STATEMENTS = 50_000;

  /** Expansion multiplies code, so it must stop before later passes have had their chance. */
  private static final int MOST_EXPANDED = 20 * MOST_STATEMENTS;

  private SizeLimit() {}

  /** For a kernel that has been through {@link Pipeline#SHARED}. */
  public static void check(Kernel kernel) {
    if (Statement.all(kernel.body()).size() > MOST_STATEMENTS) {
      throw tooManyStatements(kernel);
    }
  }

  /** For a pass that is still emitting. */
  static void check(Kernel kernel, IrBuilder ir) {
    if (ir.emitted() > MOST_EXPANDED) {
      throw tooManyStatements(kernel);
    }
  }

  private static HeddleError tooManyStatements(Kernel kernel) {
    return exceeded(kernel.name(), "has more than " + MOST_STATEMENTS + " operations");
  }

  public static HeddleError exceeded(String kernel, String measure) {
    return HeddleError.rule(
            "the kernel `" + kernel + "` is too large: with its calls inlined, it " + measure)
        .withHint("use loops and arrays instead of recursion and tuples");
  }
}
