package dev.heddle.nodes.boundary.tools;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.interop.ArityException;
import com.oracle.truffle.api.interop.InteropException;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.TruffleObject;
import com.oracle.truffle.api.interop.UnknownIdentifierException;
import com.oracle.truffle.api.interop.UnsupportedTypeException;
import com.oracle.truffle.api.library.ExportLibrary;
import com.oracle.truffle.api.library.ExportMessage;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.syntax.PartialInput;
import dev.heddle.nodes.execution.placement.BackendChoice;
import dev.heddle.nodes.execution.placement.Backends;
import dev.heddle.nodes.execution.placement.Dumps;
import dev.heddle.nodes.execution.tiering.Explanation;
import dev.heddle.nodes.library.figures.ArraySketch;
import dev.heddle.nodes.library.figures.FigureFiles;
import dev.heddle.nodes.library.figures.Screen;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.value.Figure;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.KernelValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What the launcher's commands need of the language. It is {@code heddle} in the polyglot bindings,
 * and its members are methods.
 */
@ExportLibrary(InteropLibrary.class)
public final class LauncherServices implements TruffleObject {
  private final Map<String, ServiceMethod> methods = new TreeMap<>();

  private record ServiceMethod(Function<Object[], Object> body, Class<?>... parameters) {}

  public LauncherServices(
      Backends backends,
      BackendChoice choice,
      Dumps dumps,
      Explanation explanation,
      Globals globals,
      Console console) {
    ReplSymbols names = new ReplSymbols(globals);
    define("devices", _ -> backends.describe());
    define(
        "beginSession",
        _ -> {
          explanation.keepRecords();
          return done(dumps::keepSamples);
        });
    define("explain", given -> explanation.of(given[0]), Object.class);
    define("backend", _ -> choice.kind().toString());
    define("useBackend", given -> done(() -> choice.use((String) given[0])), String.class);
    define("stage", given -> stage(dumps, given[0], (String) given[1]), Object.class, String.class);
    define("show", given -> ReplPrinter.of(given[0]), Object.class);
    define("html", given -> ValueGrid.of(given[0]).map(ValueGrid::html).orElse(""), Object.class);
    define("summary", given -> summary(given[0]), Object.class);
    define(
        "png", given -> given[0] instanceof Figure figure ? png(figure) : None.VALUE, Object.class);
    define(
        "printFiguresTo",
        given -> done(() -> console.printFiguresTo(figure -> call(given[0], png(figure)))),
        Object.class);
    define(
        "plot",
        given ->
            ArraySketch.of(
                given[0], new Screen((Integer) given[1], (Integer) given[2], (Boolean) given[3])),
        Object.class,
        Integer.class,
        Integer.class,
        Boolean.class);
    defineOnText("help", names::help);
    defineOnText("hasHelp", names::hasHelp);
    defineOnText("completions", owner -> new TupleValue(names.completions(owner).toArray()));
    defineOnText("closers", text -> names.draft(text).closers());
    defineOnText("isUnfinished", text -> names.draft(text).isUnfinished());
    defineOnText("hasMistake", text -> names.draft(text).hasMistake());
    defineOnText("takesElse", text -> names.draft(text).takesElse());
    defineOnText("parts", text -> initials(names.draft(text).parts()));
  }

  private void define(String name, Function<Object[], Object> body, Class<?>... parameters) {
    methods.put(name, new ServiceMethod(body, parameters));
  }

  private void defineOnText(String name, Function<String, Object> body) {
    define(name, given -> body.apply((String) given[0]), String.class);
  }

  private static Object done(Runnable action) {
    action.run();
    return None.VALUE;
  }

  private static String summary(Object value) {
    return value instanceof RecordValue
        ? ValueGrid.of(value).map(ValueGrid::text).orElseGet(() -> ReplPrinter.of(value))
        : ReplPrinter.of(value);
  }

  private static TupleValue png(Figure figure) {
    FigureFiles.checkGraphics();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      FigureFiles.Size size = FigureFiles.writePng(figure, bytes);
      return new TupleValue(
          Base64.getEncoder().encodeToString(bytes.toByteArray()),
          (long) size.width(),
          (long) size.height());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void call(Object function, Object argument) {
    try {
      InteropLibrary.getUncached().execute(function, argument);
    } catch (InteropException e) {
      throw HeddleError.type("the receiver of figures must be a function of one argument");
    }
  }

  private static String initials(List<PartialInput.Part> parts) {
    return parts.stream().map(part -> part.name().substring(0, 1)).collect(Collectors.joining());
  }

  private static String stage(Dumps dumps, Object value, String extension) {
    if (!(value instanceof KernelValue kernel)) {
      throw HeddleError.type(
          "only a kernel has compiled code, and this is " + ValueKinds.of(value));
    }
    String text = dumps.stage(kernel.body().code().span(), extension);
    if (text == null) {
      throw HeddleError.value("the kernel `" + kernel.code().name() + "` has not been launched")
          .withHint("its code depends on the types of its arguments, so launch it once");
    }
    return text;
  }

  @ExportMessage
  boolean hasMembers() {
    return true;
  }

  @ExportMessage
  @TruffleBoundary
  Object getMembers(boolean includeInternal) {
    return new TupleValue(methods.keySet().toArray());
  }

  @ExportMessage
  @TruffleBoundary
  boolean isMemberInvocable(String member) {
    return methods.containsKey(member);
  }

  @ExportMessage
  @TruffleBoundary
  Object invokeMember(String member, Object[] arguments)
      throws UnknownIdentifierException, ArityException, UnsupportedTypeException {
    ServiceMethod method = methods.get(member);
    if (method == null) {
      throw UnknownIdentifierException.create(member);
    }
    int count = method.parameters.length;
    if (arguments.length != count) {
      throw ArityException.create(count, count, arguments.length);
    }
    if (!IntStream.range(0, count).allMatch(i -> method.parameters[i].isInstance(arguments[i]))) {
      throw UnsupportedTypeException.create(arguments);
    }
    try {
      return method.body.apply(arguments);
    } catch (HeddleError error) {
      throw new HeddleException(error, null);
    }
  }
}
