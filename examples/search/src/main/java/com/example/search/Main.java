package com.example.search;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.graalvm.polyglot.PolyglotException;

/** Prints the lines of a file that are most like each query. */
public final class Main {
  private static final int SHOWN = 2;

  private Main() {}

  public static void main(String[] args) {
    if (args.length < 2) {
      System.err.println("usage: search FILE QUERY...");
      System.exit(2);
    }
    try (Index index = new Index(Files.readAllLines(Path.of(args[0])))) {
      for (String query : List.of(args).subList(1, args.length)) {
        System.out.println(query);
        for (Index.Match match : index.search(query, SHOWN)) {
          System.out.printf(Locale.ROOT, "  %.3f  %s%n", match.score(), match.line());
        }
      }
    } catch (IOException e) {
      System.err.println("search: cannot read " + args[0] + ": " + e);
      System.exit(1);
    } catch (PolyglotException e) {
      System.err.println("search: " + e.getMessage());
      System.exit(1);
    }
  }
}
