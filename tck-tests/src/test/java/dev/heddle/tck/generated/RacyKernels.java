package dev.heddle.tck.generated;

import java.util.ArrayList;
import java.util.List;

/** Makes small launches on the edge of a race: most differ from a safe one in a single term. */
final class RacyKernels {
  private final Dice dice;
  private final boolean hasTwoIndices;
  private final boolean hasGroups;

  /** Most accesses of a kernel use this, so that a fair share of kernels have no race. */
  private final String usual;

  private RacyKernels(long seed) {
    dice = new Dice(seed);
    hasTwoIndices = dice.oneIn(4);
    hasGroups = !hasTwoIndices && dice.oneIn(4);
    usual = index();
  }

  static String program(long seed) {
    return new RacyKernels(seed).program();
  }

  private String program() {
    List<String> lines = new ArrayList<>();
    lines.add("x = zeros(4096, i64); y = zeros(4096, i64); order = arange(64) % " + extent());
    lines.add(hasGroups ? "@group(" + dice.pick("2", "3", "4") + ")" : "");
    lines.add("kernel k[" + (hasTwoIndices ? "i, j" : "i") + "](a, b, m, p, inc total) {");
    lines.add(hasTwoIndices ? "" : "j = p");
    lines.add(hasGroups ? "s = shared(16, i64); l = local_id(); g = group_id()" : "");
    for (int count = dice.between(1, hasGroups ? 5 : 3); count > 0; count--) {
      lines.add(statement(2));
    }
    lines.add("}");
    // The second launch must not get the first one's answer.
    for (int launch = 0; launch < 2; launch++) {
      lines.add(
          "k[%s](%s, %s, %s, %d, zeros(1, i64))"
              .formatted(range(), view(), view(), matrix(), dice.between(0, 4)));
    }
    return String.join("\n", lines);
  }

  private int extent() {
    return dice.between(2, 9);
  }

  private String range() {
    return hasGroups
        ? "12"
        : hasTwoIndices
            ? extent() + ", " + extent()
            : dice.pick("" + extent(), "" + extent(), "3:9", "250:262");
  }

  private String view() {
    return dice.pick("x", "y")
        + dice.pick("", "", "[1:]", "[2:]", "[::2]", "[1::2]", "[::-1]", "[7::3]", "[2048:]");
  }

  private String matrix() {
    return "reshape(%s, (512, 8))%s"
        .formatted(
            dice.pick("x", "zeros(4096, i64)", "zeros(4096, i64)"),
            dice.pick("", "", "[::-1]", "[:, ::-1]", "[1:]", ".T"));
  }

  private String index() {
    int n = dice.between(1, 5);
    String item = hasTwoIndices ? "(i * " + extent() + " + j)" : "i";
    return switch (dice.below(hasGroups ? 21 : 18)) {
      case 0, 1, 2 -> item;
      case 3 -> item + " + " + n;
      case 4 -> item + " * " + n + " + " + dice.below(5);
      case 5 -> item + " * p + " + dice.below(2);
      case 6 -> "300 - " + item;
      case 7 -> item + " // " + n;
      case 8 -> "(" + item + " + " + n + ") % " + extent();
      case 9 -> "order[" + item + " % 64]";
      case 10 -> "u8(" + item + " * " + dice.pick("1", "32", "64") + ")";
      case 11 -> "u8(" + item + ") * u8(" + dice.pick("2", "64", "128") + ")";
      case 12 -> dice.pick("min", "max") + "(" + item + ", " + extent() + ")";
      case 13 -> "(" + item + " << " + dice.pick("1", "62", "63") + ") % 4096";
      case 14 -> item + " // " + n + " * " + dice.between(1, 5) + " + " + item + " % " + n;
      case 15 -> "(i < " + n + " ? " + item + " : " + item + " - 1)";
      case 16 -> "abs(" + item + " - " + n + ")";
      case 17 -> dice.pick("0", "p", "j", item + " ^ 1");
      case 18 -> "g * " + n + " + l";
      case 19 -> "g";
      default -> "l";
    };
  }

  private String element() {
    if (hasGroups && dice.oneIn(2)) {
      return "s[" + dice.pick("l", "l", "l + 1", "2 * l", "0", "3 - l", "l + g", "i") + "]";
    }
    if (dice.oneIn(4)) {
      return "m["
          + dice.pick("i, j", "i, j", "j, i % 8", "i, 0", "i // 2, i % 2", "i + 1, j")
          + "]";
    }
    return dice.pick("a", "a", "b") + "[" + (dice.oneIn(4) ? index() : usual) + "]";
  }

  private String statement(int depth) {
    int n = dice.between(1, 4);
    return switch (dice.below(depth == 0 ? 10 : hasGroups ? 20 : 15)) {
      case 0, 1, 2 -> element() + " = 1";
      case 3 -> element() + " += " + element();
      case 4 -> "v = " + element();
      case 5 -> dice.pick("atomic_add(%s, 1)", "atomic_load(%s)").formatted(element());
      case 6 -> "total[0] += " + element();
      case 7 ->
          "a[i * %d:i * %d + %d] %s 1".formatted(n, n, dice.between(1, 4), dice.pick("=", "+="));
      case 8 -> dice.pick("m[i] = 1", "m[i, :p] = 1", "m[:2, i % 8] = 1", "total[0] += sum(m[i])");
      case 9 ->
          dice.pick(
              "w = b[:p + 2] * 2",
              "w = (b[:9] + 1)[i % 9]",
              "w = b[order[:p]]",
              "w = sum(b[i:i + p])");
      case 10 ->
          block("if " + dice.pick("i == 3", "i < 4", "i % 2 == 0", "j == 0", "p > 2"), depth);
      case 11 -> "if i > " + n + " { return }";
      case 12 -> "for t in range(%s) { a[i * %d + t] = 1 }".formatted(dice.pick("p", "2", "3"), n);
      case 13 -> "for t in range(i, 20, %d) { a[t] += 1 }".formatted(extent());
      case 14 -> "t = i; while t < i + p { a[t * %d] = 1; t += 1 }".formatted(n);
      case 15 -> block("if l == 0", 1);
      case 16 ->
          "for t in range(p) {\n%s\nbarrier()\n%s\n%s\n}"
              .formatted(statement(0), statement(0), dice.pick("", "barrier()"));
      case 17 -> "if p > 1 { barrier() }";
      default -> depth == 2 ? dice.pick("barrier()", "v = group_sum(1)") : "v = 0";
    };
  }

  private String block(String header, int depth) {
    return header + " {\n" + statement(depth - 1) + "\n}";
  }
}
