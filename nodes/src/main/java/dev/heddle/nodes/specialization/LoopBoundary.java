package dev.heddle.nodes.specialization;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.tree.base.HeddleNode;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.tree.base.LoopKernels;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.statement.ForNode;
import dev.heddle.nodes.tree.statement.ReturnNode;
import dev.heddle.nodes.tree.statement.WhileNode;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Closure;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.Scalars;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a loop of ordinary code as a kernel. It takes the variables that the loop reads as
 * arguments, and stores those that it leaves in further arrays.
 */
final class LoopBoundary extends StatementEvaluator {
  /** A larger statement is quicker as a step of its own, on vectors and all cores. */
  private static final long MOST_ELEMENTS = 8192;

  private final KernelEvaluator pe;
  private final IrBuilder ir;
  private final LoopSource loop;
  private final Buffer integers;
  private final List<Buffer> outputs = new ArrayList<>();
  private final List<Long> sizes = new ArrayList<>();
  private final Map<Buffer, Integer> copies = new HashMap<>();
  private final List<Reader> returns = new ArrayList<>();
  private final Map<Integer, Reader> locals = new TreeMap<>();

  /** The first says how the loop has ended: 0, or the number of a {@code return}. */
  private int integerCount = 1;

  /** Gives a value from the launch's arrays; null for a variable that has not been assigned. */
  private interface Reader {
    @Nullable Object read(List<NdArray> arrays);
  }

  LoopBoundary(KernelEvaluator pe, IrBuilder ir, LoopSource loop) {
    super(pe, ir);
    this.pe = pe;
    this.ir = ir;
    this.loop = loop;
    integers = outputs.get(output(ScalarType.I64, 0));
  }

  /** Its first argument is the sequence of a {@code for}. */
  PartialValue evaluate(Signature signature) {
    Activation frame = pe.frame();
    pe.noteCall(frame.code());
    PartialValue sequence = pe.inputs().bind(signature.arguments.getFirst(), "the sequence", null);
    for (int i = 0; i < loop.inputs().size(); i++) {
      int slot = loop.inputs().get(i);
      frame.set(
          slot,
          pe.inputs().bind(signature.arguments.get(i + 1), frame.code().locals().get(slot), null));
    }
    try {
      pe.flow()
          .block(
              Label.Kind.FINISH,
              () -> {
                pe.at(
                    loop.node(),
                    () -> {
                      if (loop.node() instanceof ForNode counted) {
                        forEach(counted, sequence);
                      } else {
                        repeat((WhileNode) loop.node(), () -> {});
                      }
                      return sequence;
                    });
                loop.outputs().forEach(slot -> locals.put(slot, store(frame.get(slot))));
              });
    } catch (ControlFlowBuilder.Ended _) {
      // It fails or goes on for ever, which the IR already says.
    }
    pe.flow().throwFirstMisfit();
    if (pe.carriers().hasSplitArrays()) {
      throw HeddleError.rule("two variables share an array");
    }
    return PartialValue.Static.NONE;
  }

  @Override
  void evaluate(StatementNode statement) {
    if (HeddleNode.unwrap(statement) instanceof ReturnNode node && pe.frame().isOutermost()) {
      returns.add(store(pe.expressions().value(node.value())));
      ir.store(integers, Constant.i64(0), Constant.i64(returns.size()));
      throw pe.flow().exit(Label.Kind.FINISH, PartialValue.Static.NONE);
    }
    super.evaluate(statement);
  }

  void checkWork(List<Operand> factors) {
    if (factors.stream()
            .mapToDouble(factor -> factor instanceof Constant known ? (double) known.bits() : 1)
            .reduce(1, (a, b) -> a * b)
        > MOST_ELEMENTS) {
      throw HeddleError.rule("it works on large arrays");
    }
  }

  private int output(ScalarType type, long size) {
    outputs.add(pe.emitContext().allocate("result", type, Buffer.Space.ARGUMENT, 0, Access.WRITE));
    sizes.add(size);
    return outputs.size() - 1;
  }

  private NdArray arrayOf(int output, List<NdArray> arrays) {
    return arrays.get(pe.inputs().buffers().size() + output);
  }

