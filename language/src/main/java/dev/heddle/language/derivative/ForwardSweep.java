package dev.heddle.language.derivative;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Emits the whole body, or one iteration of a loop, so that a {@link ReverseSweep} can follow it.
 */
final class ForwardSweep extends Copier {
  /** Longer arithmetic on integers is kept, and not repeated. */
  private static final int MOST_REPEATED = 24;

  private final ReverseMode mode;
  private final Nesting nesting;
  private final @Nullable ForwardSweep outer;
  private final @Nullable TapedLoop loop;
  private final Operand iteration;

  /** Gives a value to each variable that only some paths assign. */
  private final List<Statement> start = new ArrayList<>();

  private final Map<Operand, Variable> kept = new HashMap<>();
  private final IdentityHashMap<Statement, Variable> passed = new IdentityHashMap<>();
  private final IdentityHashMap<Statement, TapedLoop> loops = new IdentityHashMap<>();
  private final IdentityHashMap<Statement, Label> redirected = new IdentityHashMap<>();
  private Function<Expression.Input, @Nullable Operand> inputs = _ -> null;

  /** The loop directly inside that is being copied. */
  private @Nullable TapedLoop filling;

  private boolean isConditional;
  private boolean isInReduction;

  /** {@code loop} is null for the whole body. */
  ForwardSweep(
      ReverseMode mode, @Nullable ForwardSweep outer, @Nullable TapedLoop loop, Operand iteration) {
    super(mode.context.ir());
    this.mode = mode;
    this.outer = outer;
    this.loop = loop;
    this.iteration = iteration;
    nesting = mode.replay.nesting();
    endsWorkItem = false;
    if (outer != null) {
      inputs = outer.inputs;
    }
  }

  /** Inputs for which it gives null stay. */
  void replaceInputs(Function<Expression.Input, @Nullable Operand> replacements) {
    inputs = replacements;
  }

  void redirect(Statement exit, Label target) {
    redirected.put(exit, target);
  }

  void run(List<Statement> body) {
    Label end = new Label(Label.Kind.CONTINUE);
    // An exit from the loop ends only this iteration, whose reverse is still to come.
    if (loop != null) {
      for (Statement around = nesting.parent(loop.statement());
          around != null;
          around = nesting.parent(around)) {
        if (around instanceof Statement.Block block) {
          labels.put(block.label(), end);
        }
      }
    }
    List<Statement> copy = copied(body);
    start.forEach(ir::emit);
    ir.emit(new Statement.Block(end, copy, ir.site()));
  }

  @Override
  Operand read(Operand original) {
    return outer == null || names.containsKey(original)
        ? super.read(original)
        : outer.value(original);
  }

  @Override
  Buffer buffer(Buffer original) {
    return outer == null || buffers.containsKey(original)
        ? super.buffer(original)
        : outer.buffer(original);
  }

  /** The value that an operand has had, for code that comes after the sweep. */
  Operand value(Operand original) {
    Variable slot = kept.get(original);
    if (slot == null) {
      return read(original);
    }
    // A slot would hide from the targets that an index is linear.
    return repeatedSize(original, 0) <= MOST_REPEATED ? repeated(original) : ir.snapshot(slot);
  }

  private Operand repeated(Operand original) {
    Expression expression =
        ((Statement.Assign) Objects.requireNonNull(mode.replay.definitionOf(original))).value();
    Operand replacement = expression instanceof Expression.Input input ? inputs.apply(input) : null;
    return replacement != null
        ? replacement
        : expression instanceof Expression.Copy(Operand source)
            ? ir.snapshot(value(source))
            : ir.temporary(expression.map(this::value));
  }

  private int repeatedSize(Operand original, int soFar) {
    if (!kept.containsKey(original) || soFar > MOST_REPEATED) {
      return soFar;
    }
    boolean isRepeatable =
        !original.type().isFloat()
            && mode.replay.definitionOf(original) instanceof Statement.Assign assign
            && switch (assign.value()) {
              case Expression.Input _ -> true;
              case Expression.Copy(Operand source) ->
                  !(source instanceof Variable)
                      || Normalization.isTemporary(source)
                      || (loop != null && loop.statement().defined().contains(source));
              case Expression.Apply apply -> !apply.operation().first().isFloat();
              default -> false;
            };
    if (!isRepeatable) {
      return soFar == 0 ? Integer.MAX_VALUE : soFar;
    }
    int size = soFar + 1;
    for (Operand operand : Objects.requireNonNull(mode.replay.definitionOf(original)).operands()) {
      size = repeatedSize(operand, size);
    }
    return size;
  }

