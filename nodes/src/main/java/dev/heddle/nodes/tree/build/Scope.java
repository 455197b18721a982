package dev.heddle.nodes.tree.build;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.Stmt;
import dev.heddle.nodes.value.FunctionCode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names of one function, or of a program's top level, where every name is a global. */
final class Scope {
  private final @Nullable Scope outer;
  private final @Nullable String ownName;
  private final List<String> slots = new ArrayList<>();
  private final Map<String, Integer> slotsByName = new HashMap<>();
  private final Map<String, Span> constants = new HashMap<>();
  private final List<FunctionCode.Capture> captures = new ArrayList<>();
  private int selfSlot = -1;

  /** {@code ownName} is how a nested {@code fn} calls itself. */
  Scope(@Nullable Scope outer, @Nullable String ownName) {
    this.outer = outer;
    this.ownName = outer == null || outer.isTopLevel() ? null : ownName;
  }

  boolean isTopLevel() {
    return outer == null;
  }

  int declare(String name) {
    return slotsByName.computeIfAbsent(name, this::addSlot);
  }

  /** The first of {@code count} slots without a name. */
  int hidden(int count) {
    slots.addAll(Collections.nCopies(count, ""));
    return slots.size() - count;
  }

  private int addSlot(String name) {
    slots.add(name);
    return slots.size() - 1;
  }

  /** Declares every name that the statements assign, so that it is local in the whole function. */
  void declareAssigned(List<Stmt> body) {
    for (Stmt statement : body) {
      switch (statement) {
        case Stmt.Assign s -> declareTarget(s.target());
        case Stmt.Update s -> declareTarget(s.target());
        case Stmt.Define s -> declareTarget(s.name());
        case Stmt.Const s -> {
          declareTarget(s.name());
          markConst(s.name());
        }
        case Stmt.If s -> {
          declareAssigned(s.then());
          declareAssigned(s.otherwise());
        }
        case Stmt.Try s -> {
          declareAssigned(s.body());
          declareTarget(s.error());
          declareAssigned(s.handler());
        }
        case Stmt.While s -> declareAssigned(s.body());
        case Stmt.For s -> {
          declareTarget(s.variable());
          declareAssigned(s.body());
        }
        default -> {}
      }
    }
  }

  private void declareTarget(Expr target) {
    if (target instanceof Expr.Name name && !isTopLevel()) {
      declare(name.name());
    } else if (target instanceof Expr.TupleOf tuple) {
      tuple.elements().forEach(this::declareTarget);
    }
  }

  void markConst(Expr.Name name) {
    constants.putIfAbsent(name.name(), name.span());
  }

  /** Where this scope declares the name {@code const}, if it does. */
  @Nullable Span constDeclaration(String name) {
    return constants.get(name);
  }

  /** Whether the name means a {@code const} that stands earlier in the source. */
  boolean isEarlierConst(Expr.Name name) {
    Span declaration = constants.get(name.name());
    if (declaration != null) {
      return declaration.start() < name.span().start();
    }
    return outer != null && !slotsByName.containsKey(name.name()) && outer.isEarlierConst(name);
  }

  /** The name's slot, capturing it from an enclosing function if need be; -1 for a global. */
  int resolve(String name) {
    if (slotsByName.containsKey(name) || outer == null) {
      return slotsByName.getOrDefault(name, -1);
    }
    if (name.equals(ownName)) {
      selfSlot = declare(name);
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
    captures.add(new FunctionCode.Capture(outerSlot, declare(name), declaration != null));
    return declare(name);
  }

  List<String> slots() {
    return List.copyOf(slots);
  }

  Map<String, Span> constants() {
    return Map.copyOf(constants);
  }

  List<FunctionCode.Capture> captures() {
    return List.copyOf(captures);
  }

  int selfSlot() {
    return selfSlot;
  }
}
