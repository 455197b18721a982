package dev.heddle.language.pass;

import dev.heddle.language.array.Access;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.AtomicOp;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Turns atomics whose results nothing reads into the updates of an {@code inc}, {@code min} or
 * {@code max} array, where the kernel does nothing else with that array.
 */
public final class AccumulateAtomics {
  private AccumulateAtomics() {}

  /** The arrays that can be changed so, each with its new access. */
  public static Map<Buffer, Access> find(Kernel kernel) {
    List<Statement> all = Statement.all(kernel.body());
    if (kernel.debugging().showsLocals()
        || all.stream()
            .noneMatch(s -> s instanceof Statement.Assign(var _, Expression.Atomic _, var _))) {
      return Map.of();
    }
    Set<Operand> read = new HashSet<>();
    all.forEach(statement -> read.addAll(statement.operands()));
    Map<Buffer, Access> accesses = new HashMap<>();
    for (Statement statement : all) {
      Buffer buffer = statement.touched();
      if (buffer != null && buffer.space() == Buffer.Space.ARGUMENT) {
        Access access =
            statement instanceof Statement.Assign(Variable old, Expression.Atomic atomic, var _)
                    && !read.contains(old)
                ? accessOf(atomic.op())
                : Access.RW;
        accesses.merge(buffer, access, (a, b) -> a == b ? a : Access.RW);
      }
    }
    accesses.values().removeIf(access -> !access.accumulates());
    return accesses;
  }

  private static Access accessOf(AtomicOp op) {
    return switch (op) {
      case ADD -> Access.INC;
      case MIN -> Access.MIN;
      case MAX -> Access.MAX;
      case AND, OR, XOR, SWAP, CAS, LOAD -> Access.RW;
    };
  }

  /** The launch must pass arrays that share no memory with any other. */
  public static Kernel run(Kernel kernel, Map<Buffer, Access> accesses) {
    List<Buffer> arrays =
        kernel.arrays().stream()
            .map(b ->
                new Buffer(
                    b.id(),
                    b.name(),
                    b.type(),
                    b.space(),
                    b.size(),
                    accesses.getOrDefault(b, b.access())))
            .toList();
    return kernel.withArrays(arrays).withBody(body(kernel.body(), accesses.keySet(), arrays));
  }

  private static List<Statement> body(
      List<Statement> body, Set<Buffer> changed, List<Buffer> arrays) {
    return body.stream()
        .map(s ->
            s instanceof Statement.Assign(var _, Expression.Atomic atomic, Site site)
                    && changed.contains(atomic.buffer())
                ? new Statement.Store(
                    arrays.get(atomic.buffer().id()),
                    atomic.operands().getFirst(),
                    List.of(),
                    atomic.operands().getLast(),
                    site)
                : s.mapBodies(inner -> body(inner, changed, arrays)))
        .toList();
  }
}
