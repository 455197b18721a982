package dev.heddle.backend.dwarf;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The numbered metadata nodes of one module. */
public final class Metadata {
  private final List<String> nodes = new ArrayList<>();
  private final Map<String, String> shared = new HashMap<>();

  private final int first;

  /** {@code first} is the number of its first node. */
  Metadata(int first) {
    this.first = first;
  }

  /** A reference to a node with this text, which equal nodes share. */
  String node(String text) {
    return shared.computeIfAbsent(text, this::add);
  }

  String distinct(String text) {
    return add("distinct " + text);
  }

  /** A reference for a node that mentions itself, or that others must mention first. */
  String reserve() {
    return add("");
  }

  void define(String reference, String text) {
    nodes.set(Integer.parseInt(reference.substring(1)) - first, text);
  }

  private String add(String text) {
    nodes.add(text);
    return "!" + (first + nodes.size() - 1);
  }

  static String list(List<String> references) {
    return "!{" + String.join(", ", references) + "}";
  }

  /** Any text as an LLVM string. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (byte unit : text.getBytes(StandardCharsets.UTF_8)) {
      if (unit >= ' ' && unit != '"' && unit != '\\' && unit != 0x7f) {
        quoted.append((char) unit);
      } else {
        quoted.append('\\').append(HexFormat.of().toHexDigits(unit));
      }
    }
    return quoted.append('"').toString();
  }

  String text() {
    return IntStream.range(0, nodes.size())
        .mapToObj(i -> "!" + (first + i) + " = " + nodes.get(i) + "\n")
        .collect(Collectors.joining());
  }
}
