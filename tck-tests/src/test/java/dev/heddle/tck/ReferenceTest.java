package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.nodes.library.builtin.Example;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The examples in the reference. */
class ReferenceTest extends InFolder {
  @Test
  void eachExampleGivesWhatItSays() {
    Map<String, Example> examples = Example.all();
    assertTrue(examples.size() > 200);
    examples.forEach((name, example) -> {
      int last = example.code().lastIndexOf("; ") + 1;
      heddle.eval(example.code().substring(0, last));
      assertEquals(example.value(), heddle.show("(" + example.code().substring(last) + ")"), name);
    });
  }
}
