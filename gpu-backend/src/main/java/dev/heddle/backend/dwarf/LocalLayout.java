package dev.heddle.backend.dwarf;

import dev.heddle.language.ir.DebugLevel;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Local;
import dev.heddle.language.ir.Place;
import dev.heddle.language.ir.PlaceContent;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.ScalarType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * The memory of a local, or of a part of one, laid out for everything that the kernel shows there.
 *
 * <p>A cell that holds several types starts with a discriminant: 0 for no value yet, then 1, 2 and
 * so on. In a variant part a scalar stands at the offset of its own size; in a union, and for
 * anything else, the payload is at 8. An array is a pointer, its lengths, and its strides in
 * elements. Static text is a pointer to a C string.
 */
public final class LocalLayout {
  private static final int WORD = Long.BYTES;

  private final DebugLevel debugging;
  private final Map<Object, Case> cases = new LinkedHashMap<>();
  private long size = -1;

  /** One type that the cell holds; {@code content} is the first of that type. */
  record Case(int tag, PlaceContent content, List<LocalLayout> parts) {
    long size() {
      return switch (content) {
        case PlaceContent.Array array -> WORD * (1L + 2L * array.rank());
        case PlaceContent.Parts _ -> offsetOf(parts.size());
        default -> WORD;
      };
    }

    long offsetOf(int part) {
      return parts.subList(0, part).stream().mapToLong(LocalLayout::size).sum();
    }
  }

  /** A cell, and where it starts in its local. */
  public record Located(LocalLayout cell, long offset) {}

  private LocalLayout(DebugLevel debugging) {
    this.debugging = debugging;
  }

  /** Each local of a kernel, in the order of first mention. */
  public static Map<Local, LocalLayout> of(Kernel kernel) {
    Map<Local, LocalLayout> cells = new LinkedHashMap<>();
    BiConsumer<Place, PlaceContent> note =
        (place, content) -> {
          LocalLayout cell =
              cells.computeIfAbsent(place.local(), _ -> new LocalLayout(kernel.debugging()));
          for (Place.Step step : place.path()) {
            cell = cell.caseFor(step.whole()).parts.get(step.index());
          }
          if (!(content instanceof PlaceContent.Nothing)) {
            cell.caseFor(content);
          }
        };
    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Show show) {
        note.accept(show.place(), show.content());
      } else if (statement instanceof Statement.Assign(var _, Expression.Recall recall, var _)) {
        note.accept(recall.place(), new PlaceContent.Scalar(recall.type()));
      }
    }
    return cells;
  }

  private Case caseFor(PlaceContent content) {
    Object type =
        switch (content) {
          case PlaceContent.Text text -> text.kind();
          case PlaceContent.Array array -> List.of(array.type(), array.rank());
          default -> content;
        };
    int parts = content instanceof PlaceContent.Parts whole ? whole.fields().size() : 0;
    return cases.computeIfAbsent(
        type,
        _ ->
            new Case(
                cases.size() + 1,
                content,
                Stream.generate(() -> new LocalLayout(debugging)).limit(parts).toList()));
  }

  /** Follows a path from this cell, which is a whole local. */
  public Located locate(List<Place.Step> path) {
    Located at = new Located(this, 0);
    for (Place.Step step : path) {
      Case whole = at.cell.caseFor(step.whole());
      at =
          new Located(
              whole.parts.get(step.index()),
              at.offset + at.cell.offsetOf(step.whole()) + whole.offsetOf(step.index()));
    }
    return at;
  }

  List<Case> cases() {
    return List.copyOf(cases.values());
  }

  public boolean isPolymorphic() {
    return cases.size() > 1;
  }

  boolean isUnion() {
    return debugging == DebugLevel.UNIONS;
  }

  /** A byte, unless the cell holds more kinds of functions or tuples than that can number. */
  public ScalarType tagType() {
    return cases.size() < 256 ? ScalarType.U8 : ScalarType.U32;
  }

  public int tagOf(PlaceContent content) {
    return caseFor(content).tag;
  }

  public long offsetOf(PlaceContent content) {
    if (!isPolymorphic()) {
      return 0;
    }
    return content instanceof PlaceContent.Scalar(ScalarType type) && !isUnion()
        ? Math.max(type.bytes(), tagType().bytes())
        : WORD;
  }

  /** In bytes; a multiple of 8. */
  public long size() {
    if (size < 0) {
      size =
          (isPolymorphic() ? WORD : 0)
              + cases.values().stream().mapToLong(Case::size).max().orElse(0);
    }
    return size;
  }
}
