package dev.heddle.editor.analysis;

import dev.heddle.nodes.library.builtin.Builtins;
import dev.heddle.nodes.library.builtin.Manual;
import dev.heddle.nodes.library.builtin.Signatures;
import dev.heddle.nodes.tree.call.MethodCallNode;
import dev.heddle.nodes.value.Builtin;
import dev.heddle.nodes.value.BuiltinDefinition;
import dev.heddle.nodes.value.Declaration;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.Topic;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A builtin, by a name such as {@code zeros} or {@code linalg.solve}. */
public record Predeclared(String name) implements Meaning {
  private static final Map<String, Object> VALUES = Builtins.all(new String[0]);
  private static final Map<String, List<Declaration>> DECLARATIONS =
      Manual.declarations().stream().collect(Collectors.groupingBy(Declaration::name));

  private static final Map<Declaration, Parameters> PARAMETERS = new ConcurrentHashMap<>();

  /** Null if there is none. */
  static @Nullable Predeclared named(String name) {
    return DECLARATIONS.containsKey(name) ? new Predeclared(name) : null;
  }

  /** The one that {@code a.name(...)} calls for an array or a list; null if there is none. */
  public static @Nullable Predeclared method(String name) {
    return MethodCallNode.meaning(VALUES.get(name)) == null ? null : new Predeclared(name);
  }

  public static boolean namesType(String name) {
    return DECLARATIONS.containsKey(name) && new Predeclared(name).isType();
  }

  public static Set<String> globalNames() {
    return Collections.unmodifiableSet(VALUES.keySet());
  }

  /** {@code min} and {@code max} have two. */
  public List<Declaration> declarations() {
    return Objects.requireNonNull(DECLARATIONS.get(name));
  }

  /** The one for a call with so many arguments, of which the last have these names. */
  public Declaration declaration(int count, List<String> names) {
    return declarations().size() == 1
        ? declarations().getFirst()
        : Signatures.declaration(
            Signatures.meaning(Objects.requireNonNull(VALUES.get(name)), count, names));
  }

  /** Likewise. */
  Parameters parameters(int count, List<String> names) {
    return PARAMETERS.computeIfAbsent(declaration(count, names), Declaration::parameters);
  }

  public boolean isFunction() {
    return declarations().getFirst().signature() != null;
  }

  public boolean isType() {
    return topic() == Topic.TYPES;
  }

  public boolean isModule() {
    return name.equals(topic().module());
  }

  /** Empty unless it is a module. */
  Map<String, Meaning> members() {
    Map<String, Meaning> members = new TreeMap<>();
    for (String full : DECLARATIONS.keySet()) {
      if (full.startsWith(name) && full.startsWith(".", name.length())) {
        members.put(full.substring(name.length() + 1), new Predeclared(full));
      }
    }
    return members;
  }

  boolean isHostOnly() {
    return VALUES.get(name) instanceof Builtin builtin
        && builtin.definition() == BuiltinDefinition.Native.HOST_ONLY;
  }

  boolean isKernelOnly() {
    return topic() == Topic.ATOMICS
        || (topic() == Topic.GROUPS
            && VALUES.get(name) instanceof Builtin builtin
            && builtin.definition() == BuiltinDefinition.Native.PRIMITIVE);
  }

  private Topic topic() {
    return declarations().getFirst().topic();
  }
}
