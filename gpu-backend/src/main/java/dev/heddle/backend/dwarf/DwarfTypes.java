package dev.heddle.backend.dwarf;

import dev.heddle.language.ir.PlaceContent;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The DWARF types of cells, under Heddle's names. {@code heddle.py} prints by these layouts. */
final class DwarfTypes {
  private static final int WORD = Long.BYTES;

  private final Metadata metadata;
  private final Set<String> rows = new LinkedHashSet<>();

  /** {@code bytes} is what a debugger reads, which for a scalar is less than its cell. */
  record Type(String reference, String name, long bytes) {}

  DwarfTypes(Metadata metadata) {
    this.metadata = metadata;
  }

  Type of(LocalLayout cell) {
    List<LocalLayout.Case> cases = cell.cases();
    if (cases.size() > 1) {
      return polymorphic(cell);
    }
    return cases.isEmpty() ? structure("unassigned", 0, List.of()) : of(cases.getFirst());
  }

  private Type of(LocalLayout.Case held) {
    return switch (held.content()) {
      case PlaceContent.Scalar(ScalarType type) -> scalar(type);
      case PlaceContent.Text text -> text(text.kind());
      case PlaceContent.Array array -> array(array.type(), array.rank());
      case PlaceContent.Parts whole -> parts(whole, held);
      case PlaceContent.Nothing _ -> throw new IllegalArgumentException("nothing has no type");
    };
  }

  private Type scalar(ScalarType type) {
    String encoding =
        switch (type) {
          case BOOL -> "boolean";
          case I8, I16, I32, I64 -> "signed";
          case U8, U16, U32, U64 -> "unsigned";
          case F16, BF16, F32, F64 -> "float";
        };
    if (type == ScalarType.BF16) {
      // gdb tells it from the other float of its size by this name alone.
      Type known = basic("__bf16", type.bytes(), encoding);
      return new Type(
          metadata.node(
              "!DIDerivedType(tag: DW_TAG_typedef, name: \"bf16\", baseType: "
                  + known.reference()
                  + ")"),
          type.toString(),
          type.bytes());
    }
    return basic(type.toString(), type.bytes(), encoding);
  }

  private Type basic(String name, int bytes, String encoding) {
    return new Type(
        metadata.node(
            "!DIBasicType(name: \""
                + name
                + "\", size: "
                + 8 * bytes
                + ", encoding: DW_ATE_"
                + encoding
                + ")"),
        name,
        bytes);
  }

  /** A named pointer rather than a typedef, which {@code ptype} would see through. */
  private Type text(String kind) {
    return structure(
        kind, WORD, List.of(member("text", pointer(basic("char", 1, "signed_char")), 0, "")));
  }

  private Type pointer(Type to) {
    return new Type(
        metadata.node(
            "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: " + to.reference + ", size: 64)"),
        "",
        WORD);
  }

  /** The types of the arrays' rows, which a debugger needs for {@code a[i]}. */
  List<String> rows() {
    return List.copyOf(rows);
  }

  private Type array(ScalarType element, int rank) {
    if (rank > 1) {
      rows.add(array(element, rank - 1).reference);
    }
    Type axes =
        new Type(
            metadata.node(
                "!DICompositeType(tag: DW_TAG_array_type, baseType: "
                    + scalar(ScalarType.I64).reference
                    + ", size: "
                    + 64 * rank
                    + ", elements: !{!DISubrange(count: "
                    + rank
                    + ")})"),
            "",
            (long) WORD * rank);
    return structure(
        element + "[" + String.join(", ", Collections.nCopies(rank, "_")) + "]",
        WORD + 2 * axes.bytes,
        List.of(
            member("data", pointer(scalar(element)), 0, ""),
            member("shape", axes, WORD, ""),
            member("strides", axes, WORD + axes.bytes, "")));
  }

  private Type parts(PlaceContent.Parts whole, LocalLayout.Case held) {
    List<String> members = new ArrayList<>();
    List<String> names = new ArrayList<>();
    long offset = 0;
    for (LocalLayout part : held.parts()) {
      Type type = of(part);
      String field = whole.fields().get(members.size());
      members.add(member(field, type, offset, ""));
      names.add(
          whole.kind() == PlaceContent.Parts.Kind.RECORD ? field + ": " + type.name : type.name);
      offset += part.size();
    }
    String name =
        switch (whole.kind()) {
          case TUPLE -> "(" + String.join(", ", names) + (names.size() == 1 ? ",)" : ")");
          case RECORD -> "{" + String.join(", ", names) + "}";
          case RANGE -> "range";
          case FN -> "<fn " + whole.name() + ">";
        };
    return structure(name, offset, members);
  }

  private Type polymorphic(LocalLayout cell) {
    List<String> members = new ArrayList<>();
    List<String> names = new ArrayList<>();
    Map<String, Integer> seen = new HashMap<>();
    for (LocalLayout.Case held : cell.cases()) {
      Type type = of(held);
      String word = word(held.content());
      int number = seen.merge(word, 1, Integer::sum);
      String name = "_" + word + (number == 1 ? "" : number);
      members.add(
          cell.isUnion()
              ? member(name, type, 0, "")
              : member(
                  name, type, cell.offsetOf(held.content()), ", extraData: i32 " + held.tag()));
      names.add(type.name);
    }
    String tag = member("tag", scalar(cell.tagType()), 0, ", flags: DIFlagArtificial");
    List<String> elements;
    if (cell.isUnion()) {
      long bytes = cell.size() - WORD;
      elements =
          List.of(
              tag,
              member(
                  "", new Type(composite("union_type", bytes, members, ""), "", bytes), WORD, ""));
    } else {
      elements =
          List.of(composite("variant_part", cell.size(), members, ", discriminator: " + tag));
    }
    return structure(String.join("|", names), cell.size(), elements);
  }

  private static String word(PlaceContent content) {
    return switch (content) {
      case PlaceContent.Scalar(ScalarType type) -> type.toString();
      case PlaceContent.Text text -> text.kind();
      case PlaceContent.Parts whole
          when whole.kind() == PlaceContent.Parts.Kind.RECORD && !whole.name().isEmpty() ->
          whole.name();
      case PlaceContent.Parts whole -> whole.kind().name().toLowerCase(Locale.ROOT);
      case PlaceContent.Array _, PlaceContent.Nothing _ -> "array";
    };
  }

  private Type structure(String name, long bytes, List<String> members) {
    return new Type(
        composite("structure_type", bytes, members, ", name: " + Metadata.quote(name)),
        name,
        bytes);
  }

  private String composite(String tag, long bytes, List<String> members, String more) {
    return metadata.node(
        "!DICompositeType(tag: DW_TAG_"
            + tag
            + ", size: "
            + 8 * bytes
            + ", elements: "
            + Metadata.list(members)
            + more
            + ")");
  }

  private String member(String name, Type type, long offset, String more) {
    return metadata.node(
        "!DIDerivedType(tag: DW_TAG_member, name: "
            + Metadata.quote(name)
            + ", baseType: "
            + type.reference
            + ", size: "
            + 8 * type.bytes
            + ", offset: "
            + 8 * offset
            + more
            + ")");
  }
}
