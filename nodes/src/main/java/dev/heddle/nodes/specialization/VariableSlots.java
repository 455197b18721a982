package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.specialization.PartialValue.Choice;
import dev.heddle.nodes.specialization.PartialValue.Compound;
import dev.heddle.nodes.specialization.PartialValue.Conflict;
import dev.heddle.nodes.specialization.PartialValue.Static;
import dev.heddle.nodes.specialization.PartialValue.View;
import dev.heddle.nodes.value.ComplexType;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.TypeValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The IR variables behind one local, or behind a result on which paths meet: an 8-bit discriminant,
 * a payload for each scalar type, and the same for each part of a compound.
 *
 * <p>Every assignment stores here. The evaluator reads from here only what differs between paths,
 * and dead code removal drops the rest, so a variable of one type costs no discriminant.
 */
final class VariableSlots {
  static final int UNSET = 0;
  private static final int FIRST_SCALAR = 1;
  private static final int FIRST_COMPLEX = FIRST_SCALAR + ScalarType.values().length;
  private static final int NONE = FIRST_COMPLEX + ComplexType.values().length;
  private static final int FIRST_TYPE = NONE + 1;
  private static final int FIRST_COMPLEX_TYPE = FIRST_TYPE + ScalarType.values().length;
  private static final int OTHER = FIRST_COMPLEX_TYPE + ComplexType.values().length;
  private static final int FIRST_KIND = OTHER + 1;

  private final IrBuilder ir;
  private final String name;
  private final List<Statement> start;
  private final Map<String, Variable> variables = new HashMap<>();
  private final @Nullable List<Object> kinds;
  private final boolean mixesAll;

  /** Variables are zeroed in {@code start}. */
  private VariableSlots(
      IrBuilder ir,
      String name,
      List<Statement> start,
      @Nullable List<Object> kinds,
      boolean mixesAll) {
    this.ir = ir;
    this.name = name;
    this.start = start;
    this.kinds = kinds;
    this.mixesAll = mixesAll;
  }

  /**
   * Given {@code strings}, which numbers them, it can choose between strings at run time; only
   * messages may.
   */
  static VariableSlots inKernel(
      IrBuilder ir, String name, List<Statement> start, @Nullable List<Object> strings) {
    return new VariableSlots(ir, name, start, strings, false);
  }

  /** These hold any mixture of values. {@code kinds} numbers all but the scalars. */
  static VariableSlots inUnit(
      IrBuilder ir, String name, List<Statement> start, List<Object> kinds) {
    return new VariableSlots(ir, name, start, kinds, true);
  }

  int tagOf(PartialValue value) {
    Operand scalar = value.scalar();
    if (scalar != null) {
      return FIRST_SCALAR + scalar.type().ordinal();
    }

    return switch (value) {
      case PartialValue.Unset _ -> UNSET;
      case Static(None _) -> NONE;
      case Compound(PartialValue.Complex kind, var _) when kind.rank() == 0 ->
          FIRST_COMPLEX + kind.type().ordinal();
      case Static(ComplexType type) -> FIRST_COMPLEX_TYPE + type.ordinal();
      case Static(TypeValue type) -> FIRST_TYPE + type.type().ordinal();
      default -> mixesAll || value instanceof Static(String _) ? numbered(value) : OTHER;
    };
  }

  private int numbered(PartialValue value) {
    if (kinds == null) {
      return OTHER;
    }
    Object kind = WordLayout.of(value).family();
    if (!kinds.contains(kind) && FIRST_KIND + kinds.size() < 256) {
      kinds.add(kind);
    }
    if (!kinds.contains(kind) && mixesAll) {
      throw new Refusal("its variables hold too many kinds of value");
    }
    return kinds.contains(kind) ? FIRST_KIND + kinds.indexOf(kind) : OTHER;
  }

  /** Each kind of value that a variable may hold has parts of its own. */
  private String within(String path, PartialValue value) {
    return mixesAll ? path + "." + tagOf(value) : path;
  }

  static Constant tag(int tag) {
    return new Constant(ScalarType.U8, tag);
  }

  void store(PartialValue value) {
    store(name, value);
  }

