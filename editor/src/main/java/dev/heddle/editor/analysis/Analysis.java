package dev.heddle.editor.analysis;

import dev.heddle.editor.analysis.FileIndex.Seen;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.ParsedSource;
import dev.heddle.language.syntax.Stmt;
import dev.heddle.language.syntax.Token;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One file together with those that it imports: what its names mean, and what is wrong in it. */
public final class Analysis {
  /** An {@code import}, with either its file or the reason why there is none. */
  public record Imported(
      Stmt.Import statement, int order, @Nullable Analysis file, @Nullable HeddleError failure) {}

  private final Project project;
  private final FileIndex index;
  private final List<Imported> imports;
  private final Map<String, Symbol> globals = new LinkedHashMap<>();
  private final boolean hidesGlobals;

  /** By the offset where they end. A sorted map would take a third of the time for an edit. */
  private final @Nullable Occurrence[] occurrences;

  private final BitSet ends = new BitSet();

  private final List<Seen<Expr.Name>> valueless = new ArrayList<>();
  private final List<Token> looseLabels = new ArrayList<>();
  private final List<Token> looseMembers = new ArrayList<>();
  private @Nullable List<HeddleError> errors;

  Analysis(Project project, FileIndex index, List<Imported> imports) {
    this.project = project;
    this.index = index;
    this.imports = imports;
    occurrences = new Occurrence[index.parsed().source().text().length() + 1];
    boolean hides = index.hidesGlobals();
    for (Imported each : imports) {
      if (each.statement.alias() == null) {
        hides |= each.file == null || each.file.hidesGlobals;
        globals.putAll(each.file == null ? Map.of() : each.file.globals);
      }
    }
    hidesGlobals = hides;
    index.symbols().forEach(this::linkAssignments);
    index.reads().forEach(this::linkRead);
    for (Seen<Expr> postfix : index.postfixes()) {
      if (postfix.node() instanceof Expr.Member member) {
        linkMember(member);
      } else if (postfix.node() instanceof Expr.Call call) {
        linkCall(call);
      }
    }
  }

  private void add(Span span, Meaning meaning, @Nullable Meaning hidden, boolean assigns) {
    if (!ends.get(span.end())) {
      ends.set(span.end());
      occurrences[span.end()] = new Occurrence(span, meaning, hidden, assigns);
    }
  }

  private void linkAssignments(Symbol symbol) {
    Meaning hidden = symbol.isGlobal() ? foreign(symbol.name(), Integer.MAX_VALUE) : null;
    for (Symbol.Assignment assignment : symbol.assignments()) {
      add(assignment.name().span(), symbol, hidden, true);
    }
    if (symbol.isGlobal() && !symbol.assignments().isEmpty() && !isImportedOver(symbol)) {
      globals.put(symbol.name(), symbol);
    }
  }

  private boolean isImportedOver(Symbol global) {
    Imported last = importOf(global.name(), Integer.MAX_VALUE);
    return last != null && last.order > global.assignments().getLast().order();
  }

  private void linkRead(Seen<Expr.Name> read) {
    String name = read.node().name();
    Span span = read.node().span();
    Symbol own = index.symbol(read.scope().declaration(name));
    boolean isAssigned = own != null && index.mayBeAssigned(own, read);
    Meaning foreign =
        own != null && !own.isGlobal()
            ? null
            : foreign(name, read.scope().isTopLevel() ? read.order() : Integer.MAX_VALUE);
    if (own != null && (isAssigned || foreign == null)) {
      add(span, own, foreign, false);
    } else if (foreign != null) {
      add(span, foreign, null, false);
    }
    if (!isAssigned && foreign == null) {
      valueless.add(read);
    }
  }

  /** What a global means that this file has not assigned, at a place in the order of a run. */
  private @Nullable Meaning foreign(String name, int order) {
    Imported from = importOf(name, order);
    return from == null
        ? Predeclared.named(name)
        : Objects.requireNonNull(from.file).globals.get(name);
  }

  /** The last one before {@code order} that copies this global in. */
  @Nullable Imported importOf(String name, int order) {
    for (Imported each : imports.reversed()) {
      if (each.order < order
          && each.statement.alias() == null
          && each.file != null
          && each.file.globals.containsKey(name)) {
        return each;
      }
    }
    return null;
  }

  private Token nameOf(Expr.Member member) {
    return parsed().tokens().get(parsed().tokenEndingAt(member.span().end()));
  }

  private void linkMember(Expr.Member member) {
    Occurrence owner = occurrenceOf(member.target());
    Map<String, ? extends Meaning> members = owner == null ? null : members(owner.meaning());
    Meaning meaning = members == null ? null : members.get(member.name());
    if (meaning != null) {
      add(nameOf(member).span(), meaning, null, false);
    } else if (members == null) {
      looseMembers.add(nameOf(member));
    }
  }

