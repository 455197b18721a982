package dev.heddle.tck;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Holds the shape that docs/architecture.md describes. */
class ArchitectureTest {
  private static final String NODES = "dev.heddle.nodes";

  /** From the bottom. */
  private static final List<String> LAYERS =
      List.of(
          "value",
          "runtime",
          "interop",
          "library",
          "tree",
          "specialization",
          "execution",
          "boundary");

  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(
              "dev.heddle.language",
              "dev.heddle.backend",
              NODES,
              "dev.heddle.editor",
              "dev.heddle.launcher");

  @Test
  void noPackagesFormACycle() {
    slices().matching("dev.heddle.(**)").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void eachLayerOfNodesUsesOnlyThoseBelow() {
    List<String> above = new ArrayList<>(List.of(NODES));
    for (String layer : LAYERS.reversed()) {
      String packages = NODES + "." + layer + "..";
      noClasses()
          .that()
          .resideInAPackage(packages)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(above.toArray(String[]::new))
          .check(MAIN);
      above.add(packages);
    }
    noClasses()
        .that()
        .resideOutsideOfPackages(above.toArray(String[]::new))
        .should()
        .resideInAPackage(NODES + "..")
        .check(MAIN);
  }

  @Test
  void noClassNameIsUsedTwice() {
    Set<String> seen = new HashSet<>();
    assertEquals(
        List.of(),
        MAIN.stream()
            .filter(JavaClass::isTopLevelClass)
            .map(JavaClass::getSimpleName)
            .filter(name -> !name.equals("package-info") && !seen.add(name))
            .toList());
  }

  @Test
  void onlyTheLanguageClassLooksUpTheContext() {
    noClasses()
        .that()
        .doNotHaveFullyQualifiedName(NODES + ".HeddleLanguage")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*TruffleLanguage\\$(Context|Language)Reference")
        .check(MAIN);
  }
}