  private void store(String path, PartialValue value) {
    ir.assign(
        discriminant(path + ".tag", ScalarType.U8),
        value instanceof Choice choice ? choice.tag() : tag(tagOf(value)));
    for (PartialValue each : cases(value).values()) {
      Operand scalar = each.scalar();
      if (scalar != null) {
        ir.assign(payload(path, scalar.type()), scalar);
      } else if (each instanceof Compound compound) {
        for (int i = 0; i < compound.parts().size(); i++) {
          store(within(path, each) + "." + i, compound.parts().get(i));
        }
      } else if (each instanceof View view) {
        List<Operand> fields = fields(view);
        for (int i = 0; i < fields.size(); i++) {
          ir.assign(field(within(path, each), i), fields.get(i));
        }
      } else if (each instanceof PartialValue.Opaque opaque) {
        ir.assign(field(within(path, each), 0), opaque.handle());
      }
    }
  }

  /** What is known where two paths meet, each having stored its value here. */
  PartialValue join(PartialValue a, PartialValue b) {
    return join(name, a, b);
  }

  private PartialValue join(String path, PartialValue a, PartialValue b) {
    if (a instanceof Conflict || a.equals(b)) {
      return a;
    }
    if (b instanceof Conflict) {
      return b;
    }
    SortedMap<Integer, PartialValue> left = cases(a);
    SortedMap<Integer, PartialValue> right = cases(b);
    SortedMap<Integer, PartialValue> joined = new TreeMap<>();
    left.forEach((tag, value) ->
        joined.put(
            tag,
            right.containsKey(tag)
                ? joinAlike(path, value, Objects.requireNonNull(right.get(tag)))
                : resident(path, value)));
    right.forEach((tag, value) -> joined.computeIfAbsent(tag, _ -> resident(path, value)));
    PartialValue first = null;
    int family = 0;
    for (Map.Entry<Integer, PartialValue> entry : joined.tailMap(UNSET + 1).entrySet()) {
      int tag = entry.getKey();
      int next = tag <= NONE ? FIRST_SCALAR : tag < OTHER ? FIRST_TYPE : OTHER;
      if (entry.getValue() instanceof Conflict) {
        return entry.getValue();
      }
      // The type of none is none, so none goes with scalars and with types.
      boolean fits =
          first == null
              || (next == family
                  && (next != OTHER || (first.isText() && entry.getValue().isText())))
              || (first.equals(Static.NONE) && next == FIRST_TYPE);
      if (!fits && !mixesAll && first != null) {
        return conflict(first, entry.getValue());
      }
      first = entry.getValue();
      family = next;
    }
    return joined.size() == 1
        ? joined.firstEntry().getValue()
        : new Choice(discriminant(path + ".tag", ScalarType.U8), joined);
  }

  private PartialValue joinAlike(String path, PartialValue a, PartialValue b) {
    Operand scalar = a.scalar();
    if (a.equals(b)) {
      return resident(path, a);
    } else if (scalar != null) {
      return new PartialValue.Dynamic(payload(path, scalar.type()));
    } else if (a instanceof Compound x
        && b instanceof Compound y
        && x.kind().equals(y.kind())
        && x.parts().size() == y.parts().size()) {
      List<PartialValue> parts =
          IntStream.range(0, x.parts().size())
              .mapToObj(i -> join(within(path, a) + "." + i, x.parts().get(i), y.parts().get(i)))
              .toList();
      return parts.stream()
          .filter(Conflict.class::isInstance)
          .findFirst()
          .orElse(new Compound(x.kind(), parts));
    } else if (a instanceof View x
        && b instanceof View y
        && x.type() == y.type()
        && x.rank() == y.rank()) {
      List<Operand> left = fields(x);
      List<Operand> right = fields(y);
      return view(
          Stream.concat(x.buffers().stream(), y.buffers().stream()).distinct().toList(),
          IntStream.range(0, left.size())
              .<Operand>mapToObj(
                  i -> left.get(i).equals(right.get(i)) ? left.get(i) : field(within(path, a), i))
              .toList());
    } else if (a instanceof PartialValue.Opaque) {
      return resident(path, a);
    }
    return conflict(a, b);
  }

  /** A value that only one of the paths has, whose temporaries the other path never assigned. */
  private PartialValue resident(String path, PartialValue value) {
    return switch (value) {
      case PartialValue.Dynamic(Operand operand) ->
          new PartialValue.Dynamic(payload(path, operand.type()));
      case Compound(Object kind, List<PartialValue> parts) ->
          new Compound(
              kind,
              IntStream.range(0, parts.size())
                  .mapToObj(i -> resident(within(path, value) + "." + i, parts.get(i)))
                  .toList());
      case View view -> {
        List<Operand> fields = fields(view);
        yield view(
            view.buffers(),
            IntStream.range(0, fields.size())
                .<Operand>mapToObj(i ->
                    fields.get(i) instanceof Constant
                        ? fields.get(i)
                        : field(within(path, value), i))
                .toList());
      }
      case PartialValue.Opaque opaque ->
          new PartialValue.Opaque(opaque.content(), field(within(path, value), 0));
      case PartialValue.Lazy _ -> new Conflict(structure(value), "another value");
      case Choice choice ->
          new Choice(
              discriminant(path + ".tag", ScalarType.U8),
              mapCases(choice, each -> resident(path, each)));
      default -> value;
    };
  }

