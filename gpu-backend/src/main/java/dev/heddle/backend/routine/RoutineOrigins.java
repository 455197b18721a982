package dev.heddle.backend.routine;

import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Finds the function of the program that each routine of a unit belongs to. */
final class RoutineOrigins {
  private RoutineOrigins() {}

  /** By the routines' numbers. One that is cut out of another belongs to the same function. */
  static List<Routine.Function> of(NativeUnit unit) {
    List<Routine> routines = unit.routines();
    Routine.Function[] origins = new Routine.Function[routines.size()];
    Arrays.fill(origins, new Routine.Function(unit.name(), unit.definition()));
    for (int number = 0; number < origins.length; number++) {
      Routine.Function own = routines.get(number).function();
      if (own != null) {
        claim(routines, number, own, origins);
      }
    }
    return List.of(origins);
  }

  private static void claim(
      List<Routine> routines, int number, Routine.Function origin, Routine.Function[] origins) {
    origins[number] = origin;
    for (Statement statement : Statement.all(routines.get(number).body())) {
      if (statement instanceof Statement.Call call) {
        int callee =
            switch (call.callee()) {
              case Callee.Direct direct -> direct.routine();
              case Callee.Parallel parallel -> parallel.routine();
              default -> number;
            };
        if (routines.get(callee).function() == null && !Objects.equals(origins[callee], origin)) {
          claim(routines, callee, origin, origins);
        }
      }
    }
  }
}
