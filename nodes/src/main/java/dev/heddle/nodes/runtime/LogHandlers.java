package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.TruffleLanguage;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;

/**
 * Finds out whether the application has given a context a log handler. Truffle's API does not say,
 * so this reads private fields.
 */
final class LogHandlers {
  private LogHandlers() {}

  /** False also if Truffle is a module that is not open to Heddle, or has changed these fields. */
  static boolean isSet(TruffleLanguage.Env env) {
    try {
      Object handler =
          read(read(read(read(env, "polyglotLanguageContext"), "context"), "config"), "logHandler");
      return !handler.getClass().getSimpleName().equals("StreamLogHandler")
          || !(Boolean) read(handler, "isDefault");
    } catch (ReflectiveOperationException | InaccessibleObjectException _) {
      return false;
    }
  }

  private static Object read(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
