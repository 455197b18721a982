package dev.heddle.editor.analysis;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Parser;
import dev.heddle.language.syntax.Token;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Finds the places to change for a new name, and refuses if a program would then do otherwise. */
public final class Renaming {
  private final Symbol symbol;
  private final String newName;

  private Renaming(Symbol symbol, String newName) {
    this.symbol = symbol;
    this.newName = newName;
  }

  /**
   * Throws a {@link HeddleError} that gives the reason for a refusal.
   *
   * @param files those that may import the symbol's file
   */
  public static List<Span> places(
      Project project, Collection<Path> files, Symbol symbol, String newName) throws IOException {
    Renaming renaming = new Renaming(symbol, newName);
    List<Token> tokens = Parser.recover(new SourceText("", "", newName, false)).tokens();
    if (tokens.size() != 1
        || tokens.getFirst().kind() != Token.Kind.NAME
        || !tokens.getFirst().span().text().equals(newName)) {
      throw renaming.refusal("that is not a name");
    }
    if (symbol.isGlobal() && symbol.file().isSetByHost(symbol.name())) {
      throw renaming.refusal("the host sets it by that name");
    }
    Set<String> words = new HashSet<>(List.of(symbol.name(), tokens.getFirst().text()));
    List<Analysis> users = project.users(symbol, files, words);
    users.forEach(renaming::requireCertain);
    Project changed = project.copy();
    List<Span> all = new ArrayList<>();
    for (Analysis file : users) {
      List<Span> places =
          file.occurrences().stream()
              .filter(occurrence -> occurrence.meaning().equals(symbol))
              .map(Occurrence::span)
              .toList();
      changed.edit(pathOf(file), renaming.apply(file.parsed().source().text(), places));
      all.addAll(places);
    }
    for (Analysis file : users) {
      renaming.requireSame(file, changed.analyze(pathOf(file)));
    }
    return all;
  }

  private static Path pathOf(Analysis file) {
    return Path.of(file.parsed().source().path());
  }

  private String apply(String text, List<Span> places) {
    StringBuilder out = new StringBuilder();
    int copied = 0;
    for (Span place : places) {
      out.append(text, copied, place.start()).append(newName);
      copied = place.end();
    }
    return out.append(text, copied, text.length()).toString();
  }

  /** Every use must be known to be one or not. */
  private void requireCertain(Analysis file) {
    if (!file.parsed().errors().isEmpty()) {
      Span at = Objects.requireNonNull(file.parsed().errors().getFirst().span());
      throw refusal("there is a syntax error at " + at.place());
    }
    boolean passesModule = false;
    for (Occurrence each : file.occurrences()) {
      boolean isOurs = each.meaning().equals(symbol) || symbol.equals(each.hidden());
      if (isOurs && isAmbiguous(each, file)) {
        throw refusal("only a run can tell which one is meant at " + each.span().place());
      }
      passesModule |=
          !each.assigns() && file.fileOf(each.meaning()) != null && !precedes(each, ".", file);
    }
    List<Token> loose =
        symbol.parameter() != null
            ? file.looseLabels()
            : (symbol.isGlobal() && passesModule) ? file.looseMembers() : List.of();
    for (Token token : loose) {
      if (token.text().equals(symbol.name())) {
        throw refusal("only a run can tell whether it is meant at " + token.span().place());
      }
    }
  }

  /** A variable that replaces an imported one, or a builtin that a function may still call. */
  private static boolean isAmbiguous(Occurrence occurrence, Analysis file) {
    if (occurrence.hidden() == null || !(occurrence.meaning() instanceof Symbol own)) {
      return false;
    }
    return occurrence.hidden() instanceof Symbol
        ? own.kind() == Symbol.Kind.VARIABLE || !own.equals(file.globals().get(own.name()))
        : own.definition() == null && precedes(occurrence, "(", file);
  }

  private static boolean precedes(Occurrence occurrence, String symbol, Analysis file) {
    List<Token> tokens = file.parsed().tokens();
    int next = file.parsed().tokenEndingAt(occurrence.span().end() + 1);
    return next < tokens.size() && tokens.get(next).is(symbol);
  }

  /** Two names must mean the same afterwards just if they did before. */
  private void requireSame(Analysis before, Analysis after) {
    Map<Meaning, Meaning> forward = new HashMap<>();
    Map<Meaning, Meaning> backward = new HashMap<>();
    Iterator<Occurrence> later = after.occurrences().iterator();
    for (Occurrence old : before.occurrences()) {
      Meaning now = later.hasNext() ? later.next().meaning() : null;
      if (now == null
          || !now.equals(forward.computeIfAbsent(old.meaning(), _ -> now))
          || !old.meaning().equals(backward.computeIfAbsent(now, _ -> old.meaning()))
          || (!old.meaning().equals(symbol) && !isSame(old.meaning(), now))) {
        throw refusal("it would change what a name means at " + old.span().place());
      }
    }
    if (later.hasNext() || after.errors().size() > before.errors().size()) {
      throw refusal("that name is in use in " + pathOf(before).getFileName());
    }
  }

  private static boolean isSame(Meaning old, Meaning now) {
    return (old instanceof Symbol a && now instanceof Symbol b)
        ? a.span().source().path().equals(b.span().source().path())
            && a.span().line() == b.span().line()
        : old.equals(now);
  }

  private HeddleError refusal(String reason) {
    return HeddleError.rule(
        "cannot rename `" + symbol.name() + "` to `" + newName + "`: " + reason);
  }
}