  /** A named argument is an occurrence of its parameter. */
  private void linkCall(Expr.Call call) {
    if (call.names().isEmpty()) {
      return;
    }
    Occurrence callee = calleeOf(call);
    if (callee == null
        ? call.callee() instanceof Expr.Member member && Predeclared.method(member.name()) != null
        : callee.meaning() instanceof Predeclared) {
      return;
    }
    int positional = call.arguments().size() - call.names().size();
    for (Expr argument : call.arguments().subList(positional, call.arguments().size())) {
      int at = parsed().tokenEndingAt(argument.span().start() + 1);
      while (!parsed().tokens().get(at).is("=")) {
        at--;
      }
      do {
        at--;
      } while (parsed().tokens().get(at).kind() != Token.Kind.NAME);
      linkLabel(parsed().tokens().get(at), callee);
    }
  }

  private void linkLabel(Token label, @Nullable Occurrence callee) {
    if (callee != null
        && callee.meaning() instanceof Symbol function
        && function.isFixed()
        && function.definition() != null) {
      for (Definition.Parameter parameter : function.definition().parameters()) {
        if (parameter.name().name().equals(label.text())) {
          Symbol symbol = Objects.requireNonNull(function.file().symbol(parameter.name()));
          add(label.span(), symbol, null, false);
        }
      }
    } else {
      looseLabels.add(label);
    }
  }

  /** Null unless it is a name, or a member of a module. */
  @Nullable Occurrence occurrenceOf(Expr expr) {
    return expr instanceof Expr.Name || expr instanceof Expr.Member
        ? occurrences[expr.span().end()]
        : null;
  }

  /** The name of the function that is called, or of the kernel that is launched over a range. */
  @Nullable Occurrence calleeOf(Expr.Call call) {
    if (!(call.callee() instanceof Expr.Index range)) {
      return occurrenceOf(call.callee());
    }
    Occurrence target = occurrenceOf(range.target());
    return target != null
            && target.meaning() instanceof Symbol symbol
            && symbol.kind() == Symbol.Kind.KERNEL
        ? target
        : null;
  }

  /** The file that a name from {@code import ... as} always stands for. */
  @Nullable Analysis fileOf(Meaning module) {
    if (module instanceof Symbol alias
        && alias.isFixed()
        && alias.statement() instanceof Stmt.Import statement) {
      Analysis importer = alias.file().equals(index) ? this : project.of(alias);
      for (Imported each : importer.imports) {
        if (each.statement.equals(statement)) {
          return each.file;
        }
      }
    }
    return null;
  }

  /** Null unless it is a module: {@code linalg} and its like, or an imported file. */
  public @Nullable Map<String, ? extends Meaning> members(Meaning owner) {
    if (owner instanceof Predeclared builtin) {
      return builtin.isModule() ? builtin.members() : null;
    }
    Analysis file = fileOf(owner);
    return file == null ? null : file.globals;
  }

  /** The names that code at this offset can use. */
  public Map<String, Meaning> visibleAt(int offset) {
    Map<String, Meaning> visible = new HashMap<>();
    Predeclared.globalNames().forEach(name -> visible.put(name, new Predeclared(name)));
    visible.putAll(globals);
    for (Expr.Name declaration : index.scopeAt(offset).visibleDeclarations()) {
      Symbol symbol = index.symbol(declaration);
      if (symbol != null && !symbol.isGlobal()) {
        visible.put(symbol.name(), symbol);
      }
    }
    return visible;
  }

  /** The one that holds the offset, or ends there. */
  public @Nullable Occurrence occurrenceAt(int offset) {
    Occurrence next = occurrences[Math.max(0, ends.nextSetBit(offset))];
    return next != null && next.span().start() <= offset ? next : null;
  }

  /** In the order of the text. */
  public List<Occurrence> occurrences() {
    return ends.stream().mapToObj(end -> Objects.requireNonNull(occurrences[end])).toList();
  }

  /** This file's own, in the order of the text. */
  public List<Symbol> symbols() {
    return index.symbols().stream()
        .filter(symbol -> !symbol.assignments().isEmpty())
        .sorted(Comparator.comparingInt(symbol -> symbol.span().start()))
        .toList();
  }

  /** This file's own, in the order of the text. */
  public List<HeddleError> errors() {
    if (errors == null) {
      errors = new Checker(this, index).errors();
    }
    return errors;
  }

  public ParsedSource parsed() {
    return index.parsed();
  }

  public List<Imported> imports() {
    return imports;
  }

  /** It, and the files that it imports, directly or not. */
  public SequencedSet<Analysis> withImports() {
    SequencedSet<Analysis> all = new LinkedHashSet<>();
    collect(all);
    return all;
  }

  private void collect(Set<Analysis> all) {
    if (all.add(this)) {
      for (Imported each : imports) {
        if (each.file != null) {
          each.file.collect(all);
        }
      }
    }
  }

  /** Its own, and those that it has copied in. */
  Map<String, Symbol> globals() {
    return globals;
  }

  boolean hidesGlobals() {
    return hidesGlobals;
  }

  /** Whether it may have a global of this name that an error keeps from being seen. */
  boolean mayHide(String name) {
    return hidesGlobals || withImports().stream().anyMatch(file -> file.index.isBroken(name));
  }

  /** The reads that no assignment can precede. */
  List<Seen<Expr.Name>> valueless() {
    return valueless;
  }

  /** The names of arguments to functions that only a run can know. */
  List<Token> looseLabels() {
    return looseLabels;
  }

  /** The names of members of values that only a run can know. */
  List<Token> looseMembers() {
    return looseMembers;
  }
}
