package dev.heddle.nodes.value;

/** What a builtin's signature asks of an argument, as in {@code a: array}. */
public enum ParameterKind {
  ANY("any value"),
  /** An integer or a tuple of them. Whatever makes the array checks it. */
  SHAPE("a shape"),
  ARRAY("an array"),
  TYPE("a type"),
  FUNCTION("a function"),
  SCALAR("a number or bool");

  private final String description;

  ParameterKind(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }
}
