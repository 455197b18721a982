package dev.heddle.language.ir;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.Statement.Reduce.Extent;
import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.NumberText;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads what {@link IrPrinter} prints, but for a debugger's {@code show} and {@code recall}. A
 * statement's site is its line of the text, and whatever follows a {@code #} is ignored.
 */
public final class IrParser {
  private static final String HEADER =
      "kernel (\\S+) rank (\\d+)(?: group \\[(.*)])? words (\\d+)( fastmath)?( elements)?(?: lanes (\\d+))? debug (\\w+)";
  private static final String ELEMENT = "(\\S+@-?\\d+)\\[(\\S+)((?: \\+ \\S+ \\* \\S+)*)]";
  private static final String FAILURE = " else fault (\\d+) \\[(.*)](?: in row (\\d+))?";

  private final SourceText source;
  private final Deque<Line> lines = new ArrayDeque<>();
  private final Map<String, Buffer> buffers = new HashMap<>();
  private final Map<String, Variable> variables = new HashMap<>();
  private final Map<String, Label> labels = new HashMap<>();

  private record Line(int indent, String text, Site site) {}

  /** A piece of text, and the groups of the pattern that it matched last. */
  private static final class Text {
    private final String text;
    private Matcher matcher;

    Text(String text) {
      this.text = text;
    }

    boolean is(String pattern) {
      matcher = Pattern.compile(pattern).matcher(text);
      return matcher.matches();
    }

    Text expect(String pattern) {
      if (!is(pattern)) {
        throw new IllegalArgumentException("cannot read `" + text + "`");
      }
      return this;
    }

    String get(int group) {
      return matcher.group(group);
    }

    int number(int group) {
      return get(group) == null ? 0 : Integer.parseInt(get(group));
    }
  }

  private IrParser(String text) {
    source = new SourceText("test.ir", "test.ir", text, false);
    Matcher line = Pattern.compile("(?m)^( *)([^#\\s][^#\\n]*)").matcher(text);
    while (line.find()) {
      Span span = new Span(source, line.start(2), line.end(2));
      lines.add(
          new Line(line.group(1).length(), line.group(2).strip(), new Site(span, null, false)));
    }
  }

  public static Kernel parse(String text) {
    return new IrParser(text).kernel();
  }

  /** A unit declares no buffers, so it may use only {@code heap} and {@code runtime}. */
  public static NativeUnit parseUnit(String text) {
    return new IrParser(text).unit();
  }

  public static String plain(NativeUnit unit) {
    return IrPrinter.print(unit).replaceAll(" +#.*", "");
  }

  private NativeUnit unit() {
    Line first = lines.remove();
    List<MathFunction> functions = new ArrayList<>();
    while (next("function .*")) {
      functions.add(function(lines.remove()));
    }
    List<Routine> routines = new ArrayList<>();
    while (!lines.isEmpty()) {
      Line line = lines.remove();
      Text t =
          new Text(line.text).expect("(bounded )?routine \\d+ (\\S+)\\((.*)\\) gives \\[(.*)]");
      routines.add(
          new Routine(
              t.get(2),
              items(t.get(3)).map(this::declare).toList(),
              items(t.get(4)).map(type -> word(ScalarType.class, type)).toList(),
              t.get(1) != null,
              body(line)));
    }
    int limit = 1 + variables.values().stream().mapToInt(Variable::id).max().orElse(-1);
    return new NativeUnit(
        new Text(first.text).expect("unit (\\S+)").get(1),
        first.site.span(),
        routines,
        functions,
        limit);
  }

  private static Callee callee(Text t) {
    if (t.is("routine (\\d+)")) {
      return new Callee.Direct(t.number(1));
    } else if (t.is("routine (\\d+) in parallel by (\\d+)")) {
      return new Callee.Parallel(t.number(1), t.number(2));
    } else if (t.is("host (-?\\d+)( for good)?")) {
      return new Callee.Host(t.number(1), t.get(2) == null);
    } else if (t.is("scratch (\\d+)")) {
      return new Callee.Scratch(t.number(1));
    }
    return word(Callee.Primitive.class, t.text);
  }

  private Buffer buffer(String name, ScalarType type) {
    return name.equals("heap@-1")
        ? Buffer.heap(type)
        : name.equals("runtime@-1") ? Buffer.runtime(type) : find(buffers, name);
  }

  /** Null for a statement that a kernel can have, too. */
  private Statement inRoutine(Line line) {
    Text t = new Text(line.text);
    if (t.is("(?:(.*) = )?call (.*) \\[(.*)]")) {
      return new Statement.Call(
          callee(new Text(t.get(2))),
          operands(t.get(3)),
          items(t.get(1)).map(this::declare).toList(),
          line.site);
    } else if (t.is("(each|vector) (.*)")) {
      List<String[]> axes = items(t.get(2)).map(axis -> axis.split(" < ")).toList();
      return new Statement.Each(
          t.get(1).equals("vector"),
          axes.stream().map(axis -> declare(axis[0] + ": i64")).toList(),
          axes.stream().map(axis -> operand(axis[1])).toList(),
          body(line),
          line.site);
    }
    return null;
  }

