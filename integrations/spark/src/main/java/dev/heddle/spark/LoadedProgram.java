package dev.heddle.spark;

import dev.heddle.Heddle;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.apache.spark.broadcast.Broadcast;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.io.IOAccess;

/** A context in which a program's top level has run. Any number of tasks may call it at once. */
final class LoadedProgram {
  private static final String CHECKED = "functionToCheck";

  private final Context context;
  private final Value helpers;
  private final String name;

  /** To bind a function to one of these checks its parameters, without a call. */
  interface Unary {
    void functionToCheck(Object batch);
  }

  /** See {@link Unary}. */
  interface Binary {
    void functionToCheck(Object a, Object b);
  }

  private LoadedProgram(Context context, Value helpers, String name) {
    this.context = context;
    this.helpers = helpers;
    this.name = name;
  }

  static void checkSyntax(Source source) {
    try (Context context = Heddle.contextBuilder().option("heddle.Backend", "interp").build()) {
      var _ = reporting(() -> context.parse(source));
    }
  }

  static LoadedProgram load(
      Source source,
      Map<String, Broadcast<byte[]>> globals,
      Path folder,
      Map<String, String> options) {
    Context context =
        Heddle.contextBuilder()
            .options(options)
            .allowIO(IOAccess.ALL)
            .currentWorkingDirectory(folder.toAbsolutePath().normalize())
            .build();
    try {
      return reporting(() -> {
        Value helpers = context.eval(helpers());
        globals.forEach((name, bytes) ->
            context
                .getBindings("heddle")
                .putMember(name, helpers.invokeMember("unpacked", Packed.of(bytes.value()))));
        context.eval(source);
        return new LoadedProgram(context, helpers, source.getName());
      });
    } catch (RuntimeException e) {
      context.close();
      throw e;
    }
  }

  private static Source helpers() {
    try {
      return Source.newBuilder(
              "heddle", Objects.requireNonNull(LoadedProgram.class.getResource("batches.hed")))
          .mimeType("application/x-heddle+module")
          .internal(true)
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T> T reporting(Supplier<T> work) {
    try {
      return work.get();
    } catch (PolyglotException e) {
      throw ProgramException.of(e);
    }
  }

  /**
   * Throws unless there is such a function, and it takes one or two arguments, as {@code count}
   * says.
   */
  synchronized void check(String function, int count) {
    context.getBindings("heddle").putMember(CHECKED, function(function));
    Class<?> shape = count == 1 ? Unary.class : Binary.class;
    try {
      var _ = Heddle.bind(shape, context);
    } catch (IllegalArgumentException e) {
      String reason = String.valueOf(e.getMessage());
      throw new IllegalArgumentException(
          "`"
              + function
              + "` of "
              + name
              + " must take "
              + (count == 1 ? "a batch" : "two results")
              + reason.substring(reason.indexOf(':')));
    }
  }

  private Value function(String function) {
    Value globals = context.getBindings("heddle");
    Value found = globals.getMember(function);
    if (found == null) {
      List<String> known =
          globals.getMemberKeys().stream()
              .filter(
                  key -> !key.equals(CHECKED) && "fn".equals(Packer.kind(globals.getMember(key))))
              .sorted()
              .toList();
      throw new IllegalArgumentException(
          name
              + " has no function `"
              + function
              + "`"
              + (known.isEmpty() ? "" : "; it has " + String.join(", ", known)));
    }
    return found;
  }

  Value table(List<InputColumn.Contents> columns) {
    return reporting(() -> helpers.invokeMember("table_of", columns));
  }

  /**
   * For one task: what stores the function's result for a table in the outputs, and gives its
   * number of rows.
   */
  ToIntFunction<Value> mapper(String function, List<OutputColumn.Slot> outputs) {
    Value mapper =
        reporting(() -> helpers.invokeMember("mapper", function(function), function, outputs));
    return table -> reporting(() -> mapper.execute(table).asInt());
  }

  Packed callForTable(String function, Batch batch) {
    return packed(function, "mapped", function(function), function, batch.table(this));
  }

  Packed call(String function, Batch batch) {
    return packed(function, "called", function(function), batch.table(this));
  }

  /**
   * The total is packed after each batch, since it may be a view of memory that the next one fills.
   */
  Packed fold(String combine, Packed total, String function, Batch batch) {
    return packed(
        combine, "folded", function(combine), total, function(function), batch.table(this));
  }

  Packed combine(String combine, Packed a, Packed b) {
    return packed(combine, "combined", function(combine), a, b);
  }

  private Packed packed(String function, String helper, Object... arguments) {
    return reporting(
        () -> new Packer(helpers, function).pack(helpers.invokeMember(helper, arguments)));
  }

  void close() {
    context.close();
  }
}
