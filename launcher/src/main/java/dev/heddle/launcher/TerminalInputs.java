package dev.heddle.launcher;

import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.ReplView.Screen;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.jline.reader.Buffer;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Size;
import org.jline.terminal.Sized;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.InfoCmp;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;

/** Inputs that are typed and edited at a terminal. */
final class TerminalInputs implements ReplInputs {
  private static final String PROMPT = "heddle> ";
  private static final int INDENT = 4;

  private final Terminal terminal;
  private final LineReader reader;
  private final Interrupts interrupts;

  /** {@code interrupts} handles a Ctrl-C that comes while no input is being edited. */
  TerminalInputs(LanguageServices language, Interrupts interrupts, PrintStream err)
      throws IOException {
    this.interrupts = interrupts;
    // Asking the terminal what it can do would swallow what the user has typed ahead.
    terminal = TerminalBuilder.builder().provider("ffm").graphemeCluster(false).build();
    terminal.handle(Terminal.Signal.INT, _ -> interrupts.pressed());
    if (terminal.getType().startsWith(Terminal.TYPE_DUMB)) {
      // JLine leaves such a terminal's signals to the JVM, which would exit.
      Signals.register("INT", () -> terminal.raise(Terminal.Signal.INT));
    } else if (terminal.getSize().getColumns() == 0 || terminal.getSize().getRows() == 0) {
      // A serial line or a container may not know its size, and then no input would fit.
      Sized usual = Size.of(Screen.USUAL.columns(), Screen.USUAL.rows());
      terminal.setSize(usual);
    }
    LineEditing editing = new LineEditing(language);
    reader =
        LineReaderBuilder.builder()
            .terminal(terminal)
            .appName(LanguageServices.ID)
            .parser(editing)
            .highlighter(hasColour() ? editing : null)
            .completer(new Completion(language))
            .variable(LineReader.SECONDARY_PROMPT_PATTERN, "   ...> ")
            .variable(LineReader.INDENTATION, INDENT)
            .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
            .build();
    keepHistory(err);
    // JLine's own widgets drop the spaces before any closing bracket, even in a string.
    Stream.of(
            LineReader.INSERT_CLOSE_CURLY,
            LineReader.INSERT_CLOSE_PAREN,
            LineReader.INSERT_CLOSE_SQUARE)
        .forEach(name -> reader.getWidgets().put(name, this::closeBracket));
  }

  private boolean closeBracket() {
    Buffer buffer = reader.getBuffer();
    String before = buffer.upToCursor();
    String line = before.substring(before.lastIndexOf('\n') + 1);
    if (line.isBlank()) {
      buffer.backspace(Math.min(INDENT, line.length()));
    }
    buffer.write(reader.getLastBinding());
    return true;
  }

  /** JLine logs a warning if others can read the file, and a stack trace if it cannot write it. */
  private void keepHistory(PrintStream err) {
    String state = System.getenv().getOrDefault("XDG_STATE_HOME", "");
    Path folder =
        Path.of(
            state.isEmpty() ? System.getProperty("user.home") + "/.local/state" : state,
            LanguageServices.ID);
    try {
      Path file = Files.createDirectories(folder).resolve("history");
      Files.write(file, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
      reader.setVariable(LineReader.HISTORY_FILE, file);
    } catch (IOException e) {
      err.println(
          "heddle: warning: the history is not kept, because " + folder + " cannot be written");
    }
  }

  @Override
  public @Nullable String next() {
    interrupts.awaitStop();
    try {
      return reader.readLine(PROMPT);
    } catch (UserInterruptException e) {
      return "";
    } catch (EndOfFileException e) {
      return null;
    }
  }

  @Override
  public Screen screen() {
    Size size = terminal.getSize();
    Integer colours = terminal.getNumericCapability(InfoCmp.Capability.max_colors);
    return size.getColumns() == 0
        ? Screen.USUAL
        : new Screen(
            size.getColumns(), size.getRows(), hasColour() && colours != null && colours >= 256);
  }

  private static boolean hasColour() {
    return System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
  }

  @Override
  public void close() throws IOException {
    terminal.close();
  }
}
