package dev.heddle.tck.kit;

import static dev.heddle.tck.kit.Verifiers.accepting;
import static dev.heddle.tck.kit.Verifiers.giving;
import static org.graalvm.polyglot.tck.TypeDescriptor.ANY;
import static org.graalvm.polyglot.tck.TypeDescriptor.ARRAY;
import static org.graalvm.polyglot.tck.TypeDescriptor.BOOLEAN;
import static org.graalvm.polyglot.tck.TypeDescriptor.NULL;
import static org.graalvm.polyglot.tck.TypeDescriptor.NUMBER;

import java.util.List;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.tck.ResultVerifier;
import org.graalvm.polyglot.tck.Snippet;
import org.graalvm.polyglot.tck.TypeDescriptor;

/** Each statement, in a function of one parameter {@code x}. */
final class Statements {
  private Statements() {}

  private record Case(
      TypeDescriptor x, TypeDescriptor result, String body, ResultVerifier verifier) {}

  static List<Snippet> all(Context context) {
    ResultVerifier same = Verifiers.unchanged();
    ResultVerifier oneIfTrue = giving(x -> x.getFirst().value().asBoolean() ? 1 : 0);
    ResultVerifier size = giving(x -> x.getFirst().value().getArraySize());
    ResultVerifier typed = ResultVerifier.getDefaultResultVerifier();
    return List.of(
            new Case(BOOLEAN, NUMBER, "if x { return 1 } else { return 0 }", oneIfTrue),
            new Case(BOOLEAN, NUMBER, "n = 0; while x { n += 1; break }; return n", oneIfTrue),
            new Case(
                ARRAY, NUMBER, "n = 0; for v in x { n += 1; continue; n = 9 }; return n", size),
            new Case(ANY, ANY, "y = x; return y", same),
            new Case(ANY, ANY, "a, b = 0, x; a, b = b, a; return a", same),
            new Case(ANY, ANY, "fn inner(y=x) { return y }; return inner()", same),
            new Case(ARRAY, NULL, "a, b = x", accepting(x -> x.getFirst().type().equals("tuple"))),
            new Case(
                NUMBER,
                NUMBER,
                "a = zeros(1, u8); a[0] = x; a[0] += 1; return a[0]",
                accepting(
                    x -> x.getFirst().isInteger(),
                    giving(x -> x.getFirst().value().asBigInteger().intValue() + 1 & 0xff))),
            new Case(BOOLEAN, NULL, "assert(x)", accepting(x -> x.getFirst().value().asBoolean())),
            new Case(
                NUMBER,
                TypeDescriptor.array(NUMBER),
                "kernel k[i](v: f64, write a) { a[i] = v }; a = zeros(2); k(x, a); return a",
                typed))
        .stream()
        .map(each -> snippet(context, each))
        .toList();
  }

  private static Snippet snippet(Context context, Case each) {
    String code = "fn statement(x) { " + each.body() + " }";
    return Snippet.newBuilder(each.body(), context.eval(HeddleProvider.ID, code), each.result())
        .parameterTypes(each.x())
        .resultVerifier(Verifiers.within(List.of(each.x()), each.verifier()))
        .build();
  }
}