  /** The kernel's text without its positions. */
  public static String plain(Kernel kernel) {
    return IrPrinter.print(kernel).replaceAll(" +#.*", "");
  }

  private Kernel kernel() {
    Line first = lines.remove();
    Text header = new Text(first.text).expect(HEADER);
    List<Buffer> arrays = new ArrayList<>();
    while (next("array .*|(shared|private) \\S+: .*")) {
      Buffer buffer = buffer(new Text(lines.remove().text));
      buffers.put(buffer.toString(), buffer);
      if (buffer.space() == Buffer.Space.ARGUMENT) {
        arrays.add(buffer);
      }
    }
    List<MathFunction> functions = new ArrayList<>();
    while (next("function .*")) {
      functions.add(function(lines.remove()));
    }
    return new Kernel(
        header.get(1),
        first.site.span(),
        header.number(2),
        items(header.get(3)).map(Integer::valueOf).toList(),
        header.number(4),
        arrays,
        header.get(6) != null,
        header.number(7),
        header.get(5) != null,
        word(DebugLevel.class, header.get(8)),
        functions,
        body(first));
  }

  private MathFunction function(Line line) {
    Text t = new Text(line.text).expect("function (\\w+)\\((.*)\\) gives (\\S+)");
    List<Variable> parameters = items(t.get(2)).map(this::declare).toList();
    List<Statement> body = body(line);
    Operand result = operand(t.get(3));
    return new MathFunction(
        operation(t.get(1), parameters, result.type()), parameters, body, result);
  }

  private boolean next(String pattern) {
    return !lines.isEmpty() && lines.peek().text.matches(pattern);
  }

  private static Buffer buffer(Text t) {
    t.expect("(\\w+) (?:(\\w+) )?(\\S+)@(-?\\d+): (\\w+)(?:\\[(\\d+)])?");
    boolean isArgument = t.get(1).equals("array");
    return new Buffer(
        t.number(4),
        t.get(3),
        word(ScalarType.class, t.get(5)),
        isArgument ? Buffer.Space.ARGUMENT : word(Buffer.Space.class, t.get(1)),
        t.number(6),
        isArgument ? word(Access.class, t.get(2)) : Access.RW);
  }

  private List<Statement> body(Line parent) {
    List<Statement> body = new ArrayList<>();
    while (!lines.isEmpty() && lines.peek().indent > parent.indent) {
      Line line = lines.remove();
      body.add(Objects.requireNonNullElseGet(inRoutine(line), () -> statement(line)));
    }
    return body;
  }

  /** The second body of a statement, which may be left out. */
  private List<Statement> bodyAfter(String keyword, Line parent) {
    return next(keyword) && lines.peek().indent == parent.indent ? body(lines.remove()) : List.of();
  }

  private Statement statement(Line line) {
    Text t = new Text(line.text);
    Site site = line.site;
    if (t.is("(.*) = (\\w+) of (?:run |untiled |vector )?(\\S+) for (.*)")) {
      List<String[]> axes = items(t.get(4)).map(axis -> axis.split(" < ")).toList();
      List<Variable> indices = axes.stream().map(axis -> declare(axis[0] + ": i64")).toList();
      List<Operand> shape = axes.stream().map(axis -> operand(axis[1])).toList();
      List<Statement> body = body(line);
      return new Statement.Reduce(
          declare(t.get(1)),
          word(Reduction.class, t.get(2)),
          line.text.contains(" of run ")
              ? Extent.RUN
              : line.text.contains(" of untiled ")
                  ? Extent.UNTILED_LINE
                  : line.text.contains(" of vector ") ? Extent.VECTOR_LINE : Extent.LINE,
          indices,
          shape,
          body,
          find(variables, t.get(3)),
          site);
    } else if (t.is("(.*%\\d+: (\\w+)) = (.*)")) {
      Expression value = expression(new Text(t.get(3)), word(ScalarType.class, t.get(2)));
      return new Statement.Assign(declare(t.get(1)), value, site);
    } else if (t.is(ELEMENT + " \\w*= (\\S+)")) {
      return new Statement.Store(
          buffer(t.get(1), operand(t.get(4)).type()),
          operand(t.get(2)),
          subscripts(t.get(3)),
          operand(t.get(4)),
          site);
    } else if (t.is("check 0 <= (\\S+) < (\\S+)" + FAILURE)) {
      return new Statement.CheckIndex(
          operand(t.get(1)), operand(t.get(2)), t.number(3), operands(t.get(4)), t.number(5), site);
    } else if (t.is("check (\\S+)" + FAILURE)) {
      return new Statement.Check(
          operand(t.get(1)), t.number(2), operands(t.get(3)), t.number(4), site);
    } else if (t.is("print (\\d+) \\[(.*)]")) {
      return new Statement.Print(t.number(1), operands(t.get(2)), site);
    } else if (t.is("count (\\d+) if (\\S+)")) {
      return new Statement.Count(t.number(1), operand(t.get(2)), site);
    } else if (t.is("barrier")) {
      return new Statement.Barrier(site);
    } else if (t.is("subgroup_barrier")) {
      return new Statement.Barrier(ExecutionScope.SUBGROUP, site);
    } else if (t.is("mark")) {
      return new Statement.Mark(site);
    } else if (t.is("if (\\S+)")) {
      return new Statement.If(operand(t.get(1)), body(line), bodyAfter("else", line), site);
    } else if (t.is("for (\\S+) from (\\S+) to (\\S+)")) {
      Variable counter = declare("var " + t.get(1) + ": i64");
      List<Statement> body = body(line);
      return new Statement.For(
          counter, operand(t.get(2)), operand(t.get(3)), bodyAfter("then", line), body, site);
    } else if (t.is("(counted )?loop(?: of at most (\\d+))?")) {
      long most = t.get(2) == null ? Long.MAX_VALUE : t.number(2);
      return new Statement.Loop(body(line), t.get(1) != null, most, site);
    } else if (t.is("block (\\S+)")) {
      return new Statement.Block(label(t.get(1)), body(line), site);
    }
    return new Statement.Exit(label(t.expect("exit (\\S+)").get(1)), site);
  }