  /** Copies out what a value keeps in variables that a later assignment may change. */
  static PartialValue snapshot(IrBuilder ir, PartialValue value) {
    return mapOperands(value, ir::snapshot);
  }

  /** Replaces all that the value has at run time. */
  static PartialValue mapOperands(PartialValue value, UnaryOperator<Operand> replace) {
    return switch (value) {
      case PartialValue.Dynamic(Operand operand) ->
          new PartialValue.Dynamic(replace.apply(operand));
      case Compound(Object kind, List<PartialValue> parts) ->
          new Compound(kind, parts.stream().map(part -> mapOperands(part, replace)).toList());
      case View view -> view(view.buffers(), fields(view).stream().map(replace).toList());
      case PartialValue.Opaque opaque ->
          new PartialValue.Opaque(opaque.content(), replace.apply(opaque.handle()));
      case Choice choice ->
          new Choice(
              replace.apply(choice.tag()), mapCases(choice, each -> mapOperands(each, replace)));
      default -> value;
    };
  }

  static SortedMap<Integer, PartialValue> mapCases(Choice choice, UnaryOperator<PartialValue> f) {
    SortedMap<Integer, PartialValue> cases = new TreeMap<>();
    choice.cases().forEach((tag, value) -> cases.put(tag, f.apply(value)));
    return cases;
  }

  private SortedMap<Integer, PartialValue> cases(PartialValue value) {
    return value instanceof Choice choice
        ? choice.cases()
        : new TreeMap<>(Map.of(tagOf(value), value));
  }

  private static Conflict conflict(PartialValue a, PartialValue b) {
    String first = structure(a);
    return new Conflict(first, first.equals(structure(b)) ? "another" : structure(b));
  }

  private static String structure(PartialValue value) {
    return switch (value) {
      case View view -> view.describe() + " of rank " + view.rank();
      case PartialValue.Lazy _ -> "an array expression of run-time length";
      case Compound(PartialValue.Fields fields, var _) ->
          value.describe() + " with " + String.join(", ", fields.names());
      case Compound(Object kind, List<PartialValue> parts) when kind == PartialValue.Plain.TUPLE ->
          ValueKinds.tuple(parts.size());
      default -> value.describe();
    };
  }

  static List<Operand> fields(View view) {
    List<Operand> fields = new ArrayList<>(List.of(view.which(), view.offset()));
    for (int axis = 0; axis < view.rank(); axis++) {
      fields.add(view.shape().get(axis));
      fields.add(view.strides().get(axis));
    }
    return fields;
  }

  static View view(List<Buffer> buffers, List<Operand> fields) {
    IntFunction<List<Operand>> everyOther =
        first ->
            IntStream.range(1, fields.size() / 2).mapToObj(k -> fields.get(2 * k + first)).toList();
    return new View(
        buffers, fields.get(0), fields.get(1), everyOther.apply(0), everyOther.apply(1));
  }

  private Variable field(String path, int index) {
    if (index == 0) {
      return discriminant(path + ".buffer", ScalarType.I64);
    }
    return variable(
        path
            + (index == 1 ? ".offset" : (index % 2 == 0 ? ".length" : ".stride") + (index / 2 - 1)),
        ScalarType.I64,
        Variable.Role.SLOT);
  }

  private Variable payload(String path, ScalarType type) {
    return variable(path + "._" + type, type, Variable.Role.SLOT);
  }

  private Variable discriminant(String path, ScalarType type) {
    return variable(path, type, Variable.Role.DISCRIMINANT);
  }

  private Variable variable(String path, ScalarType type, Variable.Role role) {
    return variables.computeIfAbsent(
        path,
        _ -> {
          Variable variable = ir.variable(path, type, role);
          Site site = start.isEmpty() ? ir.site() : start.getFirst().site();
          start.add(
              new Statement.Assign(variable, new Expression.Copy(new Constant(type, 0)), site));
          return variable;
        });
  }
}
