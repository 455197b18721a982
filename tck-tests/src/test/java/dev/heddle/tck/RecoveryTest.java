package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.editor.analysis.Project;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.language.syntax.ParsedSource;
import dev.heddle.language.syntax.Parser;
import dev.heddle.language.syntax.Stmt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The parser goes on after a mistake, and one mistake gives one error. */
class RecoveryTest {
  @TempDir private Path folder;

  /** Each stands between sound code that it must not disturb, and before one more mistake. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '§',
      textBlock =
          """
          x = (1 + * 2)                                     ¦ 1 ¦ expected an expression
          x = max(1, 2                                      ¦ 1 ¦ this `(` has no closing `)`
          x = [1, 2}                                        ¦ 1 ¦ expected `,` or `]`
          x = 1 +                                           ¦ 1 ¦ the end of the line
          x = 'a b'                                         ¦ 1 ¦ unexpected character
          x = "a                                            ¦ 1 ¦ no closing quote
          x = f"{a:?} {b}" + "c"                            ¦ 1 ¦ not a format
          let x = 1                                         ¦ 1 ¦ reserved
          x = {a 1, b: 2}                                   ¦ 1 ¦ expected `:`
          x = {↵    "a": 1,↵    "b": 2,↵}                   ¦ 2 ¦ a field's name
          x = [↵1,↵2 3,↵4↵]                                 ¦ 3 ¦ expected `,` or `]`
          x = zeros(3 4,↵    dtype=f32)                     ¦ 1 ¦ expected `,` or `)`
          if true {↵    x = 1                               ¦ 1 ¦ this `{` has no closing `}`
          if true { x = 1                                   ¦ 1 ¦ this `{` has no closing `}`
          if true { x = "a }                                ¦ 1 ¦ no closing quote
          if true↵    x = 1↵} else {↵    x = 2↵}            ¦ 1 ¦ expected `{`
          if true↵{↵    x = 1↵}                             ¦ 1 ¦ expected `{`
          if "a == 1 {↵    x = 1↵}                          ¦ 1 ¦ no closing quote
          if true == {↵    x = 1↵}                          ¦ 2 ¦ expected `:`
          if true { } elif false { x = 1 } else { x = 2 }   ¦ 1 ¦ the end of the statement
          for x range(3) {↵    break↵}                      ¦ 1 ¦ expected `in`
          for (k = 0; k < 3; k++) { x = k; break }          ¦ 1 ¦ expected a variable
          try { x = 1 }                                     ¦ 2 ¦ expected `catch`
          fn x(a, b {↵    return a + b↵}                    ¦ 1 ¦ expected `,` or `)`
          def x(a):↵    b = a↵    return b                  ¦ 1 ¦ the end of the statement
          @fast↵kernel x[i](rw a: [n]) {↵    a[i] = n↵}     ¦ 1 ¦ unknown attribute
          """)
  void aMistakeGivesOneError(String mistake, int line, String words) throws IOException {
    String code = mistake.replace('↵', '\n') + "\ny = x\nprint(y)\n";
    int last = (int) code.lines().count() + 2;
    for (String program :
        List.of(
            "z = 0\n" + code + "print(missing)\n",
            "fn outer(z) {\n" + code.indent(4) + "    return missing\n}\nouter(1)\n")) {
      List<HeddleError> errors = errors(program);
      assertEquals(
          List.of(line + 1, last),
          errors.stream().map(error -> error.span().line()).toList(),
          () -> program + errors.stream().map(HeddleError::report).toList());
      assertTrue(errors.getFirst().sentence().contains(words), errors.getFirst().report());
      assertEquals("`missing` is not defined", errors.getLast().sentence());
    }
  }

  private List<HeddleError> errors(String program) throws IOException {
    Project project = new Project();
    project.edit(folder.resolve("p.hed"), program);
    return project.analyze(folder.resolve("p.hed")).errors();
  }

  @Test
  void mistakesInsideABrokenStatementCountToo() throws IOException {
    assertEquals(
        List.of("1:8", "2:9", "2:16", "3:11", "5:1"),
        errors("fn f(a b) {\n    x = ); y = $\n    print(z)\n}\n}").stream()
            .map(error -> error.span().line() + ":" + error.span().column())
            .toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"(", "if true {", "if = {", "if\n ", "$\n", "}", "f(\n", "x = 1 1\n", "\""})
  void aFileThatIsNoProgramGivesABoundedReport(String piece) {
    int errors = Corpus.parse(piece.repeat(30_001)).errors().size();
    assertTrue(errors > 0 && errors <= 201, errors + " errors");
  }

  /** {@code -Dheddle.syntaxMutations=N} tries N for each file. */
  @Test
  void itFindsAMistakeJustWhereTheCompilerDoes() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    for (Path file : Corpus.files()) {
      Mutator mutator = new Mutator(Files.readString(file));
      for (int k = Integer.getInteger("heddle.syntaxMutations", 2); k > 0; k--) {
        String mutant = mutator.mutant(random);
        ParsedSource parsed = assertDoesNotThrow(() -> Corpus.parse(mutant), mutant);
        assertDoesNotThrow(() -> errors(mutant), mutant);
        try {
          List<Stmt> tree = DeepStack.call(() -> Parser.parse(parsed.source()));
          assertEquals(List.of(), parsed.errors(), mutant);
          assertEquals(tree, parsed.statements(), mutant);
        } catch (HeddleError _) {
          assertFalse(parsed.errors().isEmpty(), mutant);
        }
      }
    }
  }
}