  private Reader store(PartialValue value) {
    return switch (value) {
      case PartialValue.Unset _ -> _ -> null;
      case PartialValue.Static(Object known) when !(known instanceof KernelDerivatives.Recorded) ->
          _ -> known;
      case PartialValue.Dynamic(Operand operand) -> scalar(operand);
      case View view -> view(view);
      case Compound(Object kind, List<PartialValue> parts) -> {
        List<Reader> readers = parts.stream().map(this::store).toList();
        yield arrays -> {
          @Nullable Object[] read = readers.stream().map(reader -> reader.read(arrays)).toArray();
          return kind instanceof FunctionCode code
              ? new Closure(code, read)
              : MessageEmitter.rebuild(
                  kind, Stream.of(read).map(Objects::requireNonNull).toArray());
        };
      }
      case PartialValue.Choice choice -> {
        ToLongFunction<List<NdArray>> tag = integer(choice.tag());
        Map<Integer, Reader> cases = new HashMap<>();
        choice
            .cases()
            .forEach((number, each) ->
                ir.when(
                    ir.apply(Op.EQ, choice.tag(), VariableSlots.tag(number)),
                    () -> cases.put(number, store(each))));
        yield arrays ->
            Objects.requireNonNull(cases.get((int) tag.applyAsLong(arrays))).read(arrays);
      }
      default -> throw HeddleError.rule("it leaves a value that no array can hold");
    };
  }

  private ToLongFunction<List<NdArray>> integer(Operand operand) {
    int place = integerCount++;
    ir.store(integers, Constant.i64(place), ir.convert(operand, ScalarType.I64));
    return arrays -> arrayOf(0, arrays).load(place);
  }

  private Reader scalar(Operand operand) {
    ScalarType type = operand.type();
    if (!type.isFloat()) {
      ToLongFunction<List<NdArray>> bits = integer(operand);
      return arrays -> Scalars.box(type, bits.applyAsLong(arrays));
    }
    int cell = output(type, 1);
    ir.store(outputs.get(cell), Constant.i64(0), operand);
    return arrays -> {
      ActiveScalar scalar = new ActiveScalar(arrayOf(cell, arrays));
      return pe.fusion().traced().isActive(scalar.cell()) ? scalar : scalar.value();
    };
  }

  private Reader view(View view) {
    List<ToLongFunction<List<NdArray>>> fields =
        VariableSlots.fields(view).stream().map(this::integer).toList();
    Map<Long, Function<List<NdArray>, NdArray>> memories = new HashMap<>();
    for (Buffer buffer : view.buffers()) {
      if (buffer.space() == Buffer.Space.PRIVATE) {
        int copy = copies.computeIfAbsent(buffer, _ -> output(buffer.type(), buffer.size()));
        ir.when(
            ir.apply(Op.EQ, view.which(), Constant.i64(buffer.id())),
            () ->
                pe.emitContext()
                    .forEach(buffer, at -> ir.store(outputs.get(copy), at, ir.load(buffer, at))));
        memories.put((long) buffer.id(), arrays -> arrayOf(copy, arrays));
      } else if (pe.emitContext().isTable(buffer)) {
        throw HeddleError.rule("it leaves one of the prelude's tables");
      } else {
        memories.put((long) buffer.id(), arrays -> arrays.get(buffer.id()));
      }
    }
    return arrays -> {
      long[] known = fields.stream().mapToLong(field -> field.applyAsLong(arrays)).toArray();
      NdArray memory = Objects.requireNonNull(memories.get(known[0])).apply(arrays);
      IntFunction<long[]> everyOther =
          first ->
              IntStream.range(0, view.rank()).mapToLong(axis -> known[first + 2 * axis]).toArray();
      return new ArrayValue(
          memory.view(memory.offset() + known[1], everyOther.apply(2), everyOther.apply(3)));
    };
  }

  List<Buffer> outputs() {
    return outputs;
  }

  List<NdArray> newOutputs() {
    return IntStream.range(0, outputs.size())
        .mapToObj(i -> NdArray.zeros(outputs.get(i).type(), i == 0 ? integerCount : sizes.get(i)))
        .toList();
  }

  LoopKernels.Result decode(List<NdArray> arrays) {
    int ending = (int) arrayOf(0, arrays).load(0);
    List<@Nullable Object> values =
        new ArrayList<@Nullable Object>(
            Collections.<@Nullable Object>nCopies(
                ((HeddleRootNode) loop.node().getRootNode()).locals().size(), null));
    if (ending == 0) {
      locals.forEach((slot, reader) -> values.set(slot, reader.read(arrays)));
    }
    return new LoopKernels.Result(
        values, ending == 0 ? null : returns.get(ending - 1).read(arrays));
  }
}
