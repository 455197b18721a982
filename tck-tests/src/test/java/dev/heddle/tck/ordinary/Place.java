package dev.heddle.tck.ordinary;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A point in a program: the variables that surely have a value there, and what may stand there. */
final class Place {
  /** Code that runs more often than this makes no arrays and prints nothing. */
  static final int HEAVY_REPEATS = 48;

  private final List<Named> variables = new ArrayList<>();

  /** An estimate of how often the code runs. */
  int repeats = 1;

  int nesting;
  boolean inLoop;
  boolean global = true;

  /** Lambdas call nothing, so that functions held in globals cannot form a cycle. */
  boolean mayCall = true;

  /** What the enclosing function returns. */
  Optional<Form> result = Optional.empty();

  /** An {@code i64} from 0 that differs between the runs of this code. */
  String counter = "1";

  /** A block here, which runs the given number of times. */
  Place block(int times) {
    Place inner = new Place();
    inner.variables.addAll(variables);
    inner.repeats = repeats * Math.max(times, 1);
    inner.nesting = nesting + 1;
    inner.inLoop = inLoop;
    inner.global = global;
    inner.mayCall = mayCall;
    inner.result = result;
    inner.counter = counter;
    return inner;
  }

  Place loop(int times) {
    Place inner = block(times);
    inner.inLoop = true;
    return inner;
  }

  /** The body of a function made here, which can read but not assign the variables here. */
  Place function(Form returned, int calls) {
    Place inner = block(calls);
    inner.variables.replaceAll(Named::fixed);
    inner.inLoop = false;
    inner.global = false;
    inner.result = Optional.of(returned);
    return inner;
  }

  boolean light() {
    return repeats > HEAVY_REPEATS;
  }

  void add(Named variable) {
    variables.add(variable);
  }

  List<Named> assignable() {
    return variables.stream().filter(Named::assignable).toList();
  }

  List<Named> variables() {
    return List.copyOf(variables);
  }

  /** The variables, and the items of tuples and records, that have such a form. */
  List<Named> all(Class<? extends Form> kind) {
    return variables.stream()
        .flatMap(Named::leaves)
        .filter(each -> kind.isInstance(each.form()))
        .toList();
  }
}
