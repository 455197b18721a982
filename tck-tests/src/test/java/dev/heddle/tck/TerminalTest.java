package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher as a user at a terminal meets it. */
class TerminalTest {
  private static final String PROMPT = "heddle> ";
  private static final String UP = "\033OA";
  private static final String CTRL_C = "\003";
  private static final String CTRL_D = "\004";
  private static final String ENDLESS = "kernel spin[i]() { while true { } }; spin[2]()";
  private static final String PROGRESS = "kernel `spin`  \\[\\.{20}] 0%  [0-9]+ s";

  @TempDir private Path folder;

  /** Types at the next prompt, and gives what is shown up to the answer. */
  private static String ask(PseudoTerminal terminal, String keys, String answer)
      throws IOException, InterruptedException {
    terminal.await(PROMPT);
    return terminal.type(keys).await(answer);
  }

  @Test
  void aSessionEditsCompletesInterruptsAndRemembers() throws IOException, InterruptedException {
    Files.writeString(folder.resolve("saved file.hed"), "print(\"was\", \"loaded\")");
    try (PseudoTerminal terminal =
        new PseudoTerminal(folder, "\"$HEDDLE\" --no-jit --backend=cpu")) {
      String typed =
          ask(terminal, "kernel k[i](write a) {\ra[i] = i * i\r}\r", "kernel k\\[i]\\(a\\)\r\n");
      assertTrue(typed.contains("   ...> "), typed);
      assertFalse(typed.contains("WARNING"), typed);
      assertTrue(
          Pattern.compile("\033\\[[0-9;]*35[0-9;]*m(\033\\[1m)?kernel").matcher(typed).find(),
          typed);
      ask(terminal, "squares = zeros_l\t(arange(4)); len(squares)\r", "i64 4");
      ask(terminal, "k(squa\t); squares\r", "i64\\[4] \\[0, 1, 4, 9]");
      ask(terminal, "squares.sh\t\r", "\\(4,\\)");
      ask(terminal, ":lo\tsav\t\r", "was loaded");
      ask(terminal, "len(\"a  }  )\") != 0 ? len(\"a  }  )\") : 0\r", "i64 7");
      ask(terminal, "if false {\r}\relse { print(6 * 7) }\r", "42\r\n");
      ask(terminal, ":plot reshape(squares, (2, 2))\r", "\033\\[38;5;226;48;5;226m▀");
      ask(terminal, "missing\r", "`missing` is not defined");
      ask(terminal, "dropped(", "\\(");
      terminal.type(CTRL_C);
      ask(terminal, ENDLESS + "\r", PROGRESS);
      terminal.type(CTRL_C).await("\033\\[K\r?heddle: interrupted");
      ask(terminal, "print(1000 + 1); while true { }\r", "1001\r\n");
      terminal.type(CTRL_C).await("heddle: interrupted");
      ask(terminal, "k(squares); 100 + sum(squares)\r", "i64 114");
      ask(terminal, UP + "\r", "i64 114");
      terminal.await(PROMPT);
      assertEquals(0, terminal.type(CTRL_D).status());
    }
    assertTrue(
        Files.readString(folder.resolve("heddle/history")).contains("{\\n    a[i] = i * i\\n}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM=dumb", "TERM=xterm"})
  void aSessionCopesWithNoSizeAndNoPlaceForItsHistory(String type)
      throws IOException, InterruptedException {
    Files.createFile(folder.resolve("heddle"));
    try (PseudoTerminal terminal =
        new PseudoTerminal(
            folder, type + " sh -c 'stty rows 0 cols 0; exec \"$HEDDLE\" --no-jit'")) {
      terminal.await("warning: the history is not kept");
      ask(terminal, "print(1000 + 1); while true { }\r", "1001\r\n");
      assertFalse(terminal.type(CTRL_C).await("heddle: interrupted").contains("Exception"));
      terminal.await(PROMPT);
      assertEquals(0, terminal.type(CTRL_D).status());
    }
  }

  @Test
  void ctrlCEndsAProgram() throws IOException, InterruptedException {
    try (PseudoTerminal terminal =
        new PseudoTerminal(folder, "\"$HEDDLE\" --no-jit --backend=interp -e '" + ENDLESS + "'")) {
      terminal.await(PROGRESS);
      assertEquals(130, terminal.type(CTRL_C).status());
    }
  }

  @Test
  void progressIsNotWrittenToAFile() throws IOException, InterruptedException {
    String slow = "print(1001); " + ENDLESS;
    try (PseudoTerminal terminal =
        new PseudoTerminal(
            folder, "\"$HEDDLE\" --no-jit --backend=interp -e '" + slow + "' 2>errors")) {
      terminal.await("1001");
      Thread.sleep(Duration.ofSeconds(3));
      assertEquals(130, terminal.type(CTRL_C).status());
    }
    assertEquals("", Files.readString(folder.resolve("errors")));
  }

  @Test
  void gdbStopsInAKernelThatWasTyped() throws IOException, InterruptedException {
    Tools.require("gdb");
    try (PseudoTerminal terminal =
        new PseudoTerminal(
            folder,
            "\"$HEDDLE\" debug --no-jit -- -nx -ex 'set style enabled off' -ex 'break input1:2 if i == 3' -ex run")) {
      ask(terminal, "kernel k[i](write a) {\ra[i] = 10 * i\r}\r", "kernel k\\[i]\\(a\\)\r\n");
      ask(terminal, "a = zeros(5, i64); k(a); a\r", "2\\s+a\\[i] = 10 \\* i");
      terminal.await("\\(gdb\\) ");
      terminal.type("print a\r").await("\\{0, 10, 20, 0, 0}");
      terminal.type("continue\r").await("\\[0, 10, 20, 30, 40]");
    }
  }
}
