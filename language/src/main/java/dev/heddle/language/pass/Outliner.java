package dev.heddle.language.pass;

import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Adds bounded routines to a unit. Whatever a routine reads but does not assign is passed to it.
 */
final class Outliner {
  private final IrBuilder ir;
  private final List<Routine> routines;

  /** A routine, and the variables that follow its own arguments. */
  record Outlined(int number, List<Variable> captured, List<ScalarType> results) {}

  Outliner(IrBuilder ir, List<Routine> routines) {
    this.ir = ir;
    this.routines = routines;
  }

  /** {@code body} takes so many {@code i64} parameters, and gives the routine's results. */
  Outlined define(String name, int parameters, Function<List<Operand>, List<Operand>> body) {
    List<Variable> own =
        IntStream.range(0, parameters)
            .mapToObj(_ -> ir.variable("", ScalarType.I64, Variable.Role.TEMPORARY))
            .toList();
    List<ScalarType> types = new ArrayList<>();
    List<Statement> statements =
        ir.capture(() -> {
          List<Operand> results = body.apply(List.copyOf(own));
          results.forEach(result -> types.add(result.type()));
          ir.call(Callee.Primitive.RETURN, results, List.of());
        });
    Set<Variable> captured = new LinkedHashSet<>();
    for (Statement statement : Statement.all(statements)) {
      for (Operand operand : statement.operands()) {
        if (operand instanceof Variable variable) {
          captured.add(variable);
        }
      }
    }
    own.forEach(captured::remove);
    Statement.assigned(statements).forEach(captured::remove);
    routines.add(
        new Routine(
            name,
            Stream.concat(own.stream(), captured.stream()).toList(),
            types,
            true,
            statements));
    return new Outlined(routines.size() - 1, List.copyOf(captured), types);
  }

  List<Variable> call(Outlined routine, Operand... arguments) {
    return ir.call(new Callee.Direct(routine.number), joined(routine, arguments), routine.results);
  }

  /** {@code arguments} are those of {@link Callee.Parallel}. */
  void callInParallel(Outlined routine, int grain, Operand... arguments) {
    ir.call(new Callee.Parallel(routine.number, grain), joined(routine, arguments), List.of());
  }

  private static List<Operand> joined(Outlined routine, Operand[] arguments) {
    return Stream.concat(Stream.of(arguments), routine.captured.stream()).toList();
  }
}
