package dev.heddle.language.ir;

import dev.heddle.language.array.Access;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints a kernel, a statement to a line, with its position wherever that changes. */
public final class IrPrinter {
  private static final int POSITION_COLUMN = 72;

  private final StringBuilder out = new StringBuilder();
  private final Map<Label, String> labels = new HashMap<>();
  private @Nullable Site lastSite;

  private IrPrinter() {}

  public static String print(Kernel kernel) {
    IrPrinter printer = new IrPrinter();
    StringBuilder out = printer.out;
    out.append("kernel ").append(kernel.name()).append(" rank ").append(kernel.rank());
    out.append(kernel.group().isEmpty() ? "" : " group " + kernel.group());
    out.append(" words ").append(kernel.words()).append(kernel.fastMath() ? " fastmath" : "");
    out.append(kernel.ofElements() ? " elements" : "");
    out.append(kernel.lanes() > 0 ? " lanes " + kernel.lanes() : "");
    out.append(" debug ").append(word(kernel.debugging())).append('\n');
    for (Buffer array : kernel.arrays()) {
      out.append("  array ")
          .append(array.access())
          .append(' ')
          .append(array)
          .append(": ")
          .append(array.type())
          .append('\n');
    }
    for (Buffer.Space space : List.of(Buffer.Space.SHARED, Buffer.Space.PRIVATE)) {
      for (Buffer buffer : kernel.buffers(space)) {
        out.append("  ").append(word(space)).append(' ').append(buffer).append(": ");
        out.append(buffer.type()).append('[').append(buffer.size()).append("]\n");
      }
    }
    printer.functions(kernel.functions());
    printer.body(kernel.body(), "  ");
    return out.toString();
  }

  public static String print(NativeUnit unit) {
    IrPrinter printer = new IrPrinter();
    printer.out.append("unit ").append(unit.name()).append('\n');
    printer.functions(unit.functions());
    for (int number = 0; number < unit.routines().size(); number++) {
      Routine routine = unit.routines().get(number);
      printer
          .out
          .append(routine.isBounded() ? "  bounded routine " : "  routine ")
          .append(number)
          .append(' ')
          .append(routine.name())
          .append(declarations(routine.parameters()))
          .append(" gives ")
          .append(routine.results())
          .append('\n');
      printer.body(routine.body(), "    ");
    }
    return printer.out.toString();
  }

  private void functions(List<MathFunction> functions) {
    for (MathFunction function : functions) {
      out.append("  function ")
          .append(word(function.operation().op()))
          .append(declarations(function.parameters()));
      out.append(" gives ").append(function.result()).append('\n');
      body(function.body(), "    ");
    }
  }

