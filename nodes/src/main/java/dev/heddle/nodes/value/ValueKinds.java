package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.diagnostic.ForeignSpellings;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.scalar.Literal;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names kinds of values, and words the errors that ordinary code and kernels both raise. */
public final class ValueKinds {
  private ValueKinds() {}

  @TruffleBoundary
  public static String of(Object value) {
    return switch (value) {
      case Literal literal -> literal.ownType().toString();
      case ActiveScalar active -> of(active.value());
      case String _ -> "a string";
      case None _ -> "none";
      case ArrayValue array -> array(array.data().type());
      case UncomputedArray array -> array.describe();
      case ComplexValue complex -> complex.type().describe(complex.rank());
      case TupleValue _ -> "a tuple";
      case RecordValue record -> record.isTable() ? "a table" : "a record";
      case ListValue _ -> "a list";
      case RangeValue _ -> "a range";
      case Figure _ -> "a figure";
      case TypeValue _, ComplexType _ -> "a type";
      case KernelValue _ -> "a kernel";
      case ElementArgument argument -> argument.route().spelling();
      case ElementParts parts -> parts.route().spelling();
      default -> {
        ScalarType type = Scalars.typeOf(value);
        yield isFunction(value)
            ? "a function"
            : type != null ? type.toString() : CurrentHost.get().describe(value);
      }
    };
  }

  public static boolean isFunction(Object value) {
    return value instanceof Closure
        || value instanceof Builtin
        || value instanceof ScalarFunction
        || value instanceof ReductionFunction
        || value instanceof AtomicFunction;
  }

  public static String array(ScalarType type) {
    return "an array of " + type;
  }

  @TruffleBoundary
  public static HeddleError expected(String what, String wanted, String found) {
    return HeddleError.type(what + " must be " + wanted + ", not " + found);
  }

  public static HeddleError notInteger(String what, String found) {
    if (what.equals("an index") && found.equals("bool")) {
      return expected(what, "an integer", found)
          .withHint(
              "a mask is an array of bool. `==` compares tuples whole, so for strings write `isin(t.name, \"x\")`");
    }
    return expected(what, "an integer", found)
        .withHint(
            found.matches("b?f[0-9]+") ? "divide with `//`, or convert with `i64(...)`" : null);
  }

  public static HeddleError notCondition(String found) {
    return expected("a condition", "bool", found)
        .withHint(found.matches("(i|u|b?f)[0-9]+") ? "compare it, as in `x != 0`" : null);
  }

  /** For instance "a string cannot be called". */
  public static HeddleError cannotBe(String found, String participle) {
    return HeddleError.type(found + " cannot be " + participle);
  }

  public static HeddleError unassigned(String name, boolean hidesGlobal) {
    return HeddleError.value("`" + name + "` is read before it has a value")
        .withHint(
            hidesGlobal
                ? "a name that a function assigns is its own, and hides the global; return the new value, or keep it in an array or a list"
                : null);
  }

  public static HeddleError immutable(String field) {
    return HeddleError.type("the field `" + field + "` cannot be assigned: records are immutable")
        .withHint(Wording.changeField(field));
  }

  public static HeddleError cannotUnpack(String found, int targets) {
    return HeddleError.type("cannot unpack " + found + " into " + Wording.count(targets, "target"));
  }

  public static String tuple(int length) {
    return "a tuple of " + Wording.count(length, "value");
  }

  public static HeddleError noMember(String found, String name, List<String> members) {
    String close = Wording.didYouMean(name, members);
    return HeddleError.type(found + " has no member `" + name + "`")
        .withHint(
            close != null || members.isEmpty() ? close : "it has " + String.join(", ", members))
        .withHint(found.matches("an array.*|a list") ? ForeignSpellings.ofName(name) : null)
        .withHint(
            members.contains("slogdet") || members.contains("rfftfreq")
                ? ForeignSpellings.ofModuleMember(name)
                : null);
  }

  public static HeddleError outsideTuple(long index, int length) {
    return HeddleError.value("index " + index + " is out of bounds for " + tuple(length));
  }

  public static HeddleError noScalarType(String found) {
    return HeddleError.type("`type` takes a scalar or none, not " + found)
        .withHint(found.startsWith("an array") ? "use `.dtype`" : null);
  }

  public static HeddleError cannotConvert(String found, ScalarType to) {
    return HeddleError.type("cannot convert " + found + " to " + to).withHint(partOf(found));
  }

  public static HeddleError cannotStore(String found, ScalarType element) {
    return HeddleError.type(
            "cannot store "
                + found
                + " in "
                + (found.startsWith("an array") ? "one element of " : "")
                + array(element))
        .withHint(partOf(found));
  }

  private static @Nullable String partOf(String found) {
    return found.matches(".*c(64|128)") ? "take `real(z)`, `imag(z)` or `abs(z)`" : null;
  }

  public static HeddleError failedAssertion(@Nullable String message) {
    return HeddleError.value(message == null ? "assertion failed" : "assertion failed: " + message);
  }

  public static HeddleError absentLane(long lane) {
    String reads = "`subgroup_shuffle` reads lane " + lane;
    return lane < 0 || lane >= ExecutionScope.LANES
        ? HeddleError.value(
            reads + ", but lanes are numbered from 0 to " + (ExecutionScope.LANES - 1))
        : HeddleError.value(reads + ", which is absent or has returned")
            .withHint("`subgroup_ballot(true)` has a bit for each lane that can be read");
  }
}
