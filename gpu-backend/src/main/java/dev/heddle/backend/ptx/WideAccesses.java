package dev.heddle.backend.ptx;

import dev.heddle.language.array.Shapes;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.pass.UniformityAnalysis;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the kernels whose threads can run four neighbouring work-items with 16-byte accesses: those
 * without loops or long branches, in which each access is uniform, or consecutive from a multiple
 * of four.
 */
public final class WideAccesses {
  public static final int LANES = 4;
  static final int ALIGNMENT = 16;

  /** In statements. */
  private static final int LONGEST_BRANCH = 12;

  private final UniformityAnalysis lanes;
  private final int lastIndex;
  private final Map<Operand, Expression> definitions = new HashMap<>();

  /** The launch's words, such as strides, that must be multiples of four. */
  private final Set<Integer> multiples = new HashSet<>();

  /** The variables that a branch assigns. */
  private final Set<Operand> chosen = new HashSet<>();

  private boolean gains;

  private WideAccesses(Kernel kernel) {
    lanes = new UniformityAnalysis(kernel, false);
    lastIndex = kernel.rank() - 1;
  }

  /** Null if the kernel cannot be widened. */
  static @Nullable WideAccesses of(Kernel kernel) {
    WideAccesses widening = new WideAccesses(kernel);
    return kernel.group().isEmpty()
            && kernel.body().stream().allMatch(widening::admits)
            && widening.gains
        ? widening
        : null;
  }

  /** A failing lane would be picked out of a vector through local memory, so it must be linear. */
  private boolean admits(Statement statement) {
    return switch (statement) {
      case Statement.Assign s ->
          definitions.put(s.target(), s.value()) == null && isPlain(s) && admitsAccess(s);
      case Statement.Store s -> admitsAccess(s);
      case Statement.If s -> admitsBranch(s);
      case Statement.Check _, Statement.CheckIndex _ ->
          statement.operands().stream().noneMatch(lanes::isVarying);
      default -> false;
    };
  }

  /** A short one that only computes becomes a select. */
  private boolean admitsBranch(Statement.If branch) {
    List<Statement> all = Statement.all(List.of(branch));
    chosen.addAll(Statement.assigned(all));
    return all.size() <= LONGEST_BRANCH
        && all.stream()
            .allMatch(each ->
                each instanceof Statement.If
                    || (each instanceof Statement.Assign s && s.touched() == null && isPlain(s)));
  }

  private boolean isPlain(Statement.Assign assign) {
    Variable target = assign.target();
    return !assign.value().hasEffect()
        && (!lanes.isVarying(target)
            || target.type() == ScalarType.BOOL
            || target.type().bytes() >= 4);
  }

  private boolean admitsAccess(Statement statement) {
    Buffer buffer = statement.touched();
    if (buffer == null) {
      return true;
    }
    Operand offset = statement.operands().getFirst();
    if (buffer.space() != Buffer.Space.ARGUMENT || buffer.access().accumulates()) {
      return false;
    }
    if (lanes.isUniform(offset)) {
      return statement instanceof Statement.Assign;
    }
    gains = true;
    return lanes.stride(offset) == 1 && buffer.type().bytes() >= 4 && isMultiple(offset, 0);
  }

  private boolean isMultiple(Operand operand, int depth) {
    if (operand instanceof Constant || chosen.contains(operand) || depth > 2 * Shapes.MAX_RANK) {
      return operand instanceof Constant constant && constant.bits() % LANES == 0;
    }
    return switch (Objects.requireNonNull(definitions.get(operand))) {
      case Expression.Copy copy -> isMultiple(copy.source(), depth + 1);
      case Expression.Input input when input.source() == Expression.Input.Source.ARGUMENT -> {
        multiples.add(input.index());
        yield true;
      }
      case Expression.Input input ->
          input.source() == Expression.Input.Source.INDEX && input.index() == lastIndex;
      case Expression.Apply(Operation operation, List<Operand> both) ->
          switch (operation.op()) {
            case ADD, SUB ->
                isMultiple(both.getFirst(), depth + 1) && isMultiple(both.getLast(), depth + 1);
            case MUL ->
                isMultiple(both.getLast(), depth + 1) || isMultiple(both.getFirst(), depth + 1);
            default -> false;
          };
      default -> false;
    };
  }

  /** Every storage starts on a multiple of {@link #ALIGNMENT} on the device. */
  boolean allows(Launch launch, List<Buffer> arrays) {
    return launch.starts()[lastIndex] % LANES == 0
        && multiples.stream().allMatch(word -> launch.words()[word] % LANES == 0)
        && arrays.stream()
            .allMatch(array ->
                launch.arrays().get(array.id()).offset() * array.type().bytes() % ALIGNMENT == 0);
  }
}
