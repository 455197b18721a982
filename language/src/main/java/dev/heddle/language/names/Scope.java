package dev.heddle.language.names;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The names of one function, or of a program's top level, where every name is a global. The {@link
 * Resolver} fills it.
 */
public final class Scope {
  private final @Nullable Scope outer;
  private final @Nullable String ownName;
  private final boolean isKernel;
  private final List<String> slots = new ArrayList<>();
  private final Map<String, Integer> slotsByName = new HashMap<>();
  private final Map<String, Expr.Name> declarations = new HashMap<>();
  private final Map<String, Span> constants = new HashMap<>();
  private final List<Capture> captures = new ArrayList<>();
  private final Set<Integer> definedLengths = new HashSet<>();

  // The whole program shares these.
  private final IdentityHashMap<Definition, Scope> functions;
  private final IdentityHashMap<Definition, KernelParts> kernels;

  private int selfSlot = -1;

  /** A top level. */
  Scope() {
    outer = null;
    ownName = null;
    isKernel = false;
    functions = new IdentityHashMap<>();
    kernels = new IdentityHashMap<>();
  }

  /** {@code ownName} is how a nested {@code fn} calls itself. */
  Scope(Scope outer, @Nullable String ownName, boolean isKernel) {
    this.outer = outer;
    this.ownName = outer.isTopLevel() ? null : ownName;
    this.isKernel = isKernel;
    functions = outer.functions;
    kernels = outer.kernels;
  }

  public boolean isTopLevel() {
    return outer == null;
  }

  /** Whether it is the body of a kernel. */
  public boolean isKernel() {
    return isKernel;
  }

  /** Whether it is that, or lies in one. */
  public boolean isInKernel() {
    return isKernel || (outer != null && outer.isInKernel());
  }

  /** The scope of a function, a lambda or a part of a kernel. */
  public Scope of(Definition function) {
    return Objects.requireNonNull(functions.get(function));
  }

  public KernelParts partsOf(Definition kernel) {
    return Objects.requireNonNull(kernels.get(kernel));
  }

  /** The slot of a name that this scope's code uses; -1 for a global. */
  public int slot(String name) {
    return slotsByName.getOrDefault(name, -1);
  }

  /** The first place that gives the name a value, here or further out; null if there is none. */
  public Expr.@Nullable Name declaration(String name) {
    Expr.Name own = declarations.get(name);
    return own != null || outer == null ? own : outer.declaration(name);
  }

  /** Those of all the names that are visible here, innermost first. */
  public Collection<Expr.Name> visibleDeclarations() {
    Map<String, Expr.Name> visible = new LinkedHashMap<>();
    for (Scope scope = this; scope != null; scope = scope.outer) {
      scope.declarations.forEach(visible::putIfAbsent);
    }
    return visible.values();
  }

  /** Whether this name in an annotation takes its value from the argument, or must match it. */
  public boolean definesLength(Expr.Name name) {
    return definedLengths.contains(name.span().start());
  }

  /** Where this scope declares the name {@code const}, if it does. */
  public @Nullable Span constDeclaration(String name) {
    return constants.get(name);
  }

  /** Adds {@code count} slots without a name, and gives the first. */
  public int hidden(int count) {
    slots.addAll(Collections.nCopies(count, ""));
    return slots.size() - count;
  }

  public List<String> slots() {
    return List.copyOf(slots);
  }

  public Map<String, Span> constants() {
    return Map.copyOf(constants);
  }

  public List<Capture> captures() {
    return List.copyOf(captures);
  }

  public int selfSlot() {
    return selfSlot;
  }

  void add(Definition function, Scope scope) {
    functions.put(function, scope);
  }

  void add(Definition kernel, KernelParts parts) {
    kernels.put(kernel, parts);
  }

  void declare(Expr.Name name) {
    declarations.putIfAbsent(name.name(), name);
    if (!isTopLevel()) {
      allocate(name.name());
    }
  }

  int allocate(String name) {
    if (slotsByName.putIfAbsent(name, slots.size()) == null) {
      slots.add(name);
    }
    return slot(name);
  }

  void markConst(String name, Span declaration) {
    constants.putIfAbsent(name, declaration);
  }

  void defineLength(Expr.Name name) {
    definedLengths.add(name.span().start());
  }

  /** Whether the name means a {@code const} that stands earlier in the source. */
  boolean isEarlierConst(Expr.Name name) {
    Span declaration = constants.get(name.name());
    if (declaration != null) {
      return declaration.start() < name.span().start();
    }
    return outer != null && !slotsByName.containsKey(name.name()) && outer.isEarlierConst(name);
  }

  /** The locals that the annotations of a function here define, each with its first mention. */
  Collection<Expr.Name> lengthNames(List<Definition.Parameter> parameters) {
    Map<String, Expr.Name> names = new LinkedHashMap<>();
    for (Definition.Parameter parameter : parameters) {
      for (Definition.Dimension dimension : parameter.dimensions()) {
        if (dimension.length() instanceof Expr.Name name && !isEarlierConst(name)) {
          names.putIfAbsent(name.name(), name);
        }
      }
    }
    for (Definition.Parameter parameter : parameters) {
      names.remove(parameter.name().name());
    }
    return names.values();
  }

  /** The name's slot, capturing it from an enclosing function if need be; -1 for a global. */
  int resolve(String name) {
    int own = slot(name);
    if (own >= 0 || outer == null) {
      return own;
    }
    if (name.equals(ownName)) {
      selfSlot = allocate(name);
      return selfSlot;
    }
    int outerSlot = outer.resolve(name);
    if (outerSlot < 0) {
      return -1;
    }
    Span declaration = outer.constDeclaration(name);
    if (declaration != null) {
      constants.put(name, declaration);
    }
    captures.add(new Capture(outerSlot, allocate(name), declaration != null));
    return slot(name);
  }
}
