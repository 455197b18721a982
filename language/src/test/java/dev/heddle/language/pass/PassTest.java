package dev.heddle.language.pass;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.TransferCounts;
import dev.heddle.language.ir.IrParser;
import dev.heddle.language.ir.IrVerifier;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.range.Proof;
import dev.heddle.language.range.Prover;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs each pass of the {@link Pipeline} on the cases in {@code passes/NAME.ir}. A case is a title
 * after {@code ===}, a kernel, a line {@code -->}, and the kernel that the pass makes of it.
 *
 * <p>Comments give a pass its parameters: {@code # width 8} and {@code # rows 2} a schedule, and
 * {@code # extents 4 4} and {@code # words 9 9} the launch to prove things of. With {@code
 * -Dheddle.rewriteIr=true} the test fills in the results, for you to read and commit.
 */
class PassTest {
  private static final Path FOLDER = Path.of("src/test/resources/passes");
  private static final String ARROW = "-->\n";

  private record Case(String input, String expected) {
    static Case of(String text) {
      String[] halves = text.split(ARROW, 2);
      return new Case(halves[0], halves[1].strip() + "\n");
    }

    String title() {
      return input.lines().findFirst().orElseThrow();
    }

    long[] parameter(String name, long... otherwise) {
      Matcher line = Pattern.compile("(?m)^# " + name + " ([-\\d ]+)$").matcher(input);
      return line.find()
          ? Stream.of(line.group(1).split(" ")).mapToLong(Long::parseLong).toArray()
          : otherwise;
    }

    String unitResult(UnitPipeline.Step step) {
      return IrParser.plain(
          step.rewrite().apply(IrParser.parseUnit(input.substring(title().length()))));
    }

    String result(String name) {
      Kernel kernel = IrParser.parse(input.substring(title().length()));
      IrVerifier.verify(kernel);
      long[] extents = parameter("extents");
      Launch launch =
          new Launch(
              new long[extents.length],
              extents,
              parameter("words"),
              List.of(),
              new TransferCounts());
      Proof proof =
          extents.length == 0
              ? new Proof(new BitSet())
              : Prover.ofChecks(LowerLoops.run(kernel)).proofFor(launch);
      Kernel result =
          passes(proof, (int) parameter("width", 8)[0], (int) parameter("rows", 2)[0])
              .filter(pass -> pass.name().equals(name))
              .findFirst()
              .orElseThrow()
              .rewrite()
              .apply(kernel);
      IrVerifier.verify(result);
      return IrParser.plain(result);
    }
  }

  private static Stream<Pass> passes(Proof proof, int width, int rows) {
    return Stream.of(
            Pipeline.SHARED,
            Pipeline.CPU_LINES,
            Pipeline.cpuVariant(proof),
            Pipeline.SPLIT_SUBGROUPS,
            Pipeline.cpuSchedule(width, rows),
            Pipeline.GPU,
            Pipeline.gpuVariant(proof, false))
        .flatMap(pipeline -> pipeline.passes().stream());
  }

  @TestFactory
  List<DynamicNode> eachPass() throws IOException {
    List<DynamicNode> tests = new ArrayList<>();
    for (String name : passes(new Proof(new BitSet()), 1, 1).map(Pass::name).distinct().toList()) {
      Path file = FOLDER.resolve(name + ".ir");
      if (Boolean.getBoolean("heddle.rewriteIr")) {
        Files.writeString(
            file,
            cases(file)
                .map(c -> "=== " + c.input + ARROW + c.result(name))
                .collect(Collectors.joining("\n")));
      }
      tests.add(DynamicContainer.dynamicContainer(name, cases(file).map(c -> test(name, c))));
    }
    return tests;
  }

  /**
   * The cases for the {@link UnitPipeline} are in {@code passes/units}, and have units for kernels.
   */
  @TestFactory
  List<DynamicNode> eachUnitPass() throws IOException {
    List<DynamicNode> tests = new ArrayList<>();
    for (UnitPipeline.Step step : UnitPipeline.STEPS.stream().distinct().toList()) {
      Path file = FOLDER.resolve("units").resolve(step.name() + ".ir");
      if (Boolean.getBoolean("heddle.rewriteIr")) {
        Files.writeString(
            file,
            cases(file)
                .map(c -> "=== " + c.input + ARROW + c.unitResult(step))
                .collect(Collectors.joining("\n")));
      }
      tests.add(
          DynamicContainer.dynamicContainer(
              step.name(),
              cases(file)
                  .map(c ->
                      DynamicTest.dynamicTest(
                          c.title(), () -> assertEquals(c.expected, c.unitResult(step))))));
    }
    return tests;
  }

  private static Stream<Case> cases(Path file) throws IOException {
    return Stream.of(Files.readString(file).split("(?m)^=== ")).skip(1).map(Case::of);
  }

  private static DynamicTest test(String pass, Case c) {
    return DynamicTest.dynamicTest(
        c.title(),
        () -> {
          assertEquals(c.expected, c.result(pass), pass + ": " + c.title());
          assertEquals(c.expected, IrParser.plain(IrParser.parse(c.expected)), "read back");
        });
  }
}
