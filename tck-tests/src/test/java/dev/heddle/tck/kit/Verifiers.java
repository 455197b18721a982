package dev.heddle.tck.kit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.tck.ResultVerifier;
import org.graalvm.polyglot.tck.TypeDescriptor;

/** Checks of a snippet's outcome, beyond the kit's check of its type. */
final class Verifiers {
  private Verifiers() {}

  /** Operands that are not accepted must give an error of Heddle's own, with a position. */
  static ResultVerifier accepting(Predicate<List<Operand>> accepts, ResultVerifier then) {
    return run -> {
      if (accepts.test(operands(run))) {
        then.accept(run);
        return;
      }
      refusal(run);
    };
  }

  /**
   * The kit also passes operands of other types than those declared, and wants the error thrown.
   */
  static ResultVerifier within(List<TypeDescriptor> declared, ResultVerifier verifier) {
    return run -> {
      for (int i = 0; i < declared.size(); i++) {
        if (!declared.get(i).isAssignable(TypeDescriptor.forValue(run.getParameters().get(i)))) {
          throw refusal(run);
        }
      }
      verifier.accept(run);
    };
  }

  private static PolyglotException refusal(ResultVerifier.SnippetRun run) {
    PolyglotException error = run.getException();
    assertNotNull(error, () -> "no error, but " + run.getResult());
    assertFalse(error.isInternalError() || error.isHostException(), error::toString);
    assertNotNull(error.getSourceLocation(), error::toString);
    return error;
  }

  /**
   * A Java array or {@code BigInteger} comes back as Heddle's own value, and so as no host object.
   */
  static ResultVerifier unchanged() {
    return run -> {
      Value given = run.getParameters().getFirst();
      if (given.isHostObject() && Operand.of(given).isNumber()) {
        ResultVerifier.getDefaultResultVerifier().accept(run);
        assertEquals(numbers(given), numbers(run.getResult()));
      } else {
        ResultVerifier.getIdentityFunctionDefaultResultVerifier().accept(run);
      }
    };
  }

  private static List<BigInteger> numbers(Value value) {
    return value.isNumber() ? List.of(value.asBigInteger()) : List.of(value.as(BigInteger[].class));
  }

  static ResultVerifier accepting(Predicate<List<Operand>> accepts) {
    return accepting(accepts, ResultVerifier.getDefaultResultVerifier());
  }

  /** The result must print as what {@code expected} gives. */
  static ResultVerifier giving(Function<List<Operand>, Object> expected) {
    return run -> {
      ResultVerifier.getDefaultResultVerifier().accept(run);
      assertEquals(expected.apply(operands(run)).toString(), run.getResult().toString());
    };
  }

  private static List<Operand> operands(ResultVerifier.SnippetRun run) {
    return run.getParameters().stream().map(Operand::of).toList();
  }
}
