package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One kernel and its one launch. Only the globals and parameters that it mentions are written. */
record Program(
    List<Global> globals, List<Parameter> parameters, String header, Code body, String range)
    implements Shrinker.Subject<Program> {

  /** A definition may use earlier ones only. The epilogue runs after the launch. */
  record Global(String name, Code definition, String epilogue) {}

  record Parameter(String name, String declaration, String argument) {}

  /** The body, and then each global's definition. */
  @Override
  public List<Code> parts() {
    return Stream.concat(Stream.of(body), globals.stream().map(Global::definition)).toList();
  }

  @Override
  public Program withPart(int index, Code part) {
    if (index == 0) {
      return new Program(globals, parameters, header, part, range);
    }
    List<Global> changed = new ArrayList<>(globals);
    Global old = globals.get(index - 1);
    changed.set(index - 1, new Global(old.name(), part, old.epilogue()));
    return new Program(changed, parameters, header, body, range);
  }

  /** Defines every global that it uses, so those left by earlier programs do no harm. */
  @Override
  public String source() {
    String statements = body.text();
    Set<String> mentioned = Code.names(statements);
    List<Parameter> used =
        parameters.stream().filter(each -> mentioned.contains(each.name())).toList();
    String declarations = String.join(", ", used.stream().map(Parameter::declaration).toList());
    String arguments = String.join(", ", used.stream().map(Parameter::argument).toList());
    mentioned.addAll(Code.names(arguments));

    List<String> lines = new ArrayList<>();
    lines.add(header + "(" + declarations + ") {\n" + statements + "\n}");
    lines.add("generated[" + range + "](" + arguments + ")");
    for (Global global : globals.reversed()) {
      if (mentioned.contains(global.name())) {
        String definition = global.definition().text();
        mentioned.addAll(Code.names(definition));
        lines.addFirst(definition);
        lines.addLast(global.epilogue());
      }
    }
    return Code.indented(String.join("\n", lines));
  }
}
