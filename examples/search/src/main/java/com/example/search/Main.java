package com.example.search;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.graalvm.polyglot.PolyglotException;

/** Finds the lines of a file that are most like a query, over HTTP or once. */
public final class Main {
  private static final int SHOWN = 2;

  private Main() {}

  public static void main(String[] args) {
    if (args.length < 2 || (args[1].startsWith("--") && !args[1].matches("--port=[0-9]{1,4}"))) {
      System.err.println(
          "usage: search FILE --port=N, with N up to 9999\n       search FILE QUERY...");
      System.exit(2);
    }
    try {
      Index index = new Index(Files.readAllLines(Path.of(args[0])));
      if (args[1].startsWith("--")) {
        int port = Service.start(index, Integer.parseInt(args[1].substring("--port=".length())));
        System.out.println("http://localhost:" + port + "/search?q=");
      } else {
        try (index) {
          List.of(args)
              .subList(1, args.length)
              .forEach(query -> System.out.print(report(index, query)));
        }
      }
    } catch (IOException e) {
      System.err.println("search: " + e);
      System.exit(1);
    } catch (PolyglotException e) {
      System.err.println("search: " + e.getMessage());
      System.exit(1);
    }
  }

  static String report(Index index, String query) {
    return index.search(query, SHOWN).stream()
        .map(match -> String.format(Locale.ROOT, "  %.3f  %s\n", match.score(), match.line()))
        .collect(Collectors.joining("", query + "\n", ""));
  }
}
