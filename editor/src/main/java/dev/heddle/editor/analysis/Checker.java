package dev.heddle.editor.analysis;

import dev.heddle.editor.analysis.FileIndex.Seen;
import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.Misuse;
import dev.heddle.language.names.Scope;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.Stmt;
import dev.heddle.nodes.value.Parameters;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the code in one file that fails whenever it is reached. Where only a run can tell, it says
 * nothing.
 */
final class Checker {
  /** Looking for a similar name is slow, and more hints than this help nobody. */
  private static final int MAX_GUESSES = 30;

  private final Analysis file;
  private final FileIndex index;
  private final List<HeddleError> errors = new ArrayList<>();
  private final Set<Integer> reported = new HashSet<>();
  private int guesses;

  Checker(Analysis file, FileIndex index) {
    this.file = file;
    this.index = index;
  }

  List<HeddleError> errors() {
    errors.addAll(file.parsed().errors());
    if (!file.parsed().isWhole()) {
      return List.copyOf(errors);
    }
    errors.addAll(index.errors());
    for (Analysis.Imported each : file.imports()) {
      if (each.failure() != null) {
        report(each.failure(), each.statement().span());
      }
    }
    file.valueless().forEach(this::checkValueless);
    index.symbols().stream().filter(Symbol::isGlobal).forEach(this::checkConst);
    for (Seen<Expr> postfix : index.postfixes()) {
      switch (postfix.node()) {
        case Expr.Call call -> checkCall(call, postfix.scope());
        case Expr.Member member -> checkMember(member);
        case Expr.Index range -> checkRange(range, postfix.scope());
        default -> throw new IllegalStateException("not a postfix: " + postfix.node().span());
      }
    }
    for (Seen<Stmt> statement : index.statements()) {
      if (statement.scope().isInKernel()) {
        checkInKernel(statement.node());
      }
    }
    errors.sort(Comparator.comparingInt(error -> Objects.requireNonNull(error.span()).start()));
    return List.copyOf(errors);
  }

  /** One for each place. */
  private void report(HeddleError error, Span span) {
    if (reported.add(span.start())) {
      errors.add(error.at(span));
    }
  }

  private void checkValueless(Seen<Expr.Name> read) {
    String name = read.node().name();
    Span span = read.node().span();
    Symbol own = index.symbol(read.scope().declaration(name));
    if (own != null && !own.isGlobal()) {
      if (!index.isBroken(name)) {
        report(ValueKinds.unassigned(name, file.globals().containsKey(name)), span);
      }
    } else if (!index.isSetByHost(name) && !file.mayHide(name)) {
      Symbol later = file.globals().get(name);
      Set<String> visible =
          later == null && guesses++ < MAX_GUESSES
              ? file.visibleAt(span.start()).keySet()
              : Set.of();
      report(
          Misuse.undefined(name, visible)
              .withHint(later == null ? null : "it gets its value only later, at " + later.span()),
          span);
    }
  }

  /** A global is {@code const} from its declaration on, or from the import that copies it in. */
  private void checkConst(Symbol global) {
    Symbol.Assignment declaration = constDeclaration(global);
    for (List<Symbol.Assignment> list : List.of(global.assignments(), global.updates())) {
      for (Symbol.Assignment each : list) {
        Analysis.Imported from = file.importOf(global.name(), each.order());
        if (each.by() instanceof Stmt.Broken) {
          continue;
        }
        if (declaration != null && declaration.order() < each.order()) {
          report(Misuse.reassigned(global.name(), declaration.name().span()), each.name().span());
        } else if (from != null && copiesConst(from, global.name())) {
          report(Misuse.reassigned(global.name(), from.statement().span()), each.name().span());
        }
      }
    }
  }

  private boolean copiesConst(Analysis.Imported from, String name) {
    Symbol copied = Objects.requireNonNull(from.file()).globals().get(name);
    return index.isUnconditional(from.statement())
        && constDeclaration(Objects.requireNonNull(copied)) != null;
  }

  /** The first that is sure to run. */
  private static Symbol.@Nullable Assignment constDeclaration(Symbol global) {
    for (Symbol.Assignment each : global.assignments()) {
      if (each.by() instanceof Stmt.Const by && global.file().isUnconditional(by)) {
        return each;
      }
    }
    return null;
  }

