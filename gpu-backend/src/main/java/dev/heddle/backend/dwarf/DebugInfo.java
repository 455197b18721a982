package dev.heddle.backend.dwarf;

import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Local;
import dev.heddle.language.ir.Site;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The debug metadata of one module. Each method gives a reference to a node. */
public final class DebugInfo {
  /** LLVM keeps columns and argument numbers in 16 bits. */
  private static final int LARGEST_FIELD = 0xffff;

  private final Metadata metadata;
  private final DwarfTypes types;
  private final Span definition;
  private final boolean showsLocals;
  private final String unit;
  private final String optimizedEmission;

  /** Matches what the target cannot have in a file's name. */
  private final String unwritable;

  private final List<Function> functions = new ArrayList<>();

  // Of the LLVM function that is being emitted.
  private Function own;
  private final Map<Site.Inlined, Function> inlined = new HashMap<>();
  private final Map<Site, String> locations = new HashMap<>();

  /** A kernel, a routine, or one inlined call. {@code suffix} ends each of its locations. */
  private record Function(
      String name,
      String scope,
      Span definition,
      String suffix,
      List<String> retained,
      Map<Integer, Span> firstMarks) {}

  /** The location of a statement's start, and a label that must stand there, if any. */
  public record Mark(String location, @Nullable String label) {}

  private DebugInfo(
      Metadata metadata,
      String name,
      Span definition,
      boolean showsLocals,
      String optimizedEmission,
      String unwritable) {
    this.metadata = metadata;
    this.definition = definition;
    this.showsLocals = showsLocals;
    this.optimizedEmission = optimizedEmission;
    this.unwritable = unwritable;
    types = new DwarfTypes(metadata);
    unit = metadata.reserve();
    own =
        new Function(name, metadata.reserve(), definition, ")", new ArrayList<>(), new HashMap<>());
    functions.add(own);
  }

  private DebugInfo(Kernel kernel, String optimizedEmission, String unwritable) {
    this(
        new Metadata(0),
        kernel.name(),
        kernel.definition(),
        kernel.debugging().showsLocals(),
        optimizedEmission,
        unwritable);
  }

  /** Lines only, starting with the first routine. The module has so many {@code otherNodes}. */
  public static DebugInfo forUnit(String name, Span definition, int otherNodes) {
    return new DebugInfo(
        new Metadata(otherNodes), name, definition, false, "FullDebug", "\\p{Cntrl}");
  }

  /** Goes on to a further routine. */
  public void begin(String name, Span start) {
    own = addFunction(name, start, ")");
    inlined.clear();
    locations.clear();
  }

  private Function addFunction(String name, Span start, String suffix) {
    functions.add(
        new Function(name, metadata.reserve(), start, suffix, new ArrayList<>(), new HashMap<>()));
    return functions.getLast();
  }

  public static DebugInfo forCpu(Kernel kernel) {
    return new DebugInfo(kernel, "LineTablesOnly", "\\p{Cntrl}");
  }

  /**
   * With line tables, LLVM would mark the PTX as debug code, which ptxas refuses to optimize. PTX
   * has no escape for a quote.
   */
  public static DebugInfo forPtx(Kernel kernel) {
    return new DebugInfo(kernel, "DebugDirectivesOnly", "[\\p{Cntrl}\"]");
  }

  /** For the function that holds the kernel's or the routine's body. */
  public String subprogram() {
    return own.scope;
  }

  /** For the module's other metadata, which shares its numbers. */
  public String node(String text) {
    return metadata.node(text);
  }

  /** The metadata of a loop that has one property. */
  public String loop(String property) {
    String self = metadata.reserve();
    metadata.define(self, "distinct " + Metadata.list(List.of(self, metadata.node(property))));
    return self;
  }

  /** The function's first line. */
  public String header() {
    return location(new Site(own.definition, null, false));
  }

  public String location(Site site) {
    String known = locations.get(site);
    if (known == null) {
      Function function = function(site.within());
      known = metadata.node(position(site.span(), function.scope, function));
      locations.put(site, known);
    }
    return known;
  }

