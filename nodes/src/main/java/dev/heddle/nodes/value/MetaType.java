package dev.heddle.nodes.value;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.TruffleObject;
import com.oracle.truffle.api.interop.UnsupportedMessageException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The name that tools and Java give a value's type, such as {@code f32} or {@code tuple}. */
@ExportLibrary(InteropLibrary.class)
public record MetaType(String name) implements TruffleObject {
  /** Something that stands for a value, and knows its kind. */
  public interface Instance {
    @Nullable MetaType kind();
  }

  /** Null where the value's text says it all. */
  @TruffleBoundary
  public static @Nullable MetaType of(Object value) {
    String name =
        switch (value) {
          case Instance shown -> shown.kind() instanceof MetaType(String known) ? known : null;
          case String _ -> "string";
          case ArrayValue _ -> "array";
          case TupleValue _ -> "tuple";
          case RecordValue record -> record.isTable() ? "table" : "record";
          case ListValue _ -> "list";
          case TypeValue _, ComplexType _ -> "type";
          case ComplexValue complex -> complex.rank() > 0 ? "array" : complex.type().toString();
          case Closure _ -> "fn";
          case KernelValue _ -> "kernel";
          case ElementArgument argument -> argument.route().toString();
          case ElementParts parts -> parts.route().toString();
          default -> Objects.toString(Scalars.typeOf(ActiveScalar.plain(value)), null);
        };
    return name == null ? null : new MetaType(name);
  }

  /** For a value whose class always has a kind. */
  static MetaType known(HeddleValue value) {
    return Objects.requireNonNull(of(value));
  }

  public static MetaType require(@Nullable MetaType kind) throws UnsupportedMessageException {
    if (kind == null) {
      throw UnsupportedMessageException.create();
    }
    return kind;
  }

  @ExportMessage
  boolean isMetaObject() {
    return true;
  }

  @ExportMessage(name = "getMetaSimpleName")
  @ExportMessage(name = "getMetaQualifiedName")
  Object metaName() {
    return name;
  }

  @ExportMessage
  @TruffleBoundary
  boolean isMetaInstance(Object value) {
    return equals(of(value));
  }

  @ExportMessage
  boolean hasLanguage() {
    return true;
  }

  @ExportMessage
  Class<? extends TruffleLanguage<?>> getLanguage() {
    return CurrentHost.language();
  }

  @ExportMessage
  Object toDisplayString(boolean allowSideEffects) {
    return name;
  }
}
