package dev.heddle.nodes.specialization;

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
final class ControlFlowBuilder {
  private final PartialEvaluator pe;
  private final IrBuilder ir;
  private final Deque<Target> open = new ArrayDeque<>();
  private final LoopFixedPoints fixedPoints = new LoopFixedPoints();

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
  private record JoinedExits(PartialValue[] state, PartialValue value) {}

  /** An open block. */
  private static final class Target {
    private final Label label;
    private final VariableSlots result;
    private final @Nullable Local shown;
    private @Nullable JoinedExits exits;

    Target(Label label, VariableSlots result, @Nullable Local shown) {
      this.label = label;
      this.result = result;
      this.shown = shown;
    }
  }

  /** One side of a branch; its value is null if its path ended. */
  private record Arm(List<Statement> statements, @Nullable PartialValue value) {}

  ControlFlowBuilder(PartialEvaluator pe, IrBuilder ir) {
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

  PartialValue branch(Operand test, Supplier<PartialValue> then, Supplier<PartialValue> otherwise) {
    Operand condition = pe.debug().pin(test);
    if (condition instanceof Constant) {
      return (condition.equals(Constant.TRUE) ? then : otherwise).get();
    }
    Activation frame = pe.frame();
    PartialValue[] before = frame.save();
    Arm first = arm(then);
    PartialValue[] afterFirst = first.value == null ? null : frame.save();
    frame.restore(before);
    Arm second = arm(otherwise);

    PartialValue result = first.value == null ? second.value : first.value;
    Local shown = null;
    if (first.value != null && second.value != null && !first.value.equals(second.value)) {
      VariableSlots home = resultHome();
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

  private Arm arm(Supplier<PartialValue> code) {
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

  private VariableSlots resultHome() {
    return pe.slots("", placeholder());
  }

  /** Stores a path's result at the end of its statements, and gives what is known of it. */
  private PartialValue store(
      VariableSlots home, @Nullable Local shown, PartialValue value, List<Statement> statements) {
    PartialValue known = pe.debug().undisturbed(value);
    statements.addAll(
        ir.capture(() -> {
          pe.debug().show(shown, value);
          home.store(known);
        }));
    return known;
  }

  /** Refuses a value that paths disagree on in more than a slot can hold. */
  static PartialValue usable(PartialValue value, String subject) {
    if (value instanceof PartialValue.Conflict(String first, String second)) {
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
  PartialValue dispatch(
      List<PartialValue> operands, Function<List<PartialValue>, PartialValue> operation) {
    for (int i = 0; i < operands.size(); i++) {
      if (operands.get(i) instanceof PartialValue.Choice choice) {
        int position = i;
        return dispatch(
            choice,
            each -> {
              List<PartialValue> narrowed = new ArrayList<>(operands);
              narrowed.set(position, each);
              return dispatch(narrowed, operation);
            });
      }
    }
    return operation.apply(operands);
  }

  PartialValue dispatch(PartialValue operand, UnaryOperator<PartialValue> operation) {
    if (!(operand instanceof PartialValue.Choice choice)) {
      return operation.apply(operand);
    }
    List<HeddleError> unfit = new ArrayList<>();
    UnaryOperator<PartialValue> attempt =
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

  private PartialValue cases(
      Operand tag, SortedMap<Integer, PartialValue> cases, UnaryOperator<PartialValue> operation) {
    Map.Entry<Integer, PartialValue> first = cases.firstEntry();
    if (cases.size() == 1) {
      return operation.apply(first.getValue());
    }
    return branch(
        ir.apply(Op.EQ, tag, VariableSlots.tag(first.getKey())),
        () -> operation.apply(first.getValue()),
        () -> cases(tag, cases.tailMap(first.getKey() + 1), operation));
  }

  /** Runs {@code body} in a block; gives the value of its exits, or none where it runs out. */
  PartialValue block(Label.Kind kind, Runnable body) {
    boolean isShown = kind == Label.Kind.RETURN && pe.frame().isDebugged();
    Target target =
        new Target(new Label(kind), resultHome(), isShown ? pe.debug().nameless() : null);
    open.push(target);
    Arm inside =
        arm(() -> {
          body.run();
          throw exit(target, PartialValue.Static.NONE);
        });
    open.pop();
    ir.emit(new Statement.Block(target.label, inside.statements, ir.site()));
    if (target.exits == null) {
      throw new Ended();
    }
    pe.frame().restore(target.exits.state);
    return pe.debug().recall(target.shown, target.exits.value);
  }

  /** Leaves the innermost block of this kind. */
  Ended exit(Label.Kind kind, PartialValue value) {
    return exit(
        open.stream().filter(target -> target.label.kind() == kind).findFirst().orElseThrow(),
        value);
  }

  private Ended exit(Target target, PartialValue result) {
    pe.debug().show(target.shown, result);
    PartialValue value = pe.debug().undisturbed(result);
    JoinedExits earlier = target.exits;
    if (target.label.kind() == Label.Kind.RETURN) {
      target.result.store(value);
    }
    target.exits =
        new JoinedExits(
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
    loop(node, PartialValue.Static.NONE, iteration, body -> new Statement.Loop(body, ir.site()));
  }

  /** The same for each of the {@code count} items of a sequence. {@code finish} must break. */
  void countedLoop(
      StatementNode node,
      PartialValue sequence,
      Operand count,
      Supplier<PartialValue> finish,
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
      PartialValue sequence,
      Runnable iteration,
      Function<List<Statement>, Statement> around) {
    block(
        Label.Kind.BREAK,
        () -> {
          ir.emit(
              around.apply(
                  fixedPoint(new LoopFixedPoints.Place(node, ir.site()), sequence, iteration)));
          throw new Ended();
        });
  }

  private List<Statement> fixedPoint(
      LoopFixedPoints.Place place, PartialValue sequence, Runnable iteration) {
    Activation frame = pe.frame();
    LoopCarriedArrays.Loop carriers =
        pe.carriers().enterLoop(pe.isDifferentiating() ? placeholder() : null);
    LoopFixedPoints.Entry entry = new LoopFixedPoints.Entry(sequence, List.of(frame.save()));
    for (PartialValue[] reached : fixedPoints.reached(place, entry, carriers)) {
      PartialValue[] soFar = frame.save();
      frame.restore(reached);
      frame.restore(frame.joinedWith(soFar));
    }
    Map<Target, @Nullable JoinedExits> outer = new HashMap<>();
    open.forEach(target -> outer.put(target, target.exits));
    int earlierMisfits = misfits.size();
    PartialValue[] top = frame.save();
    loops++;
    for (boolean grew = false; ; grew = true) {
      Arm body =
          arm(() -> {
            pe.namedArrays().repeating(iteration);
            carriers.carry(frame);
            return PartialValue.Static.NONE;
          });
      PartialValue[] next = body.value == null ? top : frame.joinedWith(top);
      if (Arrays.equals(next, top)) {
        if (--loops == 0) {
          fixedPoints.clear();
        } else if (grew) {
          fixedPoints.add(place, entry, List.of(top), carriers);
        }
        return body.statements;
      }
      top = next;
      frame.restore(top);
      open.forEach(target -> target.exits = outer.get(target));
      misfits.subList(earlierMisfits, misfits.size()).clear();
    }
  }
}
