package dev.heddle.tck.kit;

import static dev.heddle.tck.kit.Verifiers.accepting;
import static dev.heddle.tck.kit.Verifiers.giving;
import static org.graalvm.polyglot.tck.TypeDescriptor.ANY;
import static org.graalvm.polyglot.tck.TypeDescriptor.ARRAY;
import static org.graalvm.polyglot.tck.TypeDescriptor.BOOLEAN;
import static org.graalvm.polyglot.tck.TypeDescriptor.NUMBER;
import static org.graalvm.polyglot.tck.TypeDescriptor.STRING;
import static org.graalvm.polyglot.tck.TypeDescriptor.union;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.tck.ResultVerifier;
import org.graalvm.polyglot.tck.Snippet;
import org.graalvm.polyglot.tck.TypeDescriptor;

/**
 * Every operator, with the operands that it accepts. The kit tries all others, and wants errors.
 */
final class Operators {
  private static final TypeDescriptor NUMBERS = union(NUMBER, ARRAY);
  private static final TypeDescriptor TRUTHS = union(BOOLEAN, ARRAY);
  private static final TypeDescriptor BITS = union(NUMBER, BOOLEAN, ARRAY);

  private final Context context;
  private final List<Snippet> snippets = new ArrayList<>();

  private Operators(Context context) {
    this.context = context;
  }

  static List<Snippet> all(Context context) {
    Operators operators = new Operators(context);
    operators.arithmetic();
    operators.bits();
    operators.comparisons();
    operators.logic();
    return operators.snippets;
  }

  private void arithmetic() {
    binary(
        "+",
        NUMBERS,
        NUMBERS,
        (a, b) -> combine(a, b) || (a.type().equals("tuple") && b.type().equals("tuple")));
    binary("- *", NUMBERS, NUMBERS, Operators::combine);
    binary("/", NUMBERS, NUMBERS, Operators::areNumbers);
    binary(
        "// %", NUMBERS, NUMBERS, (a, b) -> combine(a, b) && !(areIntegers(a, b) && b.hasSign(0)));
    binary(
        "**", NUMBERS, NUMBERS, (a, b) -> combine(a, b) && !(areIntegers(a, b) && b.hasSign(-1)));
    binary("@", NUMBERS, ARRAY, (a, b) -> a.isArray() && b.isArray() && areNumbers(a, b));
    add("-a", NUMBERS, accepting(x -> x.getFirst().isNumber()), NUMBERS);
    add(
        "a + b",
        STRING,
        giving(x -> x.getFirst().value().asString() + x.getLast().value().asString()),
        STRING,
        STRING);
  }

  private void bits() {
    binary("& | ^", BITS, BITS, (a, b) -> areBools(a, b) || (areIntegers(a, b) && combine(a, b)));
    binary("<< >>", NUMBERS, NUMBERS, Operators::areIntegers);
    add("~a", BITS, accepting(x -> x.getFirst().isBool() || x.getFirst().isInteger()), BITS);
  }

  private void comparisons() {
    binary("< <= > >=", TRUTHS, NUMBERS, Operators::areNumbers);
    binary("== !=", TRUTHS, ANY, Operators::compare);
  }

  private void logic() {
    add("not a", BOOLEAN, giving(x -> !x.getFirst().value().asBoolean()), BOOLEAN);
    shortCircuit("and", false);
    shortCircuit("or", true);
    add("a ? b : 7", ANY, ResultVerifier.getDefaultResultVerifier(), BOOLEAN, ANY);
  }

  /** The right operand may be anything if the left one is {@code decisive}. */
  private void shortCircuit(String operator, boolean decisive) {
    add(
        "a " + operator + " b",
        BOOLEAN,
        accepting(
            x -> x.getFirst().value().asBoolean() == decisive || x.getLast().value().isBoolean(),
            giving(x ->
                x.getFirst().value().asBoolean() == decisive
                    ? decisive
                    : x.getLast().value().asBoolean())),
        BOOLEAN,
        ANY);
  }

  private static boolean areBools(Operand a, Operand b) {
    return a.isBool() && b.isBool();
  }

  private static boolean areNumbers(Operand a, Operand b) {
    return a.isNumber() && b.isNumber();
  }

  private static boolean areIntegers(Operand a, Operand b) {
    return a.isInteger() && b.isInteger();
  }

  /** Whether the two have a common number type. */
  private static boolean combine(Operand a, Operand b) {
    return areNumbers(a, b) && goesWith(a, b) && goesWith(b, a);
  }

  private static boolean goesWith(Operand a, Operand b) {
    return a.adaptsTo(b) ? b.holds(a.value().asLong()) : !(a.isSigned() && b.type().equals("u64"));
  }

  private static boolean compare(Operand a, Operand b) {
    return !(a.isBool() && b.isNumber()) && !(a.isNumber() && b.isBool());
  }

  private void binary(
      String operators,
      TypeDescriptor result,
      TypeDescriptor operand,
      BiPredicate<Operand, Operand> accepts) {
    for (String operator : operators.split(" ")) {
      ResultVerifier verifier = accepting(x -> accepts.test(x.getFirst(), x.getLast()));
      add("a " + operator + " b", result, verifier, operand, operand);
    }
  }

  private void add(
      String code, TypeDescriptor result, ResultVerifier verifier, TypeDescriptor... operands) {
    String function = (operands.length == 1 ? "a => " : "(a, b) => ") + code;
    snippets.add(
        Snippet.newBuilder(code, context.eval(HeddleProvider.ID, function), result)
            .parameterTypes(operands)
            .resultVerifier(Verifiers.within(List.of(operands), verifier))
            .build());
  }
}
