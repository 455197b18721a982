package dev.heddle.language.ir;

import dev.heddle.language.scalar.AtomicOp;
import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The right side of an assignment. None of them can fail: checks are statements. */
public sealed interface Expression {
  ScalarType type();

  List<Operand> operands();

  Expression map(UnaryOperator<Operand> replace);

  /** Whether it must run even if nothing reads its value. */
  default boolean hasEffect() {
    return this instanceof Atomic || this instanceof Collective;
  }

  record Copy(Operand source) implements Expression {
    @Override
    public ScalarType type() {
      return source.type();
    }

    @Override
    public List<Operand> operands() {
      return List.of(source);
    }

    @Override
    public Expression map(UnaryOperator<Operand> replace) {
      return new Copy(replace.apply(source));
    }
  }

  record Apply(Operation operation, List<Operand> operands) implements Expression {
    @Override
    public ScalarType type() {
      return operation.result();
    }

    @Override
    public Expression map(UnaryOperator<Operand> replace) {
      return new Apply(operation, operands.stream().map(replace).toList());
    }

    /** The result if every operand is a constant, else null. Math folds once it is expanded. */
    public @Nullable Constant fold() {
      if (operation.op().isMathFunction()) {
        return null;
      }
      long[] bits = new long[3];
      for (int i = 0; i < operands.size(); i++) {
        if (!(operands.get(i) instanceof Constant constant)) {
          return null;
        }
        bits[i] = constant.bits();
      }
      return new Constant(type(), operation.apply(bits[0], bits[1], bits[2]));
    }
  }

  /** A value that the launch supplies: word number {@code index}, or that of one dimension. */
  record Input(Source source, int index, ScalarType type) implements Expression {
    /** Which value. */
    public enum Source {
      ARGUMENT,
      INDEX,
      LOCAL_ID,
      GROUP_ID,
      RANGE_SIZE,
      /** The work-item's place in its vector. */
      LANE,
      /** Of the first element of the argument buffer with this id. Only a CPU has it. */
      ADDRESS,
      /** In the group. Only for a target whose vectors each lie in one subgroup. */
      SUBGROUP_ID
    }

    @Override
    public List<Operand> operands() {
      return List.of();
    }

    @Override
    public Expression map(UnaryOperator<Operand> replace) {
      return this;
    }
  }

  /** The element at {@code offset} plus each index times its stride. */
  record Load(Buffer buffer, Operand offset, List<Subscript> subscripts) implements Expression {
    @Override
    public ScalarType type() {
      return buffer.type();
    }

    @Override
    public List<Operand> operands() {
      return Subscript.after(List.of(offset), subscripts);
    }

    @Override
    public Expression map(UnaryOperator<Operand> replace) {
      return new Load(buffer, replace.apply(offset), Subscript.map(subscripts, replace));
    }
  }

  /** The scalar that was last shown in a place, unless a debugger has changed it since. */
  record Recall(Place place, ScalarType type) implements Expression {
    @Override
    public List<Operand> operands() {
      return List.of();
    }

    @Override
    public Expression map(UnaryOperator<Operand> replace) {
      return this;
    }
  }

  /** Gives the element's old value. The operands are its offset, then the operation's values. */
  record Atomic(AtomicOp op, Buffer buffer, List<Operand> operands) implements Expression {
    @Override
    public ScalarType type() {
      return buffer.type();
    }

    @Override
    public Expression map(UnaryOperator<Operand> replace) {
      return new Atomic(op, buffer, operands.stream().map(replace).toList());
    }
  }

  /** Takes a value from each work-item of its scope that has not returned, and is their barrier. */
  sealed interface Collective extends Expression {
    Operand value();

    default ExecutionScope scope() {
      return ExecutionScope.SUBGROUP;
    }

    @Override
    default ScalarType type() {
      return value().type();
    }

    @Override
    default List<Operand> operands() {
      return List.of(value());
    }
  }

  /** Combines the values in the order of {@link GroupScan}. */
  record Combine(ExecutionScope scope, Op op, boolean isScan, Operand value) implements Collective {
    @Override
    public Expression map(UnaryOperator<Operand> replace) {
      return new Combine(scope, op, isScan, replace.apply(value));
    }
  }

  /** A bit for each lane of the subgroup whose value is true. */
  record Ballot(Operand value) implements Collective {
    @Override
    public ScalarType type() {
      return ScalarType.U32;
    }

    @Override
    public Expression map(UnaryOperator<Operand> replace) {
      return new Ballot(replace.apply(value));
    }
  }

  /** The value in a lane from 0 to 31 of the subgroup; any value if that lane takes no part. */
  record Shuffle(Operand value, Operand lane) implements Collective {
    @Override
    public List<Operand> operands() {
      return List.of(value, lane);
    }

    @Override
    public Expression map(UnaryOperator<Operand> replace) {
      return new Shuffle(replace.apply(value), replace.apply(lane));
    }
  }
}
