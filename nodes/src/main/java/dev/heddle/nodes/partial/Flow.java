package dev.heddle.nodes.partial;

import com.oracle.truffle.api.nodes.ControlFlowException;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Local;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.tree.base.StatementNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Run-time control flow: emits branches, blocks and loops, and joins what is known where paths
 * meet. A path that exits or fails unwinds with {@link Ended} to where another can go on.
 */
final class Flow {
  private final PartialEvaluator pe;
  private final IrBuilder ir;
  private final Deque<Target> open = new ArrayDeque<>();
  private final SettledLoops settled = new SettledLoops();

  /** How many loops are open. */
  private int loops;

  /**
   * Operations that fit none of their operands' types. A loop's earlier rounds take theirs back.
   */
  private final List<HeddleError> misfits = new ArrayList<>();

  /** Nothing after this point runs. */
  static final class Ended extends ControlFlowException {
    private static final long serialVersionUID = 1;
  }

  /** The paths that have left a block so far, joined. */
  private record Arrivals(Partial[] state, Partial value) {}

  /** An open block. */
  private static final class Target {
    private final Label label;
    private final Home result;
    private final @Nullable Local shown;
    private @Nullable Arrivals arrivals;

    Target(Label label, Home result, @Nullable Local shown) {
      this.label = label;
      this.result = result;
      this.shown = shown;
    }
  }

  /** One side of a branch; its value is null if its path ended. */
  private record Arm(List<Statement> statements, @Nullable Partial value) {}

