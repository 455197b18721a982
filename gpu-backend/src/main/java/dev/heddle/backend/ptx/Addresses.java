package dev.heddle.backend.ptx;

import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Emits the addresses of the arguments' elements, each in one instruction or none.
 *
 * <p>One that lies a constant or a few strides away from an earlier one is computed from that. Any
 * other offset that fits 32 bits is hidden from LLVM, which would take it apart into sums of 64
 * bits, and step a pointer through a loop for each.
 */
final class Addresses {
  /** How many earlier accesses are tried. */
  private static final int REMEMBERED = 32;

  private static final int MOST_STRIDES = 64;

  private final LlvmBuilder code;
  private final Predicate<Variable> isNarrow;
  private final Predicate<Buffer> isSteady;

  /** The narrow variables that hold a word of the launch, by their values. */
  private final Map<SymbolicOffset, Variable> words = new HashMap<>();

  private final Map<Operand, SymbolicOffset> values = new HashMap<>();
  private final List<Earlier> earlier = new ArrayList<>();

  /** By the variable that {@link #plan} has given an access for its offset. */
  private final Map<Operand, Route> routes = new HashMap<>();

  private final Map<Operand, String> pointers = new HashMap<>();
  private int unknowns;

  private record Earlier(Buffer buffer, SymbolicOffset value, Variable offset) {}

  /** So many strides and elements on from an earlier access, or else from the array's start. */
  private record Route(
      @Nullable Variable from, @Nullable Variable stride, long strides, long elements) {}

  Addresses(LlvmBuilder code, Predicate<Variable> isNarrow, Predicate<Buffer> isSteady) {
    this.code = code;
    this.isNarrow = isNarrow;
    this.isSteady = isSteady;
  }

  /** Gives the kernel to emit, once and with one lane. */
  Kernel plan(Kernel kernel) {
    return kernel.withBody(plan(kernel.body(), new IrBuilder(kernel)));
  }

  private List<Statement> plan(List<Statement> body, IrBuilder ir) {
    List<Statement> result = new ArrayList<>();
    List<Statement> outer = ir.redirect(result);
    int inScope = earlier.size();
    for (Statement statement : body) {
      ir.moveTo(statement.site());
      switch (statement) {
        case Statement.Store s when !s.buffer().access().accumulates() ->
            ir.store(s.buffer(), route(s.buffer(), s.offset(), ir), s.value());
        case Statement.Assign(Variable target, Expression.Load load, Site site) -> {
          Operand offset = route(load.buffer(), load.offset(), ir);
          ir.emit(
              new Statement.Assign(
                  target, new Expression.Load(load.buffer(), offset, List.of()), site));
          values.remove(target);
        }
        case Statement.Assign s -> {
          ir.emit(s);
          follow(s);
        }
        default -> {
          List<Variable> assigned = Statement.assigned(List.of(statement));
          ir.emit(
              statement.mapBodies(inner -> {
                assigned.forEach(values::remove);
                return plan(inner, ir);
              }));
          assigned.forEach(values::remove);
        }
      }
    }
    earlier.subList(inScope, earlier.size()).clear();
    ir.redirect(outer);
    return result;
  }

  private SymbolicOffset valueOf(Operand operand) {
    return operand instanceof Constant constant
        ? SymbolicOffset.of(constant.bits())
        : values.computeIfAbsent(operand, _ -> SymbolicOffset.unknown(unknowns++));
  }

