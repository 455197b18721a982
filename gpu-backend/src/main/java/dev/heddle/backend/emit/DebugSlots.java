package dev.heddle.backend.emit;

import dev.heddle.backend.dwarf.DebugInfo;
import dev.heddle.backend.dwarf.LocalLayout;
import dev.heddle.backend.dwarf.Metadata;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Local;
import dev.heddle.language.ir.Place;
import dev.heddle.language.ir.PlaceContent;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.ScalarType;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Emits the stores and loads of the places in which a debugger finds the program's variables. */
final class DebugSlots {
  private final LlvmBuilder code;
  private final Target target;
  private final VariableStorage variables;
  private final Arithmetic arithmetic;
  private final Map<Local, LocalLayout> cells;
  private final Map<Local, String> areas = new HashMap<>();
  private final Map<String, String> texts = new LinkedHashMap<>();
  private @Nullable String markSlot;

  private record Name(Site.@Nullable Inlined within, String text) {}

  DebugSlots(
      LlvmBuilder code,
      Target target,
      Kernel kernel,
      VariableStorage variables,
      DebugInfo debugInfo) {
    this.code = code;
    this.target = target;
    this.variables = variables;
    arithmetic = new Arithmetic(code);
    cells = LocalLayout.of(kernel);
    cells.forEach((local, cell) -> {
      String area = code.area(cell.size());
      areas.put(local, area);
      if (!local.name().isEmpty() && local.kind() != Local.Kind.GLOBAL) {
        code.declare(area, debugInfo.variable(local, cell), debugInfo.declaration(local));
      }
    });
    if (!cells.isEmpty()) {
      declareGlobals(kernel, debugInfo);
    }
  }

  /**
   * gdb looks for a name in one frame only. So a global is declared in each call that reads it, and
   * in the calls around that, unless the name is taken there.
   */
  private void declareGlobals(Kernel kernel, DebugInfo debugInfo) {
    Set<Name> taken = new HashSet<>();
    cells.keySet().stream()
        .filter(local -> local.kind() != Local.Kind.GLOBAL)
        .forEach(local -> taken.add(new Name(local.within(), local.name())));
    for (Statement statement : Statement.all(kernel.body())) {
      if (statement instanceof Statement.Show(Place(Local global, var _), var _, var _, Site read)
          && global.kind() == Local.Kind.GLOBAL) {
        for (Site at = read; at != null; at = at.within() == null ? null : at.within().call()) {
          if (taken.add(new Name(at.within(), global.name()))) {
            Local seen = new Local(at.within(), global.slot(), global.name(), global.kind());
            code.declare(
                Objects.requireNonNull(areas.get(global)),
                debugInfo.variable(seen, Objects.requireNonNull(cells.get(global))),
                debugInfo.declaration(seen));
          }
        }
      }
    }
  }

  /** An instruction for a statement that might otherwise need none. */
  void mark(DebugInfo.Mark mark) {
    code.at(mark.location());
    if (markSlot == null) {
      markSlot = code.area(1);
    }
    String label =
        mark.label() == null ? "" : "#dbg_label(" + mark.label() + ", " + mark.location() + ")\n  ";
    code.emit(label + "store volatile i8 0, " + markSlot);
  }

  Value recall(Expression.Recall recall) {
    ScalarType type = recall.type();
    LocalLayout.Located at = locate(recall.place());
    String payload =
        pointer(recall.place(), at.offset() + at.cell().offsetOf(new PlaceContent.Scalar(type)));
    return arithmetic.convert(code.load(Value.stored(type), 1, payload), type);
  }

  void show(Statement.Show show) {
    LocalLayout.Located at = locate(show.place());
    LocalLayout cell = at.cell();
    PlaceContent content = show.content();
    String start = pointer(show.place(), at.offset());
    if (content instanceof PlaceContent.Nothing) {
      for (long word = 0; word < cell.size() / Long.BYTES; word++) {
        code.store(Value.i64(0), code.word(start, word));
      }
      return;
    }
    if (cell.isPolymorphic()) {
      code.store(Value.constant(cell.tagType(), cell.tagOf(content), 1), start);
    }
    String payload = pointer(show.place(), at.offset() + cell.offsetOf(content));
    List<Value> values = show.values().stream().map(variables::get).toList();
    switch (content) {
      case PlaceContent.Scalar(ScalarType type) ->
          code.store(arithmetic.convert(values.getFirst(), Value.stored(type)), payload);
      case PlaceContent.Text text ->
          code.emit(
              "store ptr "
                  + texts.computeIfAbsent(text.text(), _ -> "@text" + texts.size())
                  + ", "
                  + payload);
      case PlaceContent.Array array -> showArray(array, values, payload);
      case PlaceContent.Parts _, PlaceContent.Nothing _ -> {}
    }
  }

  /** The pointer is a generic one, since a variable may switch between kinds of GPU memory. */
  private void showArray(PlaceContent.Array array, List<Value> values, String payload) {
    Value base = Value.i64(0);
    for (Buffer buffer : array.buffers()) {
      String pointer = target.base(buffer);
      String generic =
          pointer.contains("addrspace")
              ? "ptr " + code.let("addrspacecast " + pointer + " to ptr")
              : pointer;
      base =
          code.select(
              code.compare("eq", values.getFirst(), Value.i64(buffer.id())),
              code.let(ScalarType.I64, 1, "ptrtoint " + generic + " to i64"),
              base);
    }
    code.store(
        code.binary(
            "add", base, code.binary("mul", values.get(1), Value.i64(array.type().bytes()))),
        payload);
    for (int i = 2; i < values.size(); i++) {
      code.store(values.get(i), code.word(payload, i - 1L));
    }
  }

  private LocalLayout.Located locate(Place place) {
    return Objects.requireNonNull(cells.get(place.local())).locate(place.path());
  }

  private String pointer(Place place, long offset) {
    String area = Objects.requireNonNull(areas.get(place.local()));
    return offset == 0 ? area : code.element(area, ScalarType.U8, Value.i64(offset));
  }

  /** The module's static strings. */
  String constants() {
    StringBuilder out = new StringBuilder();
    texts.forEach((text, name) ->
        out.append(
            name
                + " = private constant ["
                + (text.getBytes(StandardCharsets.UTF_8).length + 1)
                + " x i8] c"
                + Metadata.quote(text + '\0')
                + "\n"));
    return out.toString();
  }
}
