package dev.heddle.editor.analysis;

/** What a name refers to. */
public sealed interface Meaning permits Symbol, Predeclared {
  String name();
}
