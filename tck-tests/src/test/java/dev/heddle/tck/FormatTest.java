package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.editor.format.Formatter;
import dev.heddle.language.syntax.ParsedSource;
import dev.heddle.language.syntax.PartialInput;
import dev.heddle.language.syntax.Token;
import dev.heddle.launcher.Command;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code heddle fmt}: its style, and that it changes nothing but white space. */
class FormatTest {
  private static final String STYLE =
      """
      import "lib.hed" as lib
      const SIDE = 12      # aligned
      const RATE = -0.5    # with this one

      # A comment.
      @group(4, 2) @fastmath
      @unchecked
      kernel k[i, j](const n, read a: f32[n, const d], r: {x: [_]}, b: f32 = 1, c=-2) {
          v = a[i - 1:n, :, ::-1, ...] @ -a.T[n > 0 ? 1 : 2:]
          around = v[0] ** -2 +
              ~v[1] - (1 - -n)
          if not (i < j) and
              j > 0 {
              return
          } else if true { i += 1; j = none } else { }
          # Last.
      }
      point = {...lib.p, x: 1 .abs(), y: {}, z: (1,), f: (a, b) => a > b ? {a: a} : -b}
      try { k[2, 3, group=(1, 1)](b=2) } catch e { print(f"{ e.message }#{1+1:>4}") }
      table({
          x: [1, 2],    # first
          # second
          y: max(
              1 +
                  2,
              3
          ),
      })
      for x in [1] { while false { break } }
      """;

  @TempDir private Path folder;

  private static String format(String text) {
    return Formatter.format(Corpus.parse(text));
  }

  @Test
  void thereIsOneStyle() {
    SplittableRandom random = new SplittableRandom(1);
    for (int k = 0; k < 20; k++) {
      assertEquals(STYLE, format(respaced(STYLE, random)));
    }
  }

  @Test
  void spareBlankLinesGoAndTheLastLineEnds() {
    assertEquals(
        "if a {\n    b\n\n    c\n}\n\nd\n", format("\n \nif a{\n\nb\n\n\n\tc \n\n}\n\n\nd"));
    assertEquals("", format(" \n\n"));
    assertEquals("#a\n", format("  #a  "));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\r\n", "\r"})
  void aByteOrderMarkAndLineEndsStay(String lineEnd) {
    String saved = "\uFEFF" + STYLE.replace("\n", lineEnd);
    assertEquals(saved, format(saved.replace("    ", "\t")));
  }

  /** {@code -Dheddle.syntaxMutations=N} tries N mutants of each file too. */
  @Test
  void everyProgramKeepsItsTreeAndItsComments() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    int count = 0;
    for (Path file : Corpus.files()) {
      String text = Files.readString(file);
      Mutator mutator = new Mutator(text);
      count += holdsFor(text, random) ? 1 : 0;
      for (int k = Integer.getInteger("heddle.syntaxMutations", 1); k > 0; k--) {
        holdsFor(mutator.mutant(random), random);
      }
    }
    assertTrue(count > 300, count + " programs");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "examples",
        "nodes/src/main",
        "launcher/src/main",
        "integrations/arrow/src/main",
        "integrations/spark/src/main"
      })
  void theProjectsOwnCodeIsFormatted(String folder) {
    assertEquals(
        new Run(0, "", ""), Run.heddle("fmt", "--check", Run.ROOT.resolve(folder).toString()));
  }

  /** False if it has a syntax error. */
  private static boolean holdsFor(String text, SplittableRandom random) {
    ParsedSource before = Corpus.parse(text);
    if (!before.errors().isEmpty()) {
      return false;
    }
    String formatted = Formatter.format(before);
    ParsedSource after = Corpus.parse(formatted);
    assertEquals(formatted, Formatter.format(after), "it is idempotent");
    assertEquals(Corpus.shape(before.statements()), Corpus.shape(after.statements()), text);
    assertEquals(comments(text), comments(formatted));
    assertEquals(text.replaceAll("\\s", ""), formatted.replaceAll("\\s", ""));
    assertEquals(formatted, format(respaced(text, random)), "the spacing that it had is forgotten");
    return true;
  }

  /** As the REPL's highlighter finds them. */
  private static List<String> comments(String text) {
    List<PartialInput.Part> parts = new PartialInput(text, Set.of()).parts();
    StringBuilder comments = new StringBuilder();
    for (int at = 0; at < text.length(); at++) {
      comments.append(parts.get(at) == PartialInput.Part.COMMENT ? text.charAt(at) : '\n');
    }
    return comments.toString().lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
  }

  /** With random spaces before each token, and none around brackets and commas at times. */
  private static String respaced(String text, SplittableRandom random) {
    StringBuilder out = new StringBuilder();
    int end = 0;
    int formats = 0;
    for (Token token : Corpus.parse(text).tokens()) {
      int start = Math.max(end, token.span().start());
      String gap = text.substring(end, start);
      boolean mayTouch = token.opensBracket() || token.closesBracket() || token.is(",");
      if (formats == 0) {
        gap = mayTouch && random.nextBoolean() ? "" : " \t ".substring(random.nextInt(3)) + gap;
      }
      out.append(gap).append(text, start, token.span().end());
      end = token.span().end();
      formats += token.kind() == Token.Kind.FORMAT_START ? 1 : 0;
      formats -= token.kind() == Token.Kind.FORMAT_END ? 1 : 0;
    }
    return out + text.substring(end);
  }

  @Test
  void theCommandChangesOnlyWhatItCan() throws IOException {
    Path loose = Files.writeString(folder.resolve("a \"b\".hed"), "x = 1\ny=2\n");
    Files.setPosixFilePermissions(loose, PosixFilePermissions.fromString("rwxr-x---"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), loose);
    assertEquals(
        new Run(1, "", loose + ":2: not formatted\n"),
        Run.heddle("fmt", "--check", folder.toString()));
    assertEquals("x = 1\ny=2\n", Files.readString(loose));

    Path broken = Files.writeString(folder.resolve("broken.hed"), "x=(\n");
    Run run = Run.heddle("fmt", broken.toString(), link.toString());
    assertEquals(1, run.status());
    assertTrue(run.err().startsWith(broken + ":1:3: error"), run.err());
    assertEquals("x=(\n", Files.readString(broken));
    assertEquals("x = 1\ny = 2\n", Files.readString(loose));
    assertEquals("rwxr-x---", PosixFilePermissions.toString(Files.getPosixFilePermissions(loose)));
    assertTrue(Files.isSymbolicLink(link));
    assertEquals(new Run(0, "", ""), Run.heddle("fmt", loose.toString(), "--check"));
  }

  @Test
  void aDashFormatsStandardInput() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    InputStream in = new ByteArrayInputStream("α=\"😀\"".getBytes(StandardCharsets.UTF_8));
    assertEquals(0, Command.run(new String[] {"fmt", "-"}, in, out, System.err));
    assertEquals("α = \"😀\"\n", out.toString(StandardCharsets.UTF_8));
  }
}
