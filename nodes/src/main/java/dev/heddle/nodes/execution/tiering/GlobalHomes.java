package dev.heddle.nodes.execution.tiering;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.specialization.UnitResidual;
import dev.heddle.nodes.specialization.ValueCodec;
import dev.heddle.nodes.value.Scalars;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps the globals in step with their homes among the words of a running unit. */
final class GlobalHomes {
  private final List<UnitResidual.Home> homes;
  private final UnitRuntime runtime;
  private final Predicate<NdArray> reaches;

  /** What each global held when the two were last in step. */
  private final @Nullable Object[] known;

  private int loaded;

  GlobalHomes(List<UnitResidual.Home> homes, UnitRuntime runtime, Predicate<NdArray> reaches) {
    this.homes = homes;
    this.runtime = runtime;
    this.reaches = reaches;
    known = new Object[homes.size()];
  }

  void load() {
    for (; loaded < known.length; loaded++) {
      load(loaded);
    }
  }

  private void load(int number) {
    UnitResidual.Home home = homes.get(number);
    known[number] = home.global().get();
    runtime.words().put(home.word() - 1, 0);
    runtime.codec().write(home.layout(), home.word(), known[number]);
  }

  /** Gives the globals what native code has assigned. */
  void store() {
    for (int number = 0; number < loaded; number++) {
      UnitResidual.Home home = homes.get(number);
      if (home.isAssigned() && runtime.words().get(home.word() - 1) != 0) {
        runtime.words().put(home.word() - 1, 0);
        Object value =
            Objects.requireNonNull(runtime.codec().read(List.of(home.layout()), home.word())[0]);
        home.global().set(value);
        known[number] = value;
      }
    }
  }

  /** Whether no other code has assigned one. */
  boolean areCurrent() {
    return IntStream.range(0, loaded).allMatch(this::isCurrent);
  }

  @SuppressWarnings("ReferenceEquality") // Only numbers are boxed anew for each read.
  private boolean isCurrent(int number) {
    Object value = homes.get(number).global().get();
    return value == known[number]
        || (value != null && Scalars.typeOf(value) != null && value.equals(known[number]));
  }

  /**
   * Takes over what other code has assigned since {@link #store}. A const that another thread may
   * have replaced keeps its value.
   */
  void refresh(boolean afterOtherThreads) {
    for (int number = 0; number < loaded; number++) {
      UnitResidual.Home home = homes.get(number);
      if (isCurrent(number)) {
        continue;
      }
      if (ValueCodec.holds(home.layout(), home.global().get(), reaches)) {
        runtime.codec().release(home.layout(), home.word());
        load(number);
      } else if (!afterOtherThreads) {
        throw HeddleError.value(
                "this call has replaced the builtin or const `"
                    + home.global().name()
                    + "`, which the compiled code around it uses")
            .withHint("replace it between calls, or set the option `heddle.Compile` to `never`");
      }
    }
  }
}