  /**
   * Whether the work-item has gone on after a statement that it could have left by an exit; null
   * for any other.
   */
  @Nullable Variable passed(Statement statement) {
    return passed.get(statement);
  }

  TapedLoop tapedLoop(Statement statement) {
    return Objects.requireNonNull(loops.get(statement));
  }

  /** Null for the whole body. */
  @Nullable Statement scope() {
    return loop == null ? null : loop.statement();
  }

  /** A variable that is 0 on the paths that do not assign it. */
  Variable slot(ScalarType type) {
    List<Statement> here = ir.redirect(start);
    Variable slot = ir.slot(new Constant(type, 0));
    ir.redirect(here);
    return slot;
  }

  @Override
  void copy(List<Statement> body) {
    boolean wasConditional = isConditional;
    for (int i = 0; i < body.size(); i++) {
      Statement statement = body.get(i);
      ir.moveTo(statement.site());
      copy(statement);
      if (filling == null && !isInReduction && i < body.size() - 1 && nesting.mayExit(statement)) {
        passed.put(statement, slot(ScalarType.BOOL));
        ir.assign(Objects.requireNonNull(passed.get(statement)), Constant.TRUE);
        isConditional = true;
      }
    }
    isConditional = wasConditional;
  }

  @Override
  void copy(Statement statement) {
    if (isInReduction) {
      copyPlain(statement);
    } else if (statement.isLoop() && filling == null) {
      filling = new TapedLoop(mode, this, statement);
      loops.put(statement, filling);
      filling.forward();
      filling = null;
    } else if (!isSkipped(statement)) {
      copyOrLookUp(statement);
      if (filling == null && isConditional) {
        statement.defined().stream()
            .limit(statement instanceof Statement.Reduce ? 1 : Long.MAX_VALUE)
            .filter(Normalization::isTemporary)
            .forEach(this::keep);
      }
    }
  }

  private void keep(Variable temporary) {
    Variable slot = slot(temporary.type());
    ir.assign(slot, read(temporary));
    kept.put(temporary, slot);
  }

  /** A second run neither waits nor changes memory whose loads have been logged. */
  private boolean isSkipped(Statement statement) {
    Buffer buffer = statement.touched();
    return mode.replay.isDropped(statement)
        || (loop != null && statement instanceof Statement.Barrier)
        || (buffer != null
            && Replay.changes(statement)
            && repeating()
                .anyMatch(sweep ->
                    mode.replay.treatment(buffer, Objects.requireNonNull(sweep.scope()))
                        == Replay.Treatment.LOGGED));
  }

  /** This sweep and those around it, if they are iterations. */
  private Stream<ForwardSweep> repeating() {
    return outer == null ? Stream.empty() : Stream.concat(Stream.of(this), outer.repeating());
  }

  /** The loop around this sweep that has logged the statement's results, if one has. */
  @Nullable TapedLoop logOf(Statement statement) {
    Statement logging = mode.replay.loggingLoop(statement);
    return logging == null
        ? null
        : repeating()
            .filter(sweep -> Nesting.isSame(sweep.scope(), logging))
            .findFirst()
            .map(sweep -> Objects.requireNonNull(sweep.loop))
            .orElse(null);
  }

  private void copyOrLookUp(Statement statement) {
    TapedLoop log = logOf(statement);
    if (log != null) {
      ir.assign(define(statement.defined().getFirst()), log.lookUp(statement, this, iteration));
      return;
    }
    boolean wasConditional = isConditional;
    isConditional |= statement instanceof Statement.If;
    isInReduction = statement instanceof Statement.Reduce;
    copyPlain(statement);
    isInReduction = false;
    isConditional = wasConditional;
    if (filling != null
        && Nesting.isSame(mode.replay.loggingLoop(statement), filling.statement())) {
      filling.log(statement);
    }
  }

  private void copyPlain(Statement statement) {
    Operand replacement =
        statement instanceof Statement.Assign(var _, Expression.Input input, var _)
            ? inputs.apply(input)
            : null;
    if (replacement != null) {
      ir.assign(define(statement.defined().getFirst()), replacement);
    } else if (redirected.containsKey(statement)) {
      ir.emit(
          new Statement.Exit(Objects.requireNonNull(redirected.get(statement)), statement.site()));
    } else if (mode.isLast) {
      copyForLastTime(statement);
    } else {
      super.copy(statement);
    }
  }
}