  /**
   * The location for a statement's start. gdb puts a line's breakpoint once in each lexical block,
   * so each further copy of an unrolled statement gets a block of its own. A block without
   * variables would be dropped: LLVM keeps it for an empty using-directive, and gdb for a label.
   */
  public Mark mark(Site site) {
    Function function = function(site.within());
    Span span = site.span();
    if (!span.equals(function.firstMarks.putIfAbsent(span.line(), span))) {
      return new Mark(location(site), null);
    }
    String block =
        metadata.distinct(
            "!DILexicalBlock(scope: "
                + function.scope
                + ", file: "
                + file(span)
                + ", line: "
                + span.line()
                + ")");
    function.retained.add(
        metadata.node(
            "!DIImportedEntity(tag: DW_TAG_imported_module, scope: "
                + block
                + ", entity: "
                + metadata.node("!DINamespace(name: \"heddle\", scope: null)")
                + ")"));
    return new Mark(
        metadata.node(position(span, block, function)),
        metadata.node(
            "!DILabel(scope: "
                + block
                + ", name: \"unrolled\", file: "
                + file(span)
                + ", line: "
                + span.line()
                + ")"));
  }

  /** A global has no line, which is how {@code heddle.py} tells it from a local. */
  public String variable(Local local, LocalLayout cell) {
    Function function = function(local.within());
    String argument =
        local.kind() == Local.Kind.PARAMETER && local.slot() < LARGEST_FIELD
            ? ", arg: " + (local.slot() + 1)
            : "";
    return metadata.node(
        "!DILocalVariable(name: "
            + Metadata.quote(local.name())
            + argument
            + ", scope: "
            + function.scope
            + ", file: "
            + file(function.definition)
            + ", line: "
            + (local.kind() == Local.Kind.GLOBAL ? 0 : function.definition.line())
            + ", type: "
            + types.of(cell).reference()
            + ")");
  }

  /** The location that says to which inlined call a variable belongs. */
  public String declaration(Local local) {
    return location(new Site(function(local.within()).definition, local.within(), false));
  }

  private Function function(Site.@Nullable Inlined call) {
    Function function = call == null ? own : inlined.get(call);
    if (function == null) {
      Site site = Objects.requireNonNull(call).call();
      Function caller = function(site.within());
      String from = metadata.distinct(position(site.span(), caller.scope, caller));
      function = addFunction(call.function(), call.definition(), ", inlinedAt: " + from + ")");
      inlined.put(call, function);
    }
    return function;
  }

  /** A span may lie in another file than its function: a default of a caller, or a lazy array. */
  private String position(Span span, String scope, Function function) {
    String inFile =
        span.source().equals(function.definition.source())
            ? scope
            : metadata.node(
                "!DILexicalBlockFile(scope: "
                    + scope
                    + ", file: "
                    + file(span)
                    + ", discriminator: 0)");
    int column = span.column();
    return "!DILocation(line: "
        + span.line()
        + ", column: "
        + (column > LARGEST_FIELD ? 0 : column)
        + ", scope: "
        + inFile
        + function.suffix;
  }

  /** Assemblers write file names into comments, where a line break would end the comment. */
  private String file(Span span) {
    String path = span.source().path().replaceAll(unwritable, "?");
    int slash = path.lastIndexOf('/');
    return metadata.node(
        "!DIFile(filename: "
            + Metadata.quote(path.substring(slash + 1))
            + ", directory: "
            + Metadata.quote(slash < 0 ? "" : path.substring(0, Math.max(1, slash)))
            + ")");
  }

  /** The end of the module. */
  public String text() {

    // Debuggers know no Heddle. C++ is the language in which gdb lets a script define `a[i]`.
    metadata.define(
        unit,
        "distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: "
            + file(definition)
            + ", producer: \"heddle\", isOptimized: "
            + !showsLocals
            + ", retainedTypes: "
            + Metadata.list(types.rows())
            + ", nameTableKind: None, emissionKind: "
            + (showsLocals ? "FullDebug" : optimizedEmission)
            + ")");
    functions.forEach(this::define);
    String flags =
        Metadata.list(
            List.of(
                metadata.node("!{i32 2, !\"Debug Info Version\", i32 3}"),
                metadata.node("!{i32 2, !\"Dwarf Version\", i32 4}")));
    return "\n!llvm.dbg.cu = !{"
        + unit
        + "}\n!llvm.module.flags = "
        + flags
        + "\n"
        + metadata.text();
  }

  /** Without a linkage name, gdb would add the types of the parameters to the name. */
  private void define(Function function) {
    String name = function.name;
    int line = function.definition.line();
    metadata.define(
        function.scope,
        "distinct !DISubprogram(name: "
            + Metadata.quote(name)
            + ", linkageName: "
            + Metadata.quote(name)
            + ", file: "
            + file(function.definition)
            + ", line: "
            + line
            + ", scopeLine: "
            + line
            + ", type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: "
            + unit
            + ", retainedNodes: "
            + Metadata.list(function.retained)
            + ")");
  }
}