  Flow(PartialEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  /** An empty place in the code, to fill in later. */
  List<Statement> placeholder() {
    List<Statement> place = new ArrayList<>();
    ir.emit(new Statement.Block(new Label(Label.Kind.RETURN), place, ir.site()));
    return place;
  }

  /** Handles an error that evaluation at the current site raised, and ends the path. */
  Ended fail(HeddleError error) {
    if (error.kind() == HeddleError.Kind.TYPE) {
      misfits.add(ir.site().locate(error.copy()));
    }
    return failWhenReached(error);
  }

  private Ended failWhenReached(HeddleError error) {
    if (error.kind() == HeddleError.Kind.RULE) {
      throw error.span() == null ? ir.site().locate(error) : error;
    }
    pe.messages().check(Constant.FALSE, List.of(), _ -> error.copy());
    return new Ended();
  }

  void throwFirstMisfit() {
    if (!misfits.isEmpty()) {
      throw misfits.getFirst();
    }
  }

  Partial branch(Operand test, Supplier<Partial> then, Supplier<Partial> otherwise) {
    Operand condition = pe.debug().pin(test);
    if (condition instanceof Constant) {
      return (condition.equals(Constant.TRUE) ? then : otherwise).get();
    }
    Activation frame = pe.frame();
    Partial[] before = frame.save();
    Arm first = arm(then);
    Partial[] afterFirst = first.value == null ? null : frame.save();
    frame.restore(before);
    Arm second = arm(otherwise);

    Partial result = first.value == null ? second.value : first.value;
    Local shown = null;
    if (first.value != null && second.value != null && !first.value.equals(second.value)) {
      Home home = resultHome();
      shown = pe.frame().isDebugged() ? pe.debug().nameless() : null;
      result =
          home.join(
              store(home, shown, first.value, first.statements),
              store(home, shown, second.value, second.statements));
    }
    ir.emit(new Statement.If(condition, first.statements, second.statements, ir.site()));
    if (result == null) {
      throw new Ended();
    }
    frame.restore(
        second.value == null ? Objects.requireNonNull(afterFirst) : frame.joinedWith(afterFirst));
    return pe.debug().recall(shown, usable(result, "this expression"));
  }

  private Arm arm(Supplier<Partial> code) {
    List<Statement> statements = new ArrayList<>();
    List<Statement> outer = ir.redirect(statements);
    try {
      return new Arm(statements, pe.arrays().stored(code.get()));
    } catch (Ended _) {
      return new Arm(statements, null);
    } finally {
      ir.redirect(outer);
    }
  }

  private Home resultHome() {
    return new Home(ir, "", placeholder(), pe.messages().strings());
  }

  /** Stores a path's result at the end of its statements, and gives what is known of it. */
  private Partial store(
      Home home, @Nullable Local shown, Partial value, List<Statement> statements) {
    Partial known = pe.debug().undisturbed(value);
    statements.addAll(
        ir.capture(() -> {
          pe.debug().show(shown, value);
          home.store(known);
        }));
    return known;
  }

  /** Refuses a value that paths disagree on in more than a slot can hold. */
  static Partial usable(Partial value, String subject) {
    if (value instanceof Partial.Conflict(String first, String second)) {
      throw HeddleError.rule(
              subject + " is " + first + " or " + second + ", depending on a run-time condition")
          .withHint(
              "in a kernel, only scalars and none mix freely; arrays must agree in type and rank, and tuples and records in structure");
    }
    return value;
  }

  /**
   * Applies {@code operation} to each combination of the types that the operands may have. One that
   * it does not fit fails when it is reached; if none fits, the type error is thrown on.
   */
  Partial dispatch(List<Partial> operands, Function<List<Partial>, Partial> operation) {
    for (int i = 0; i < operands.size(); i++) {
      if (operands.get(i) instanceof Partial.Choice choice) {
        int position = i;
        return dispatch(
            choice,
            each -> {
              List<Partial> narrowed = new ArrayList<>(operands);
              narrowed.set(position, each);
              return dispatch(narrowed, operation);
            });
      }
    }
    return operation.apply(operands);
  }

  Partial dispatch(Partial operand, UnaryOperator<Partial> operation) {
    if (!(operand instanceof Partial.Choice choice)) {
      return operation.apply(operand);
    }
    List<HeddleError> unfit = new ArrayList<>();
    UnaryOperator<Partial> attempt =
        each -> {
          try {
            return operation.apply(each);
          } catch (HeddleError error) {
            if (error.kind() == HeddleError.Kind.TYPE) {
              unfit.add(error);
            }
            throw failWhenReached(error);
          }
        };
    try {
      return cases(choice.tag(), choice.cases(), attempt);
    } catch (Ended ended) {
      throw unfit.size() == choice.cases().size() ? unfit.getFirst() : ended;
    }
  }

  private Partial cases(
      Operand tag, SortedMap<Integer, Partial> cases, UnaryOperator<Partial> operation) {
    Map.Entry<Integer, Partial> first = cases.firstEntry();
    if (cases.size() == 1) {
      return operation.apply(first.getValue());
    }
    return branch(
        ir.apply(Op.EQ, tag, Home.tag(first.getKey())),
        () -> operation.apply(first.getValue()),
        () -> cases(tag, cases.tailMap(first.getKey() + 1), operation));
  }

  /** Runs {@code body} in a block; gives the value of its exits, or none where it runs out. */
  Partial block(Label.Kind kind, Runnable body) {
    boolean isShown = kind == Label.Kind.RETURN && pe.frame().isDebugged();
    Target target =
        new Target(new Label(kind), resultHome(), isShown ? pe.debug().nameless() : null);
    open.push(target);
    Arm inside =
        arm(() -> {
          body.run();
          throw exit(target, Partial.Static.NONE);
        });
    open.pop();
    ir.emit(new Statement.Block(target.label, inside.statements, ir.site()));
    if (target.arrivals == null) {
      throw new Ended();
    }
    pe.frame().restore(target.arrivals.state);
    return pe.debug().recall(target.shown, target.arrivals.value);
  }

  /** Leaves the innermost block of this kind. */
  Ended exit(Label.Kind kind, Partial value) {
    return exit(
        open.stream().filter(target -> target.label.kind() == kind).findFirst().orElseThrow(),
        value);
  }

  private Ended exit(Target target, Partial result) {
    pe.debug().show(target.shown, result);
    Partial value = pe.debug().undisturbed(result);
    Arrivals earlier = target.arrivals;
    if (target.label.kind() == Label.Kind.RETURN) {
      target.result.store(value);
    }
    target.arrivals =
        new Arrivals(
            pe.frame().joinedWith(earlier == null ? null : earlier.state),
            earlier == null ? value : target.result.join(earlier.value, value));
    ir.emit(new Statement.Exit(target.label, ir.site()));
    return new Ended();
  }

  /**
   * Repeats {@code iteration} until it breaks. The iteration is evaluated again, and the earlier
   * result thrown away, until what is known at its top also holds at its end.
   */
  void loop(StatementNode node, Runnable iteration) {
    loop(node, Partial.Static.NONE, iteration, body -> new Statement.Loop(body, ir.site()));
  }

  /** The same for each of the {@code count} items of a sequence. {@code finish} must break. */
  void countedLoop(
      StatementNode node,
      Partial sequence,
      Operand count,
      Supplier<Partial> finish,
      Consumer<Operand> iteration) {
    Variable counter = ir.variable("", ScalarType.I64, Variable.Role.SLOT);
    List<Statement> finishing = new ArrayList<>();
    loop(
        node,
        pe.debug().undisturbed(sequence),
        () -> {
          finishing.clear();
          finishing.addAll(arm(finish).statements);
          iteration.accept(counter);
        },
        body -> new Statement.For(counter, Constant.i64(0), count, finishing, body, ir.site()));
  }

  private void loop(
      StatementNode node,
      Partial sequence,
      Runnable iteration,
      Function<List<Statement>, Statement> around) {
    block(
        Label.Kind.BREAK,
        () -> {
          ir.emit(
              around.apply(
                  fixedPoint(new SettledLoops.Place(node, ir.site()), sequence, iteration)));
          throw new Ended();
        });
  }

  private List<Statement> fixedPoint(
      SettledLoops.Place place, Partial sequence, Runnable iteration) {
    Activation frame = pe.frame();
    Carriers.Loop carriers = pe.carriers().enterLoop();
    SettledLoops.Entry entry = new SettledLoops.Entry(sequence, List.of(frame.save()));
    for (Partial[] reached : settled.reached(place, entry, carriers)) {
      Partial[] soFar = frame.save();
      frame.restore(reached);
      frame.restore(frame.joinedWith(soFar));
    }
    Map<Target, @Nullable Arrivals> outer = new HashMap<>();
    open.forEach(target -> outer.put(target, target.arrivals));
    int earlierMisfits = misfits.size();
    Partial[] top = frame.save();
    loops++;
    for (boolean grew = false; ; grew = true) {
      Arm body =
          arm(() -> {
            iteration.run();
            carriers.carry(frame);
            return Partial.Static.NONE;
          });
      Partial[] next = body.value == null ? top : frame.joinedWith(top);
      if (Arrays.equals(next, top)) {
        if (--loops == 0) {
          settled.clear();
        } else if (grew) {
          settled.add(place, entry, List.of(top), carriers);
        }
        return body.statements;
      }
      top = next;
      frame.restore(top);
      open.forEach(target -> target.arrivals = outer.get(target));
      misfits.subList(earlierMisfits, misfits.size()).clear();
    }
  }
}