  private static String declarations(List<Variable> variables) {
    return variables.stream()
        .map(IrPrinter::declaration)
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private void body(List<Statement> body, String indent) {
    for (Statement statement : body) {
      line(indent + head(statement), statement.site());
      switch (statement) {
        case Statement.If s -> {
          body(s.then(), indent + "  ");
          if (!s.otherwise().isEmpty()) {
            out.append(indent).append("else\n");
            body(s.otherwise(), indent + "  ");
          }
        }
        case Statement.For s -> {
          body(s.body(), indent + "  ");
          out.append(indent).append("then\n");
          body(s.finish(), indent + "  ");
        }
        default -> statement.bodies().forEach(inner -> body(inner, indent + "  "));
      }
    }
  }

  private String head(Statement statement) {
    return switch (statement) {
      case Statement.Assign s -> declaration(s.target()) + " = " + expression(s.value());
      case Statement.Store s -> {
        Access access = s.buffer().access();
        yield element(s.buffer(), s.offset(), s.subscripts())
            + " "
            + (access.accumulates() ? access : "")
            + "= "
            + s.value();
      }
      case Statement.Check s -> "check " + s.condition() + failure(s);
      case Statement.CheckIndex s -> "check 0 <= " + s.index() + " < " + s.length() + failure(s);
      case Statement.Print s -> "print " + s.format() + " " + s.values();
      case Statement.Barrier s ->
          s.scope() == ExecutionScope.GROUP ? "barrier" : "subgroup_barrier";
      case Statement.Mark _ -> "mark";
      case Statement.Show s ->
          "show " + s.place() + " = " + content(s.content()) + " " + s.values();
      case Statement.Count s -> "count " + s.counter() + " if " + s.when();
      case Statement.If s -> "if " + s.condition();
      case Statement.For s -> "for " + s.counter() + " from " + s.start() + " to " + s.end();
      case Statement.Loop s ->
          (s.counted() ? "counted loop" : "loop")
              + (s.mostIterations() == Long.MAX_VALUE ? "" : " of at most " + s.mostIterations());
      case Statement.Reduce s ->
          IntStream.range(0, s.shape().size())
              .mapToObj(axis -> s.indices().get(axis) + " < " + s.shape().get(axis))
              .collect(
                  Collectors.joining(
                      ", ",
                      declaration(s.target())
                          + " = "
                          + s.reduction()
                          + switch (s.extent()) {
                            case LINE -> " of ";
                            case UNTILED_LINE -> " of untiled ";
                            case RUN -> " of run ";
                            case VECTOR_LINE -> " of vector ";
                          }
                          + s.element()
                          + " for ",
                      ""));
      case Statement.Each s ->
          IntStream.range(0, s.shape().size())
              .mapToObj(axis -> s.indices().get(axis) + " < " + s.shape().get(axis))
              .collect(Collectors.joining(", ", s.isVector() ? "vector " : "each ", ""));
      case Statement.Call s ->
          (s.results().isEmpty()
                  ? ""
                  : s.results().stream()
                      .map(IrPrinter::declaration)
                      .collect(Collectors.joining(", ", "", " = ")))
              + "call "
              + s.callee()
              + " "
              + s.arguments();
      case Statement.Block s -> "block " + label(s.label());
      case Statement.Exit s -> "exit " + label(s.label());
    };
  }

  private static String declaration(Variable variable) {
    String role =
        switch (variable.role()) {
          case TEMPORARY -> "";
          case SLOT -> "var ";
          case DISCRIMINANT -> "tag ";
        };
    return role + variable + ": " + variable.type();
  }

  private static String element(Buffer buffer, Operand offset, List<Subscript> subscripts) {
    return subscripts.stream()
        .map(each -> " + " + each.index() + " * " + each.stride())
        .collect(Collectors.joining("", buffer + "[" + offset, "]"));
  }

  private static String failure(Statement.Fallible check) {
    return " else fault "
        + check.fault()
        + " "
        + check.values()
        + (check.row() == 0 ? "" : " in row " + check.row());
  }

  private static String expression(Expression expression) {
    String operands =
        expression.operands().stream().map(Operand::toString).collect(Collectors.joining(", "));
    return switch (expression) {
      case Expression.Copy _ -> operands;
      case Expression.Apply e -> word(e.operation().op()) + " " + operands;
      case Expression.Input e -> word(e.source()) + " " + e.index();
      case Expression.Load e -> element(e.buffer(), e.offset(), e.subscripts());
      case Expression.Recall e -> "recall " + e.place();
      case Expression.Atomic e -> e.op().spelling() + " " + e.buffer() + ", " + operands;
      case Expression.Combine e ->
          e.scope() + (e.isScan() ? "_scan " : "_reduce ") + word(e.op()) + " " + operands;
      case Expression.Ballot _ -> "subgroup_ballot " + operands;
      case Expression.Shuffle _ -> "subgroup_shuffle " + operands;
    };
  }

  private static String content(PlaceContent content) {
    return switch (content) {
      case PlaceContent.Nothing _ -> "nothing";
      case PlaceContent.Scalar c -> c.type().toString();
      case PlaceContent.Text c -> c.kind() + " " + printable(c.text());
      case PlaceContent.Parts c -> word(c.kind()) + " " + c.name() + c.fields();
      case PlaceContent.Array c -> "view of " + c.buffers();
    };
  }

  private String label(Label label) {
    return labels.computeIfAbsent(label, _ -> word(label.kind()) + "." + labels.size());
  }

  private static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  private void line(String text, Site site) {
    out.append(text);
    if (!site.equals(lastSite)) {
      out.append(" ".repeat(Math.max(1, POSITION_COLUMN - text.length())))
          .append("# ")
          .append(position(site))
          .append(site.fromPrelude() ? " (prelude)" : "");
      for (Site.Inlined frame = site.within(); frame != null; frame = frame.call().within()) {
        out.append(" in ").append(frame.function()).append(" from ").append(position(frame.call()));
      }
    }
    out.append('\n');
    lastSite = site;
  }

  private static String position(Site site) {
    return printable(site.span().toString());
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{Cntrl}", "?");
  }
}
