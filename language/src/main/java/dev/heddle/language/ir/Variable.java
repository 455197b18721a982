package dev.heddle.language.ir;

import dev.heddle.language.scalar.ScalarType;

/** A scalar of one work-item, which may be assigned many times. Compared by identity. */
public final class Variable implements Operand {
  /** Why a variable exists. */
  public enum Role {
    /** An intermediate result, assigned in one place. */
    TEMPORARY,
    /** Part of a local of the program, or of a result on which branches meet. */
    SLOT,
    /** Says which payload of a polymorphic slot, or which buffer of a view, is the live one. */
    DISCRIMINANT
  }

  private final int id;
  private final String name;
  private final ScalarType type;
  private final Role role;

  /** {@code id} is unique in the kernel; {@code name} is the program's, or empty. */
  public Variable(int id, String name, ScalarType type, Role role) {
    this.id = id;
    this.name = name;
    this.type = type;
    this.role = role;
  }

  public Variable withId(int newId) {
    return new Variable(newId, name, type, role);
  }

  public int id() {
    return id;
  }

  public String name() {
    return name;
  }

  @Override
  public ScalarType type() {
    return type;
  }

  public Role role() {
    return role;
  }

  @Override
  public String toString() {
    return name + "%" + id;
  }
}
