package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The DWARF of every kernel in the test programs, read with LLVM's and NVIDIA's own tools. */
class DebugInfoTest {
  private static final Pattern FILE = Pattern.compile("(?m)^ +name: \"(.*)\"$");
  private static final Pattern ROW = Pattern.compile("(?m)^0x[0-9a-f]{16} +(\\d+) ");
  private static final Pattern MARK = Pattern.compile("(?m)^ *mark +# .*?\\.hed:(\\d+):");
  private static final Pattern RAN = Pattern.compile("(?m)^DA:(\\d+),[1-9]");
  private static final Pattern VARIANT = Pattern.compile("DW_TAG_variant_part");

  private static final Path PRELUDE =
      Run.ROOT.resolve("nodes/src/main/resources/dev/heddle/prelude");

  @TempDir private Path dump;

  @TestFactory
  Stream<DynamicTest> everyKernelIsDescribed() throws IOException {
    List<Program> programs = Program.withKernels();
    int every = Boolean.getBoolean("heddle.describeAll") ? 1 : 2;
    return IntStream.range(0, programs.size())
        .filter(number -> number % every == 0)
        .mapToObj(programs::get)
        .map(program -> DynamicTest.dynamicTest(program.name(), () -> check(program)));
  }

  private void check(Program program) throws IOException, InterruptedException {
    Tools.require("llvm-dwarfdump");
    Path folder = Files.createTempDirectory(dump, "program");
    Path counts = folder.resolve("counts.lcov");
    Run expected = program.run("--backend=interp", "--coverage", counts.toString());
    assertEquals(
        expected, program.run("--backend=cpu", "--threads=1", "-g", "--dump", folder.toString()));
    Set<String> described = new HashSet<>();
    for (Path object : Tools.files(folder, ".o")) {
      assertTrue(Tools.run("llvm-dwarfdump", "--verify", object.toString()).contains("No errors."));
      if (object.getFileName().toString().startsWith("native.")) {
        // Hot ordinary code, which has neither marks nor PTX.
        continue;
      }
      String table = Tools.run("llvm-dwarfdump", "--debug-line", object.toString());
      if (found(FILE, table).stream().allMatch(file -> Files.exists(PRELUDE.resolve(file)))) {
        // One of the prelude's own kernels, which holds none of the program's lines.
        continue;
      }
      assertEquals(Set.of(program.file().getFileName().toString()), found(FILE, table));
      String stem = object.toString().replaceAll("o$", "");
      Set<String> statements = found(MARK, Files.readString(Path.of(stem + "ir")));
      assertTrue(found(ROW, table).containsAll(statements), table);
      described.addAll(found(ROW, table));
      Tools.run("ptxas", "-g", "-arch=sm_90", stem + "ptx", "-o", stem + "cubin");
      assertEquals(variantParts(stem + "o") > 0, variantParts(stem + "cubin") > 0);
    }
    // The interpreter is a witness that does not depend on the compiler's own list of statements.
    Set<String> ran =
        found(
            RAN,
            Files.readString(counts)
                .split("SF:" + Pattern.quote(program.file().toString()), -1)[1]
                .split("end_of_record", -1)[0]);
    ran.retainAll(linesInsideKernels(program));
    assertTrue(described.containsAll(ran), ran + " against " + described);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ordinaryCodeHasLinesOnlyWhenAsked(boolean isDebugged)
      throws IOException, InterruptedException {
    String program = "fn twice(v) {\nreturn 2 * v * v\n}\nfn f(n) {\nreturn twice(n) // n\n}\nf(3)";
    Run.heddle("-g=" + isDebugged, "--compile=always", "--dump", dump.toString(), "-e", program);
    String object = Tools.files(dump, ".o").getFirst().toString();
    Set<String> lines = found(ROW, Tools.run("llvm-dwarfdump", "--debug-line", object));
    assertTrue(isDebugged ? lines.containsAll(Set.of("2", "5")) : lines.isEmpty(), lines::toString);
  }

  private static Set<String> linesInsideKernels(Program program) throws IOException {
    Set<String> inside = new HashSet<>();
    boolean open = false;
    int number = 0;
    for (String line : Files.readAllLines(program.file())) {
      open &= !line.startsWith("}");
      number++;
      if (open) {
        inside.add("" + number);
      }
      open |= line.matches("(@.* )?kernel .*\\{( *#.*)?");
    }
    return inside;
  }

  @Test
  void aPolymorphicVariableIsAVariantPartOnBothTargets() throws IOException, InterruptedException {
    String stem = dumpTour("on");
    assertEquals(2, variantParts(stem + "o"));
    assertEquals(2, variantParts(stem + "cubin"));
    assertTrue(
        info(stem + "cubin").matches("(?s).*DW_AT_discr_value\\s+\\(0x03\\).{1,99}\"_bool\".*"));
  }

  @Test
  void withoutVariantsItIsAUnion() throws IOException, InterruptedException {
    String stem = dumpTour("off");
    for (String file : List.of(stem + "o", stem + "cubin")) {
      assertEquals(0, variantParts(file));
      assertTrue(info(file).contains("DW_TAG_union_type"));
    }
  }

  @Test
  void optimizedPtxKeepsItsLinesWithoutBeingDebugCode() throws IOException {
    Run.heddle("--dump", dump.toString(), GdbSession.PROGRAMS.resolve("tour.hed").toString());
    String ptx = Files.readString(dump.resolve("tour.1.ptx"));
    assertTrue(ptx.matches("(?s).*\\.loc\\s+1 2 9\\b.*\\.file\\s+1 .*tour\\.hed.*"), ptx);
    assertFalse(ptx.contains(", debug"), ptx);
  }

  @Test
  void aHostileFileNameStaysTextInPtx() throws IOException, InterruptedException {
    Path file =
        Files.writeString(
            dump.resolve("a\"\\ \n* größe;.hed"),
            "kernel größe[i](rw x) { s = \"\\\"\\n*/α\"; x[i] = 1 }\ngröße(zeros(1))");
    for (String debug : List.of("-g=true", "-g=false")) {
      assertEquals(
          new Run(0, "", ""), Run.heddle(debug, "--dump", dump.toString(), file.toString()));
      Path ptx = Files.move(dump.resolve("größe.1.ptx"), dump.resolve(debug.substring(3) + ".ptx"));
      Tools.run("ptxas", "-arch=sm_90", ptx.toString(), "-o", dump + "/out.cubin");
    }
  }

  private String dumpTour(String variants) throws IOException, InterruptedException {
    assertEquals(
        0,
        Run.heddle(
                "-g",
                "--debug-variants",
                variants,
                "--dump",
                dump.toString(),
                GdbSession.PROGRAMS.resolve("tour.hed").toString())
            .status());
    String stem = dump + "/tour.1.";
    Tools.run("ptxas", "-g", "-arch=sm_90", stem + "ptx", "-o", stem + "cubin");
    return stem;
  }

  private static long variantParts(String file) throws IOException, InterruptedException {
    return VARIANT.matcher(info(file)).results().count();
  }

  /** LLVM warns that it cannot apply a cubin's relocations, which types do not need. */
  private static String info(String file) throws IOException, InterruptedException {
    Tools.require("llvm-dwarfdump");
    return Run.process(new ProcessBuilder("llvm-dwarfdump", "--debug-info", file)).out();
  }

  private static Set<String> found(Pattern pattern, String text) {
    return pattern
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.toCollection(HashSet::new));
  }
}