  private void follow(Statement.Assign assign) {
    Variable target = assign.target();
    if (target.type() != ScalarType.I64) {
      return;
    }
    List<Operand> operands = assign.operands();
    Op op = assign.value() instanceof Expression.Apply apply ? apply.operation().op() : null;
    SymbolicOffset value = null;
    if (assign.value() instanceof Expression.Copy) {
      value = valueOf(operands.getFirst());
    } else if (op == Op.ADD || op == Op.SUB) {
      value = valueOf(operands.getFirst()).plus(op == Op.ADD ? 1 : -1, valueOf(operands.getLast()));
    } else if (op == Op.MUL) {
      value = valueOf(operands.getFirst()).times(valueOf(operands.getLast()));
    }
    values.remove(target);
    if (value != null && value.isSmall()) {
      values.put(target, value);
    }
    if (assign.value() instanceof Expression.Input input
        && input.source() == Expression.Input.Source.ARGUMENT
        && target.role() == Variable.Role.TEMPORARY
        && isNarrow.test(target)) {
      words.put(valueOf(target), target);
    }
  }

  private Operand route(Buffer buffer, Operand given, IrBuilder ir) {
    if (buffer.space() != Buffer.Space.ARGUMENT
        || !(given instanceof Variable variable && isNarrow.test(variable))) {
      return given;
    }
    SymbolicOffset value = valueOf(given);
    Variable offset = ir.temporary(new Expression.Copy(given));
    routes.put(
        offset,
        earlier.reversed().stream()
            .limit(REMEMBERED)
            .filter(other -> other.buffer.equals(buffer))
            .flatMap(other -> Stream.ofNullable(routeFrom(other, value)))
            .min(Comparator.comparing(route -> route.stride != null))
            .orElse(new Route(null, null, 0, 0)));
    earlier.add(new Earlier(buffer, value, offset));
    return offset;
  }

  /** LLVM cannot tell what a pointer from a stride may alias, so only a steady buffer gets one. */
  private @Nullable Route routeFrom(Earlier other, SymbolicOffset value) {
    SymbolicOffset gap = value.plus(-1, other.value);
    SymbolicOffset rest = gap.plus(-1, SymbolicOffset.of(gap.constant()));
    if (rest.terms().isEmpty()) {
      return new Route(other.offset, null, 0, gap.constant());
    }
    Map.Entry<List<Integer>, Long> term = rest.terms().entrySet().iterator().next();
    Variable stride = words.get(new SymbolicOffset(Map.of(term.getKey(), 1L)));
    long strides = term.getValue();
    return stride != null
            && rest.terms().size() == 1
            && -MOST_STRIDES <= strides
            && strides <= MOST_STRIDES
            && isSteady.test(other.buffer)
        ? new Route(other.offset, stride, strides, gap.constant())
        : null;
  }

  /** Null for an offset that has no route. {@code variables} gives an operand's value. */
  @Nullable String emit(
      String base, ScalarType type, Operand offset, Function<Operand, Value> variables) {
    Route route = routes.get(offset);
    if (route == null) {
      return null;
    }
    String pointer;
    if (route.from == null) {
      String hidden = assembly("i32", "mov.b32 $0, $1;", "=r,r", narrowed(variables.apply(offset)));
      pointer = code.element(base, type, new Value(hidden, ScalarType.I32, 1));
    } else {
      pointer = Objects.requireNonNull(pointers.get(route.from));
      if (route.stride != null) {
        String global = pointer.substring(0, pointer.lastIndexOf(' '));
        // ptxas makes one instruction of these two, but two of a `mad.wide`.
        String step =
            "{ .reg .b64 t; mul.wide.s32 t, $1, %d; add.s64 $0, $2, t; }"
                .formatted(route.strides * type.bytes());
        pointer =
            global
                + " "
                + assembly(
                    global,
                    step,
                    "=l,r,l",
                    narrowed(variables.apply(route.stride)) + ", " + pointer);
      }
      pointer = code.element(pointer, type, Value.i64(route.elements));
    }
    pointers.put(offset, pointer);
    return pointer;
  }

  private String narrowed(Value value) {
    return code.cast("trunc", value, ScalarType.I32).typed();
  }

  private String assembly(String type, String instruction, String constraints, String operands) {
    return code.let(
        "call %s asm \"%s\", \"%s\"(%s) memory(none) nounwind willreturn"
            .formatted(type, instruction, constraints, operands));
  }
}