  /** Null if the name may also mean something else. */
  private @Nullable Meaning sure(@Nullable Occurrence occurrence) {
    if (occurrence == null
        || occurrence.hidden() != null
        || (occurrence.meaning() instanceof Predeclared builtin
            && index.isSetByHost(builtin.name()))) {
      return null;
    }
    Meaning meaning = occurrence.meaning();
    boolean isInDoubt =
        meaning instanceof Symbol symbol
            ? symbol.file().isBroken(symbol.name()) && symbol.definition() != null
            : file.hidesGlobals();
    return isInDoubt ? null : meaning;
  }

  /** The function or kernel that a name always stands for. */
  private @Nullable Definition definitionOf(@Nullable Occurrence occurrence) {
    return sure(occurrence) instanceof Symbol symbol && symbol.isFixed()
        ? symbol.definition()
        : null;
  }

  private void checkCall(Expr.Call call, Scope scope) {
    Occurrence callee = file.calleeOf(call);
    Definition definition = definitionOf(callee);
    if (definition != null) {
      if (definition.kernel() != null && scope.isInKernel()) {
        report(Misuse.launchInKernel(), call.span());
      }
      match(Parameters.of(definition), call);
    } else if (sure(callee) instanceof Predeclared builtin && builtin.isFunction()) {
      match(builtin.parameters(call.arguments().size(), call.names()), call);
      if (builtin.isHostOnly() && scope.isInKernel()) {
        report(Misuse.inKernel(builtin.name()), call.span());
      } else if (builtin.isKernelOnly() && scope.isTopLevel()) {
        report(Misuse.outsideKernel(builtin.name()), call.span());
      }
    }
  }

  private void match(Parameters parameters, Expr.Call call) {
    try {
      parameters.match(call.arguments().size(), call.names());
    } catch (HeddleError error) {
      report(error, call.span());
    }
  }

  private void checkMember(Expr.Member member) {
    Meaning owner = sure(file.occurrenceOf(member.target()));
    Map<String, ? extends Meaning> members = owner == null ? null : file.members(owner);
    if (owner != null && members != null && !members.containsKey(member.name())) {
      Analysis imported = file.fileOf(owner);
      if (imported == null || !imported.mayHide(member.name())) {
        List<String> names = members.keySet().stream().sorted().toList();
        report(ValueKinds.noMember("`" + owner.name() + "`", member.name(), names), member.span());
      }
    }
  }

  private void checkRange(Expr.Index range, Scope scope) {
    Definition kernel = definitionOf(file.occurrenceOf(range.target()));
    if (kernel == null || kernel.kernel() == null) {
      return;
    }
    int rank = kernel.kernel().indices().size();
    int given = range.subscripts().size();
    if (scope.isInKernel()) {
      report(Misuse.launchInKernel(), range.span());
    } else if (rank > 0 && given != rank) {
      report(Misuse.wrongRange(kernel.name(), rank, given), range.span());
    }
  }

  private void checkInKernel(Stmt statement) {
    switch (statement) {
      case Stmt.Try _ -> report(Misuse.tryInKernel(), statement.span());
      case Stmt.Define define when define.definition().kernel() != null ->
          report(Misuse.kernelInKernel(), statement.span());
      case Stmt.Assign assign -> checkStore(assign.target(), false);
      case Stmt.Update update -> checkStore(update.target(), true);
      default -> {}
    }
  }

  private void checkStore(Expr target, boolean updates) {
    if (target instanceof Expr.TupleOf tuple) {
      tuple.elements().forEach(element -> checkStore(element, false));
      return;
    }
    Expr array = target;
    while (array instanceof Expr.Index element) {
      array = element.target();
    }
    if (!(array instanceof Expr.Name && sure(file.occurrenceOf(array)) instanceof Symbol symbol)) {
      return;
    }
    Definition.Parameter parameter = symbol.parameter();
    Access access = parameter == null ? null : parameter.access();
    if (target instanceof Expr.Name) {
      if (access != null && !updates) {
        report(Misuse.assignsArrayParameter(symbol.name()), target.span());
      }
    } else if (symbol.isGlobal()) {
      report(Misuse.writesGlobal(symbol.name()), target.span());
    } else if (access == Access.READ) {
      report(Misuse.denied(access, symbol.name(), "written"), target.span());
    } else if (access == Access.WRITE && updates) {
      report(Misuse.denied(access, symbol.name(), "read"), target.span());
    } else if (access != null && access.accumulates() && (access == Access.INC) != updates) {
      report(Misuse.denied(access, symbol.name(), "assigned like this"), target.span());
    }
  }
}
