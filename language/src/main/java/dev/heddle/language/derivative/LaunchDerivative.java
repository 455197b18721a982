package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Label;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The launches that pass a launch's tangents forward, or its weights back. They repeat what they
 * need of the kernel, without its effects.
 *
 * @param active the arrays that depend on what is being differentiated once the launch has run
 * @param census null if there are no tapes
 * @param loops where each tape's loop stands
 */
public record LaunchDerivative(
    BitSet active, @Nullable Stage census, List<Site> loops, List<Stage> stages) {
  /** Throws a {@link HeddleError} for a kernel that has no derivative. */
  public static LaunchDerivative of(EmitContext context, Launchable source, LaunchFacts facts) {
    List<Buffer> arrays = source.kernel().arrays();
    Function<Buffer, Object> memory =
        buffer -> arrays.contains(buffer) ? facts.memories().get(arrays.indexOf(buffer)) : buffer;
    Replay replay =
        new Replay(
            context,
            source.kernel().body(),
            buffer -> buffer.space() != Buffer.Space.PRIVATE,
            _ -> false,
            memory);
    Dependence dependence =
        new Dependence(replay, facts.active().stream().mapToObj(arrays::get).toList());
    if (facts.isReverse() && EarlyReturns.mustWait(replay, dependence)) {
      return of(
          context, source.withBody(EarlyReturns.waiting(context, source.kernel().body())), facts);
    }
    BitSet active = new BitSet();
    IntStream.range(0, arrays.size())
        .filter(i -> dependence.isActive(arrays.get(i)))
        .forEach(active::set);
    if (active.stream().allMatch(i -> replay.storesTo(arrays.get(i)).isEmpty())) {
      return new LaunchDerivative(active, null, List.of(), List.of());
    }
    Stages stages = new Stages(context, source, replay::isRewritten);
    return facts.isReverse()
        ? reverse(context, source, facts, replay, dependence, stages, active)
        : new LaunchDerivative(
            active,
            null,
            List.of(),
            List.of(forward(context, source, facts, replay, dependence, stages)));
  }

  private static Stage forward(
      EmitContext context,
      Launchable source,
      LaunchFacts facts,
      Replay replay,
      Dependence dependence,
      Stages stages) {
    Map<Buffer, Buffer> shadows = new HashMap<>();
    Map<Buffer, Object> memories = new HashMap<>();
    for (Buffer buffer : source.kernel().arrays()) {
      if (dependence.isActive(buffer)) {
        shadows.put(buffer, stages.alike(buffer, Stage.Role.SHADOW, buffer.access()));
        memories.put(Objects.requireNonNull(shadows.get(buffer)), List.of(replay.memoryOf(buffer)));
      }
    }
    source
        .kernel()
        .withBody(replay.body())
        .buffers(Buffer.Space.SHARED)
        .forEach(buffer -> shadows.put(buffer, context.allocateLike(buffer, Access.RW)));
    List<Statement> body =
        sliced(
            new ForwardMode(context, replay, dependence, shadows, facts.isLast())
                .copied(replay.body()),
            source,
            buffer -> memories.getOrDefault(buffer, replay.memoryOf(buffer)));
    return stages.of(
        Spills.run(context, source, stages, List.of(), false, body),
        Stage.SAME_RANGE,
        0,
        source.isReproducible());
  }

  private static LaunchDerivative reverse(
      EmitContext context,
      Launchable source,
      LaunchFacts facts,
      Replay replay,
      Dependence dependence,
      Stages stages,
      BitSet active) {
    IrBuilder ir = context.ir();
    LaunchShadows shadows = new LaunchShadows(context, replay, dependence, stages, source, facts);
    Function<ExternalShadows, ReverseMode> modes =
        external -> new ReverseMode(context, replay, dependence, external, facts.isLast());
    ReverseMode mode = modes.apply(shadows);
    Label end = new Label(Label.Kind.FINISH);
    EarlyReturns.of(replay).forEach(exit -> mode.sweep().redirect(exit, end));
    List<Statement> both =
        ir.capture(() -> {
          mode.forward();
          mode.reverse();
        });
    List<Statement> body =
        sliced(List.of(new Statement.Block(end, both, ir.site())), source, replay::memoryOf);
    List<Tape> tapes =
        source.kernel().withBody(body).buffers(Buffer.Space.PRIVATE).stream()
            .map(mode::tapeOf)
            .filter(tape -> tape != null && !tape.isBounded())
            .toList();
    List<Stage> all = new ArrayList<>();
    shadows
        .stencils()
        .forEach(stencil -> all.add(stencil.gather(modes, shadows::shadow, replay::memoryOf)));
    boolean isOneItem = facts.singleDimensions().cardinality() == source.kernel().rank();
    all.add(
        stages.of(
            Spills.run(context, source, stages, tapes, isOneItem, body),
            Stage.SAME_RANGE,
            tapes.size(),
            source.isReproducible() || shadows.needsOneItem()));
    return new LaunchDerivative(
        active,
        tapes.isEmpty() ? null : Census.of(ir, replay, stages, tapes),
        tapes.stream().map(tape -> tape.loop().site()).toList(),
        all);
  }

  /** The outputs are the arrays that the original kernel has not. */
  private static List<Statement> sliced(
      List<Statement> whole, Launchable source, Function<Buffer, Object> memory) {
    List<Statement> body =
        Slicer.run(
            whole,
            buffer ->
                buffer.space() == Buffer.Space.ARGUMENT
                    && !source.kernel().arrays().contains(buffer),
            memory);
    Statement atomic = SerialKernel.usedAtomic(body);
    if (atomic != null) {
      throw Dependence.unordered(atomic, "what follows from this atomic");
    }
    return body;
  }

  /** The original arrays whose contents it reads. */
  public IntStream needed() {
    return stages.stream()
        .flatMap(stage -> stage.bindings().stream())
        .filter(
            binding -> binding.role() == Stage.Role.ORIGINAL || binding.role() == Stage.Role.COPY)
        .mapToInt(Stage.Binding::of)
        .distinct();
  }
}