  private Expression expression(Text t, ScalarType type) {
    if (t.is(ELEMENT)) {
      return new Expression.Load(buffer(t.get(1), type), operand(t.get(2)), subscripts(t.get(3)));
    } else if (t.is(
        "(argument|index|local_id|group_id|subgroup_id|range_size|lane|address) (\\d+)")) {
      return new Expression.Input(word(Expression.Input.Source.class, t.get(1)), t.number(2), type);
    } else if (t.is("atomic_(\\w+) (\\S+), (.*)")) {
      return new Expression.Atomic(
          word(AtomicOp.class, t.get(1)), find(buffers, t.get(2)), operands(t.get(3)));
    } else if (t.is("(group|subgroup)_(scan|reduce) (\\w+) (\\S+)")) {
      return new Expression.Combine(
          word(ExecutionScope.class, t.get(1)),
          word(Op.class, t.get(3)),
          t.get(2).equals("scan"),
          operand(t.get(4)));
    } else if (t.is("subgroup_ballot (\\S+)")) {
      return new Expression.Ballot(operand(t.get(1)));
    } else if (t.is("subgroup_shuffle (\\S+), (\\S+)")) {
      return new Expression.Shuffle(operand(t.get(1)), operand(t.get(2)));
    } else if (t.is("(\\w+) (.*)")) {
      List<Operand> operands = operands(t.get(2));
      return new Expression.Apply(operation(t.get(1), operands, type), operands);
    }
    return new Expression.Copy(operand(t.text));
  }

  private static Operation operation(
      String name, List<? extends Operand> operands, ScalarType result) {
    return new Operation(
        word(Op.class, name),
        operands.getFirst().type(),
        operands.get(Math.min(1, operands.size() - 1)).type(),
        operands.getLast().type(),
        result);
  }

  private Variable declare(String declaration) {
    Text t = new Text(declaration).expect("(var |tag |)((\\S*)%(\\d+)): (\\w+)");
    Variable.Role role =
        switch (t.get(1)) {
          case "var " -> Variable.Role.SLOT;
          case "tag " -> Variable.Role.DISCRIMINANT;
          default -> Variable.Role.TEMPORARY;
        };
    return variables.computeIfAbsent(
        t.get(2), _ -> new Variable(t.number(4), t.get(3), word(ScalarType.class, t.get(5)), role));
  }

  private List<Subscript> subscripts(String terms) {
    return Pattern.compile("(\\S+) \\* (\\S+)")
        .matcher(terms)
        .results()
        .map(term -> new Subscript(operand(term.group(1)), operand(term.group(2))))
        .toList();
  }

  private List<Operand> operands(String list) {
    return items(list).map(this::operand).toList();
  }

  private Operand operand(String text) {
    if (text.contains("%")) {
      return find(variables, text);
    }
    Text t = new Text(text).expect("([^:]+)(?::(\\w+))?");
    ScalarType type =
        t.get(2) != null
            ? word(ScalarType.class, t.get(2))
            : text.matches("true|false") ? ScalarType.BOOL : ScalarType.I64;
    return new Constant(type, NumberText.parse(type, t.get(1)));
  }

  private Label label(String name) {
    return labels.computeIfAbsent(
        name, _ -> new Label(word(Label.Kind.class, name.substring(0, name.indexOf('.')))));
  }

  private static Stream<String> items(String list) {
    return list == null || list.isEmpty() ? Stream.empty() : Stream.of(list.split(", "));
  }

  private static <T> T find(Map<String, T> declared, String name) {
    return Objects.requireNonNull(declared.get(name), () -> name + " is not declared above");
  }

  private static <E extends Enum<E>> E word(Class<E> type, String word) {
    return Enum.valueOf(type, word.toUpperCase(Locale.ROOT));
  }
}
