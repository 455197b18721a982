package dev.heddle.language.derivative;

import dev.heddle.language.array.Access;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.MathFunction;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.pass.Pipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A {@link Launchable} as the backends take it.
 *
 * @param tables the prelude's arrays that it reads, which follow the launch's own
 */
public record FinishedKernel(Kernel kernel, List<NdArray> tables) {
  public static FinishedKernel of(EmitContext context, Launchable source) {
    IrBuilder ir = context.ir();
    Kernel raw =
        source.kernel().with(context.functions(), withoutRules(ir, source.kernel().body()));
    List<Buffer> arrays =
        Stream.concat(
                raw.arrays().stream(),
                Stream.concat(
                        Stream.of(raw.body()), raw.functions().stream().map(MathFunction::body))
                    .flatMap(body -> raw.withBody(body).buffers(Buffer.Space.ARGUMENT).stream()))
            .distinct()
            .toList();
    Kernel lowered =
        Pipeline.shared(Stages.kernelLike(raw, raw.rank(), raw.words(), arrays, raw.body()));
    Set<Buffer> changed = lowered.changed();
    List<Buffer> tables =
        lowered.buffers(Buffer.Space.ARGUMENT).stream()
            .filter(buffer -> !raw.arrays().contains(buffer))
            .toList();
    Rewriter numbering = new Rewriter(ir);
    List<Buffer> numbered = new ArrayList<>();
    for (Buffer buffer : Stream.concat(raw.arrays().stream(), tables.stream()).toList()) {
      numbered.add(
          new Buffer(
              numbered.size(),
              buffer.name(),
              buffer.type(),
              Buffer.Space.ARGUMENT,
              0,
              changed.contains(buffer) ? buffer.access() : Access.READ));
      numbering.buffers.put(buffer, numbered.getLast());
    }
    return new FinishedKernel(
        Stages.kernelLike(
            lowered, lowered.rank(), lowered.words(), numbered, numbering.copied(lowered.body())),
        tables.stream().map(context::table).toList());
  }

  /** For code of which no more derivatives are taken. */
  public static List<Statement> withoutRules(IrBuilder ir, List<Statement> body) {
    Rewriter plain =
        new Rewriter(ir) {
          @Override
          void copy(Statement statement) {
            copyForLastTime(statement);
          }
        };
    return plain.copied(body);
  }
}
