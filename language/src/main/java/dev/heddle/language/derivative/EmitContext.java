package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What derivatives need of the partial evaluator that has made their IR. Its operations define the
 * math that they use.
 */
public interface EmitContext extends Algebra<Operand> {
  IrBuilder ir();

  /** With an id of its own. */
  Buffer allocate(String name, ScalarType type, Buffer.Space space, int size, Access access);

  /** Emits a check of {@code 0 <= index < length}, at the builder's site. */
  void checkIndex(Operand index, Operand length, Supplier<HeddleError> error);

  /** The array of a table that the prelude's code reads. */
  NdArray table(Buffer buffer);

  /** All that have been defined so far. */
  List<MathFunction> functions();

  @Override
  default Operand constant(ScalarType type, long bits) {
    return new Constant(type, bits);
  }

  @Override
  default @Nullable Constant known(Operand value) {
    return value instanceof Constant constant ? constant : null;
  }

  @Override
  default ScalarType type(Operand value) {
    return value.type();
  }

  default Operand add(Operand a, Operand b) {
    return apply(Operation.of(Op.ADD, a.type()), List.of(a, b));
  }

  /** Another buffer of the same size. */
  default Buffer allocateLike(Buffer buffer, Access access) {
    return allocate(buffer.name(), buffer.type(), buffer.space(), buffer.size(), access);
  }

  /** Emits the code for each offset of a private buffer. */
  default void forEach(Buffer buffer, Consumer<Operand> body) {
    ir().forEach(List.of(Constant.i64(buffer.size())), at -> body.accept(at.getFirst()));
  }

  /** What a sum starts from: -0.0, which LLVM knows to change nothing. */
  static Constant noTerms(ScalarType type) {
    return new Constant(type, GroupScan.identity(Op.ADD, type));
  }
}
