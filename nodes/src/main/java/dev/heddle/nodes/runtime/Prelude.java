package dev.heddle.nodes.runtime;

import com.oracle.truffle.api.CompilerDirectives;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.syntax.NameList;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.RecordValue;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The functions written in Heddle that every backend shares. A file loads when it is first used.
 */
public final class Prelude {
  private final ContextState state;
  private final Function<String, Globals> files;
  private final Function<String, Globals> texts;

  private final Function<Operation, LongBinaryOperator> mathCompiler;

  /**
   * {@code files} gives the globals of one of the prelude's files, and {@code texts} those of a
   * source that is given.
   */
  public Prelude(
      ContextState state,
      Function<String, Globals> files,
      Function<String, Globals> texts,
      Function<Operation, LongBinaryOperator> mathCompiler) {
    this.state = state;
    this.files = files;
    this.texts = texts;
    this.mathCompiler = mathCompiler;
  }

  /** Null unless the operation is a math function. */
  public @Nullable TieredMath tiered(Operation operation) {
    return operation.op().isMathFunction() ? new TieredMath(this, operation.widened()) : null;
  }

  void addWork(long work) {
    state.addWork(work);
  }

  LongBinaryOperator compile(Operation operation) {
    return mathCompiler.apply(operation);
  }

  /** A math function for one float type, such as {@code exp_f32}. */
  public Closure math(Operation operation) {
    String file =
        switch (operation.op()) {
          case EXP, EXP2, EXPM1 -> "exp.hed";
          case LOG, LOG2, LOG10, LOG1P -> "log.hed";
          case POW -> "pow.hed";
          case SIN, COS, TAN -> "trig.hed";
          case ASIN, ACOS, ATAN, ATAN2 -> "inverse_trig.hed";
          case SINH, COSH, TANH -> "hyperbolic.hed";
          case CBRT, HYPOT -> "roots.hed";
          case ERF, ERFC -> "erf.hed";
          default -> throw new IllegalArgumentException(operation.op() + " is a primitive");
        };
    String suffix =
        switch (operation.first().format()) {
          case BINARY16, BFLOAT16, BINARY32 -> "_f32";
          case BINARY64 -> "_f64";
        };
    return function(file, operation.op().spelling() + suffix);
  }

  /** A primitive that takes a loop or several instructions in compiled code. */
  public Closure arithmetic(Op op) {
    return function("arithmetic.hed", "compiled_" + op.name().toLowerCase(Locale.ROOT));
  }

  public Closure function(String file, String name) {
    return (Closure) value(file, name);
  }

  /** The function {@code made} of a source that Heddle has written. */
  public Closure generated(String source) {
    return (Closure) Objects.requireNonNull(texts.apply(source).cell("made").get());
  }

  /** Loads what the name stands for: a function, or a record of them. */
  public Object value(LibraryFile.Name name) {
    if (name.file() != null) {
      return value(name.file().path(), name.name());
    }
    Map<String, Object> members = new LinkedHashMap<>();
    for (LibraryFile file : LibraryFile.values()) {
      if (name.name().equals(file.topic().module())) {
        file.functions().forEach(function -> members.put(function, value(file.path(), function)));
      }
    }
    return new RecordValue(NameList.of(List.copyOf(members.keySet())), members.values().toArray());
  }

  /** The text of one of its files. */
  public static String resource(String path) {
    try (InputStream in =
        Objects.requireNonNull(
            Prelude.class.getResourceAsStream("/dev/heddle/prelude/" + path), path)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A global of one of the prelude's files. */
  public Object value(String file, String name) {
    return Objects.requireNonNull(files.apply(file).cell(name).get(), name);
  }

  /**
   * One operation on 64-bit values; {@code math} is what {@link #tiered} gives for it, if it has
   * one.
   */
  public static long evaluate(
      Operation operation, @Nullable TieredMath math, long a, long b, long c) {
    if (math != null) {
      return operation.narrow(math.apply(operation.widen(0, a), operation.widen(1, b)));
    }
    if (operation.fails(b)) {
      CompilerDirectives.transferToInterpreter();
      throw operation.failure(b);
    }
    return operation.apply(a, b, c);
  }
}
