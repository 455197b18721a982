package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.derivative.EmitContext;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Lets derivatives emit code through a kernel's evaluator. */
final class KernelEmitContext implements EmitContext {
  private final KernelEvaluator pe;
  private final IrBuilder ir;
  private final Map<Buffer, NdArray> tables = new LinkedHashMap<>();

  KernelEmitContext(KernelEvaluator pe, IrBuilder ir) {
    this.pe = pe;
    this.ir = ir;
  }

  @Override
  public IrBuilder ir() {
    return ir;
  }

  @Override
  public Operand apply(Operation operation, List<Operand> operands) {
    return pe.scalars().emit(operation, operands);
  }

  @Override
  public Buffer allocate(
      String name, ScalarType type, Buffer.Space space, int size, Access access) {
    return new Buffer(
        pe.memory().allocate(type, space, size).id(), name, type, space, size, access);
  }

  @Override
  public void checkIndex(Operand index, Operand length, Supplier<HeddleError> error) {
    pe.messages().checkAlways(index, length, _ -> error.get());
  }

  /** A view of one of the prelude's constant arrays. */
  PartialValue.View table(NdArray array) {
    Buffer buffer =
        tables.entrySet().stream()
            .filter(known -> known.getValue().isSameView(array))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElseGet(
                () -> allocate("table", array.type(), Buffer.Space.ARGUMENT, 0, Access.READ));
    tables.put(buffer, array);
    return MemoryOperations.whole(buffer, array.shape());
  }

  boolean isTable(Buffer buffer) {
    return tables.containsKey(buffer)
        || (buffer.access() == Access.READ && pe.inputs().isPrelude(buffer));
  }

  @Override
  public NdArray table(Buffer buffer) {
    return Objects.requireNonNull(tables.get(buffer), buffer.name());
  }

  @Override
  public List<MathFunction> functions() {
    return pe.scalars().functions();
  }
}
