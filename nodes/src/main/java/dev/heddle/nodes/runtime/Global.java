package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.Assumption;
import com.oracle.truffle.api.CompilerDirectives;
import com.oracle.truffle.api.CompilerDirectives.CompilationFinal;
import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.Misuse;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.Scalars;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One global variable. While it changes rarely, compiled code takes its value as a constant. A
 * number that changes often needs no box while its type stays the same.
 */
public final class Global {
  private static final int STABLE_WRITES = 8;

  private final String name;
  private final Globals owner;
  private final References references;
  private @Nullable Object value;
  private @Nullable Span declaration;
  private int writes;
  private long bits;

  // How the value is kept: as a constant, as the bits of one type, or else in `value`.
  @CompilationFinal private boolean isStable = true;
  @CompilationFinal private @Nullable Object stableValue;
  @CompilationFinal private @Nullable ScalarType unboxed;
  @CompilationFinal private volatile Assumption form = Assumption.create();

  /** Holds the builtin of that name, if there is one, until the program assigns it. */
  Global(String name, Globals owner, References references, @Nullable Object builtin) {
    this.references = references;
    this.name = name;
    this.owner = owner;
    value = builtin;
    stableValue = builtin;
  }

  public String name() {
    return name;
  }

  /** Null if it has no value. A {@code const} may hold a {@link Literal}. */
  public @Nullable Object get() {
    assumeForm();
    if (isStable) {
      if (stableValue instanceof LibraryFile.Name builtin) {
        CompilerDirectives.transferToInterpreterAndInvalidate();
        stableValue = owner.load(builtin);
      }
      return stableValue;
    }
    return unboxed != null ? Scalars.box(unboxed, bits) : value;
  }

  private void assumeForm() {
    if (!form.isValid()) {
      CompilerDirectives.transferToInterpreterAndInvalidate();
    }
  }

  /** Whether the program has given it a value. */
  public boolean isDefined() {
    return writes > 0 && value != null;
  }

  public boolean isConst() {
    return declaration != null;
  }

  public void set(Object newValue) {
    assumeForm();
    if (unboxed != null && Scalars.is(newValue, unboxed)) {
      bits = Scalars.bits(newValue, unboxed);
    } else if (!isStable && unboxed == null) {
      hold(newValue);
    } else {
      CompilerDirectives.transferToInterpreterAndInvalidate();
      if (declaration != null) {
        throw Misuse.reassigned(name, declaration);
      }
      replace(newValue, writes < STABLE_WRITES);
    }
  }

  private void hold(@Nullable Object newValue) {
    references.retain(newValue);
    Object old = value;
    value = newValue;
    references.releaseShared(old);
  }

  /** Runs the {@code const} statement at {@code where}. Only a later source may replace it. */
  @TruffleBoundary
  public void declare(Object newValue, Span where) {
    if (declaration != null
        && !declaration.equals(where)
        && declaration.source().equals(where.source())) {
      throw Misuse.reassigned(name, declaration);
    }
    declaration = where;
    replace(newValue, true);
  }

  /** Takes over an imported file's global; {@code where} is the import. */
  void copy(Global source, Span where) {
    Object imported = Objects.requireNonNull(source.get());
    if (!source.isConst()) {
      set(imported);
    } else if (!isConst() || !imported.equals(get())) {
      declare(imported, where);
    }
  }

  private void replace(Object newValue, boolean staysStable) {
    writes = Math.min(writes + 1, STABLE_WRITES);
    unboxed = isStable && !staysStable ? Scalars.typeOf(newValue) : null;
    isStable = staysStable;
    stableValue = staysStable ? newValue : null;
    hold(newValue);
    bits = unboxed == null ? 0 : Scalars.bits(newValue, unboxed);
    // Last, so that a compilation that sees the new assumption sees the new form.
    Assumption old = form;
    form = Assumption.create();
    old.invalidate();
  }

  /** The error for reading it without a value; {@code locals} are in scope there too. */
  @TruffleBoundary
  public HeddleError undefined(List<String> locals) {
    List<String> names = new ArrayList<>(locals);
    names.addAll(owner.visibleNames());
    return Misuse.undefined(name, names);
  }
}
