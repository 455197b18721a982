package dev.heddle.language.diagnostic;

/** The characters from {@code start} up to {@code end} of a source. */
public record Span(SourceText source, int start, int end) {
  public Span to(Span last) {
    return new Span(source, start, last.end);
  }

  public int line() {
    return source.lineAt(start);
  }

  /** Counted from 1, in code points. */
  public int column() {
    return source.text().codePointCount(Math.min(start, source.lineStart(line())), start) + 1;
  }

  public String text() {
    return source.text().substring(start, end);
  }

  @Override
  public String toString() {
    // The host's calls come from a source that has only a name.
    return source.isInternal() && source.text().isEmpty()
        ? source.name()
        : source.name() + ":" + line() + ":" + column();
  }

  /** Its file's name, without the folder, and its line. */
  public String place() {
    return source.name().substring(source.name().lastIndexOf('/') + 1) + ":" + line();
  }
}
