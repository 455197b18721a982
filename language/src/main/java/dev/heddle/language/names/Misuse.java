package dev.heddle.language.names;

import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.ForeignSpellings;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.diagnostic.Wording;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** The errors that a run raises, and that {@code heddle check} can also find without one. */
public final class Misuse {
  private Misuse() {}

  public static HeddleError undefined(String name, Collection<String> visible) {
    return HeddleError.rule("`" + name + "` is not defined")
        .withHint(Wording.didYouMean(name, visible))
        .withHint(ForeignSpellings.ofName(name));
  }

  public static HeddleError reassigned(String name, Span declaration) {
    return HeddleError.rule("`" + name + "` is a const, and cannot be assigned again")
        .withHint("it was declared at " + declaration);
  }

  public static HeddleError cannotImport(String path, @Nullable String cause) {
    return HeddleError.value("cannot import \"" + path + "\": " + cause);
  }

  public static HeddleError importCycle(String file) {
    return HeddleError.value("\"" + file + "\" imports itself, directly or through other files");
  }

  public static HeddleError wrongRange(String kernel, int rank, int extents) {
    return wrongRank(kernel, rank, "the launch gives " + Wording.count(extents, "extent"));
  }

  public static HeddleError wrongRank(String kernel, int rank, String given) {
    return HeddleError.type(
        "the kernel `%s` has %s, but %s"
            .formatted(kernel, Wording.count(rank, "index", "indices"), given));
  }

  public static HeddleError outsideKernel(String builtin) {
    return HeddleError.rule("`" + builtin + "` works only in a kernel");
  }

  public static HeddleError inKernel(String word) {
    return HeddleError.rule("`" + word + "` cannot be used in a kernel");
  }

  public static HeddleError tryInKernel() {
    return inKernel("try").withHint("put it around the launch");
  }

  public static HeddleError launchInKernel() {
    return HeddleError.rule("a kernel cannot launch a kernel")
        .withHint("make the inner one a `fn`");
  }

  public static HeddleError kernelInKernel() {
    return HeddleError.rule("a kernel cannot be defined inside a kernel");
  }

  public static HeddleError writesGlobal(String name) {
    return HeddleError.rule("a kernel may read, but not write, the global array `" + name + "`")
        .withHint("pass it as an argument");
  }

  public static HeddleError assignsArrayParameter(String name) {
    return HeddleError.rule(
            "a kernel cannot assign to the name of its array parameter `" + name + "`")
        .withHint("store in an element, as in `" + name + "[i] = ...`");
  }

  /** {@code verb} is what the array's access does not allow, such as "read". */
  public static HeddleError denied(Access access, String name, String verb) {
    return HeddleError.rule("the `" + access + "` array `" + name + "` cannot be " + verb)
        .withHint(
            switch (access) {
              case INC -> "it allows only `" + name + "[...] += v` and `" + name + "[...] -= v`";
              case MIN, MAX ->
                  "it allows only `" + name + "[j] = " + access + "(" + name + "[j], v)`";
              case READ, WRITE, RW -> "declare it `rw`";
            });
  }
}
