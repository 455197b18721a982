package dev.heddle.language.pass;

import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.range.Proof;
import java.util.List;

/** Removes the checks that cannot fail. It keeps the variables, whose ids the proof uses. */
final class RemoveProvedChecks {
  private RemoveProvedChecks() {}

  static Kernel run(Kernel kernel, Proof proof) {
    return kernel.withBody(body(kernel.body(), proof));
  }

  /** A check that always fails stays even where nothing reaches it, since it ends its path. */
  private static List<Statement> body(List<Statement> body, Proof proof) {
    return body.stream()
        .filter(
            s -> !(s instanceof Statement.Fallible check) || s.endsPath() || proof.mayFail(check))
        .map(s -> s.mapBodies(inner -> body(inner, proof)))
        .toList();
  }
}
