package dev.heddle.nodes.interop;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.interop.InteropException;
import com.oracle.truffle.api.interop.InteropLibrary;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.HeddleValue;
import dev.heddle.nodes.value.LanguageView;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes Heddle values of what the host or another language gives. */
public final class IncomingValues {
  private static final InteropLibrary INTEROP = InteropLibrary.getUncached();

  /** One list for each class, so that reads of a field stay cached. */
  private static final ClassValue<List<String>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<String> computeValue(Class<?> type) {
          return Arrays.stream(type.getRecordComponents()).map(RecordComponent::getName).toList();
        }
      };

  private final TruffleLanguage.Env env;
  private final JavaMemory memory;

  IncomingValues(TruffleLanguage.Env env, JavaMemory memory) {
    this.env = env;
    this.memory = memory;
  }

  public Object[] of(Object[] values) {
    Object[] arrived = new Object[values.length];
    for (int i = 0; i < arrived.length; i++) {
      arrived[i] = of(values[i]);
    }
    return arrived;
  }

  /** What has no counterpart stays a foreign object. */
  @TruffleBoundary
  public Object of(Object value) {
    try {
      return switch (value) {
        case HeddleValue _, String _, Boolean _, Long _, Float _, Double _ -> value;
        case Integer whole -> whole.longValue();
        case LanguageView view -> view.value();
        default -> foreign(value);
      };
    } catch (InteropException e) {
      throw HeddleError.value("a foreign object cannot be read as what it claims to be");
    } catch (StackOverflowError e) {
      throw HeddleError.value("Java records are nested too deep for this thread's stack");
    }
  }

  private Object foreign(Object value) throws InteropException {
    Object host = memory.hostObject(value);
    NdArray array = host == null ? null : memory.typed(host);
    if (array != null) {
      return new ArrayValue(array);
    } else if (INTEROP.isNull(value)) {
      return None.VALUE;
    } else if (INTEROP.isBoolean(value)) {
      return INTEROP.asBoolean(value);
    } else if (INTEROP.isString(value)) {
      return INTEROP.asString(value);
    } else if (INTEROP.isNumber(value)) {
      return number(value);
    }
    return host instanceof Record record ? record(value, record) : value;
  }

  private static Object number(Object value) throws InteropException {
    if (INTEROP.fitsInLong(value)) {
      return INTEROP.asLong(value);
    }
    if (INTEROP.fitsInBigInteger(value)) {
      BigInteger whole = INTEROP.asBigInteger(value);
      if (whole.signum() > 0 && whole.bitLength() == Long.SIZE) {
        return Scalars.box(ScalarType.U64, whole.longValue());
      }
    } else if (INTEROP.fitsInDouble(value)) {
      return INTEROP.asDouble(value);
    }
    throw HeddleError.value(
        "the number " + INTEROP.toDisplayString(value) + " fits none of Heddle's types");
  }

  private Object record(Object value, Record record) throws InteropException {
    List<String> names = FIELDS.get(record.getClass());
    Object[] fields = new Object[names.size()];
    for (int i = 0; i < fields.length; i++) {
      Object field =
          INTEROP.isMemberInvocable(value, names.get(i))
              ? INTEROP.invokeMember(value, names.get(i))
              : hidden(value, record, i);
      if (field == null) {
        return value;
      }
      fields[i] = of(field);
    }
    return new RecordValue(names, fields);
  }

  /**
   * Interop sees no accessor of a record that is not public, nor any that the context may not call.
   * It is read only if the context may call its {@code toString}, which shows the same components.
   */
  private @Nullable Object hidden(Object value, Record record, int index) {
    Method accessor = record.getClass().getRecordComponents()[index].getAccessor();
    if (!INTEROP.isMemberInvocable(value, "toString") || !accessor.trySetAccessible()) {
      return null;
    }
    try {
      return env.asGuestValue(accessor.invoke(record));
    } catch (ReflectiveOperationException e) {
      throw HeddleError.value(
          "the component `"
              + accessor.getName()
              + "` of a Java record cannot be read: "
              + e.getCause());
    }
  }
}
