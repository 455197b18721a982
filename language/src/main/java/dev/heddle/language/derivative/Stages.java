package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.derivative.Launchable.Layout;
import dev.heddle.language.derivative.Stage.Binding;
import dev.heddle.language.derivative.Stage.Role;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.DebugLevel;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes the stages for one kernel, and the buffers through which they reach their arrays. */
final class Stages {
  private final EmitContext context;
  private final IrBuilder ir;
  private final Launchable source;
  private final Map<Buffer, Binding> bindings = new LinkedHashMap<>();
  private final Map<Buffer, Layout> layouts = new HashMap<>();

  Stages(EmitContext context, Launchable source, Predicate<Buffer> isCopied) {
    this.context = context;
    this.source = source;
    ir = context.ir();
    List<Buffer> arrays = source.kernel().arrays();
    for (int i = 0; i < arrays.size(); i++) {
      bindings.put(
          arrays.get(i),
          new Binding(isCopied.test(arrays.get(i)) ? Role.COPY : Role.ORIGINAL, i, 0, 0));
      layouts.put(arrays.get(i), source.layouts().get(i));
    }
  }

  /** Another way to an original array's elements, or to something in its layout. */
  Buffer alike(Buffer original, Role role, Access access) {
    return add(
        original.name(), original.type(), access, role, numberOf(original), 0, layoutOf(original));
  }

  Buffer scratch(ScalarType type, Access access, Role role, int of, long size) {
    return add(
        "scratch",
        type,
        access,
        role,
        of,
        size,
        role == Role.PER_GROUP || role == Role.CENSUS ? Layout.UNKNOWN : Layout.EXCLUSIVE);
  }

  private Buffer add(
      String name, ScalarType type, Access access, Role role, int of, long size, Layout layout) {
    Buffer buffer = context.allocate(name, type, Buffer.Space.ARGUMENT, 0, access);
    bindings.put(buffer, new Binding(role, of, size, buffer.id()));
    layouts.put(buffer, layout);
    return buffer;
  }

  int numberOf(Buffer original) {
    return source.kernel().arrays().indexOf(original);
  }

  Layout layoutOf(Buffer buffer) {
    return layouts.getOrDefault(buffer, Layout.UNKNOWN);
  }

  /** Emits the work-item's number in the original range. */
  Operand item() {
    Operand number = Constant.i64(0);
    for (int d = 0; d < source.kernel().rank(); d++) {
      number =
          ir.apply(
              Op.ADD,
              ir.apply(Op.MUL, number, ir.temporary(source.extent(d))),
              ir.apply(
                  Op.SUB,
                  ir.input(Expression.Input.Source.INDEX, d),
                  ir.temporary(source.start(d))));
    }
    return number;
  }

  Operand items() {
    return ir.size(
        IntStream.range(0, source.kernel().rank())
            .<Operand>mapToObj(d -> ir.temporary(source.extent(d)))
            .toList());
  }

  /** Emits the number of the work-item's group. */
  Operand group() {
    Operand number = Constant.i64(0);
    for (int d = 0; d < source.kernel().rank(); d++) {
      Operand groups =
          ir.parts(ir.temporary(source.extent(d)), Constant.i64(source.kernel().group().get(d)));
      number =
          ir.apply(
              Op.ADD,
              ir.apply(Op.MUL, number, groups),
              ir.input(Expression.Input.Source.GROUP_ID, d));
    }
    return number;
  }

  /** It takes only the arrays that the body uses. */
  Stage of(List<Statement> body, int over, int tapes, boolean isReproducible) {
    Set<Buffer> used =
        Statement.all(body).stream()
            .flatMap(statement -> statement.buffers().stream())
            .collect(Collectors.toSet());
    List<Buffer> arrays = bindings.keySet().stream().filter(used::contains).toList();
    Kernel kernel = source.kernel();
    return new Stage(
        new Launchable(
            kernelLike(
                kernel,
                over == Stage.ONE_ITEM || over == Stage.LANES ? 1 : kernel.rank(),
                source.entries(tapes).index(),
                arrays,
                body),
            arrays.stream().map(this::layoutOf).toList(),
            isReproducible),
        arrays.stream().map(array -> Objects.requireNonNull(bindings.get(array))).toList(),
        over);
  }

  static Kernel kernelLike(
      Kernel kernel, int rank, int words, List<Buffer> arrays, List<Statement> body) {
    return new Kernel(
        kernel.name(),
        kernel.definition(),
        rank,
        kernel.group(),
        words,
        arrays,
        kernel.ofElements(),
        kernel.lanes(),
        kernel.fastMath(),
        DebugLevel.LINES,
        kernel.functions(),
        body);
  }
}
