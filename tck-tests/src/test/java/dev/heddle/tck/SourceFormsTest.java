package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.SourceSection;
import org.graalvm.polyglot.io.IOAccess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sources as editors save them, in folders as people name them, by each way into Heddle. */
class SourceFormsTest {
  private static final String LIBRARY =
      """
      \uFEFF# Größe
      kernel 倍[i](rw α,
      \t\tσ) {
      \t𝑥 = α[i] *
      \t\tσ
      \tα[i + σ - 2] = 𝑥
      }
      α = [1, 2]; 倍(α, 2)
      """;

  @TempDir private Path temporary;

  private Path library(String lineEnd) throws IOException {
    Path folder = Files.createDirectory(temporary.resolve("Zoë's \"new\" files"));
    return Files.writeString(folder.resolve("a\\b 100%.hed"), LIBRARY.replace("\n", lineEnd));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void evalAndImportRunThemAndLocateTheirErrors(String lineEnd) throws IOException {
    Path file = library(lineEnd);
    Path main =
        Files.writeString(
            file.resolveSibling("main.hed"), "\uFEFFimport \"a\\\\b 100%.hed\"" + lineEnd);
    for (Source source :
        List.of(
            Source.create("heddle", Files.readString(file)),
            Source.newBuilder("heddle", file.toFile()).build(),
            Source.newBuilder("heddle", main.toFile()).build())) {
      try (Embedded heddle = new Embedded(Embedded.builder("cpu").allowIO(IOAccess.ALL).build())) {
        heddle.context().eval(source);
        assertEquals("[2, 4]", heddle.context().getBindings("heddle").getMember("α").toString());
        PolyglotException error = Embedded.fails("out of bounds", () -> heddle.eval("倍(α, 3)"));
        SourceSection where = error.getSourceLocation();
        assertEquals(
            "6:2 α[i + σ - 2]",
            where.getStartLine() + ":" + where.getStartColumn() + " " + where.getCharacters());
      }
    }
  }

  @Test
  void debugInfoAndCoverageNameTheFile() throws Exception {
    Path file = library("\r\n");
    Path dump = file.resolveSibling("the dump");
    Path coverage = file.resolveSibling("the coverage");
    assertEquals(
        new Run(0, "", ""),
        Run.heddle("-g", "--dump=" + dump, "--coverage=" + coverage, file.toString()));
    String counts = Files.readString(coverage);
    assertTrue(counts.contains("SF:" + file + "\n") && counts.contains("DA:6,2\n"), counts);
    String info = Tools.run("llvm-dwarfdump", dump.resolve("倍.1.o").toString());
    assertTrue(info.contains("DW_AT_decl_file\t(\"" + file + "\")"), info);
  }
}
