package dev.heddle.language.pass;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the gathers that take neighbouring elements in each lane, such as {@code p[i, 0]} to {@code
 * p[i, 3]}. One load for each lane and a transposition can serve them all.
 */
public final class AdjacentLoads {
  private static final int CACHE_LINE = 64;

  private final UniformityAnalysis lanes;
  private final int width;
  private final IdentityHashMap<Statement, Member> members = new IdentityHashMap<>();

  /**
   * A load's place among {@code length} neighbours. {@code leader} is the one of them that runs
   * first.
   */
  public record Member(Statement leader, int place, int length) {}

  private record Row(Buffer buffer, Map<Object, Long> terms) {}

  private record Found(Statement load, long constant) {}

  public AdjacentLoads(Kernel kernel, UniformityAnalysis lanes, int width) {
    this.lanes = lanes;
    this.width = width;
    if (width > 1) {
      search(kernel.body());
    }
  }

  /** Null if the load has no neighbours. */
  public @Nullable Member find(Statement load) {
    return members.get(load);
  }

  static boolean isGather(Statement statement, UniformityAnalysis lanes) {
    return statement instanceof Statement.Assign(var _, Expression.Load load, var _)
        && load.buffer().space() != Buffer.Space.PRIVATE
        && !lanes.isUniform(load.offset())
        && (lanes.isVarying(load.offset())
            || lanes.stride(load.offset()) < -1
            || lanes.stride(load.offset()) > FixStrides.LONGEST);
  }

  /** Whether a load after it may be done before it: it changes no array, and nothing ends in it. */
  static boolean canPass(Statement statement) {
    return switch (statement) {
      case Statement.Assign s -> !s.value().hasEffect();
      case Statement.Store s ->
          s.buffer().space() == Buffer.Space.PRIVATE || s.buffer().access().accumulates();
      case Statement.If _, Statement.Count _ -> true;
      default -> false;
    };
  }

  private void search(List<Statement> body) {
    if (body.stream().filter(s -> isGather(s, lanes)).count() > 1) {
      searchList(body);
    }
    body.stream()
        .filter(s -> !(s instanceof Statement.Reduce || s instanceof Statement.Each))
        .forEach(s -> s.bodies().forEach(this::search));
  }

  private void searchList(List<Statement> body) {
    LinearForms forms = new LinearForms();
    Map<Row, List<Found>> rows = new HashMap<>();
    for (Statement statement : body) {
      if (isGather(statement, lanes)) {
        LinearForms.Form offset = forms.of(statement.operands().getFirst());
        Row row = new Row(Objects.requireNonNull(statement.touched()), offset.terms());
        rows.computeIfAbsent(row, _ -> new ArrayList<>())
            .add(new Found(statement, offset.constant()));
      } else if (!Statement.all(List.of(statement)).stream().allMatch(AdjacentLoads::canPass)) {
        rows.forEach(this::combine);
        rows.clear();
      }
      forms.follow(statement);
    }
    rows.forEach(this::combine);
  }

  /** Cuts a row's elements into runs whose lengths are powers of two. */
  private void combine(Row row, List<Found> loads) {
    int longest = Math.min(width, CACHE_LINE / row.buffer.type().bytes());
    long[] places = loads.stream().mapToLong(Found::constant).distinct().sorted().toArray();
    int length;
    for (int at = 0; at < places.length; at += length) {
      long first = places[at];
      length = Integer.highestOneBit(Math.min(longest, places.length - at));
      while (places[at + length - 1] - first != length - 1) {
        length /= 2;
      }
      Statement leader = null;
      for (Found found : loads) {
        if (length > 1 && found.constant >= first && found.constant <= places[at + length - 1]) {
          leader = Objects.requireNonNullElse(leader, found.load);
          members.put(found.load, new Member(leader, (int) (found.constant - first), length));
        }
      }
    }
  }
}
