package dev.heddle.nodes.library.files;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The start of a {@code .npy} file: a version, and a Python dictionary that describes the array. A
 * complex one has the {@code type} of its parts. {@code length} is its own, in bytes.
 */
record NpyHeader(
    ScalarType type,
    boolean isComplex,
    boolean bigEndian,
    boolean fortranOrder,
    long[] shape,
    long length) {
  private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
  private static final int ALIGNMENT = 64;
  private static final int LONGEST = 1 << 16;

  private static final Pattern DESCR = entry("descr", "(['\"][^'\"]*+['\"]|\\[)");
  private static final Pattern ORDER = entry("fortran_order", "(True|False)");
  private static final Pattern SHAPE = entry("shape", "\\(([^)]*+)\\)");

  /** Leaves the stream at the first element. */
  static NpyHeader read(InputStream in) throws IOException {
    byte[] start = in.readNBytes(MAGIC.length);
    if (!Arrays.equals(start, 0, start.length, MAGIC, 0, start.length)) {
      throw new FileRefusal(
          "it does not start as a .npy file does",
          start.length > 0 && start[0] == 'P'
              ? "if it is a .npz archive, give its name that ending"
              : null);
    }
    ByteBuffer version = take(in, 2);
    int major = Byte.toUnsignedInt(version.get());
    int minor = Byte.toUnsignedInt(version.get());
    if (major < 1 || major > 3 || minor != 0) {
      throw new FileRefusal(
          "its format has version " + major + "." + minor + ", not 1.0, 2.0 or 3.0");
    }
    long length = major == 1 ? take(in, 2).getChar() : Integer.toUnsignedLong(take(in, 4).getInt());
    if (length > LONGEST) {
      throw new FileRefusal("its header claims " + length + " bytes, and the limit is " + LONGEST);
    }
    return parse(
        StandardCharsets.UTF_8.decode(take(in, (int) length)).toString(),
        MAGIC.length + (major == 1 ? 4 : 6) + length);
  }

  /** Version 1.0, which has room for any shape. */
  static ByteBuffer of(SavedArray array) {
    ScalarType type = array.data().type();
    String text =
        "{'descr': '%s%s', 'fortran_order': False, 'shape': %s, }"
            .formatted(
                type.bytes() == 1 ? "|" : "<",
                array.isComplex() ? "c" + 2 * type.bytes() : code(type),
                Wording.tuple(array.shape()));
    int before = MAGIC.length + 4;
    String padded =
        text + " ".repeat(Math.floorMod(-(before + text.length() + 1), ALIGNMENT)) + "\n";
    return ByteBuffer.allocate(before + padded.length())
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(MAGIC)
        .put(new byte[] {1, 0})
        .putShort((short) padded.length())
        .put(padded.getBytes(StandardCharsets.US_ASCII))
        .flip();
  }

  private static NpyHeader parse(String text, long length) throws FileRefusal {
    String descr = find(DESCR, text, "descr").replaceAll("['\"]", "");
    String ofParts = descr.replaceFirst("c8$", "f4").replaceFirst("c16$", "f8");
    return new NpyHeader(
        type(ofParts),
        !ofParts.equals(descr),
        descr.startsWith(">"),
        find(ORDER, text, "fortran_order").equals("True"),
        shape(find(SHAPE, text, "shape")),
        length);
  }

  private static ScalarType type(String descr) throws FileRefusal {
    String code = descr.replaceFirst("^[<>|=]", "");
    for (ScalarType type : ScalarType.values()) {
      if (code(type).equals(code)) {
        return type;
      }
    }
    String held =
        switch (code.isEmpty() ? ' ' : code.charAt(0)) {
          case '[', 'V' -> "records";
          case 'c' -> "complex numbers of more than 128 bits";
          case 'f' -> "floats of more than 64 bits";
          case 'U', 'S' -> "strings";
          case 'O' -> "Python objects";
          case 'M', 'm' -> "dates or durations";
          default -> "elements of an unknown type";
        };
    throw new FileRefusal(
        "it holds "
            + held
            + (code.equals("[") ? "" : " (" + FileRefusal.quote(descr) + ")")
            + ", which Heddle has no type for",
        "save an array of bool, integers, float32 or float64, as `a.astype(np.float64)` gives");
  }

  private static String code(ScalarType type) {
    return switch (type) {
      case BOOL -> "b1";
      case I8, I16, I32, I64 -> "i" + type.bytes();
      case U8, U16, U32, U64 -> "u" + type.bytes();
      case F16, F32, F64 -> "f" + type.bytes();
      // What NumPy writes for the bfloat16 of ml_dtypes, and so of JAX.
      case BF16 -> "V2";
    };
  }

  private static long[] shape(String lengths) throws FileRefusal {
    String[] parts = lengths.isBlank() ? new String[0] : lengths.strip().split(",", 0);
    if (parts.length > Shapes.MAX_RANK) {
      throw new FileRefusal(
          "its array has " + parts.length + " dimensions, and the limit is " + Shapes.MAX_RANK);
    }
    long[] shape = new long[parts.length];
    for (int axis = 0; axis < shape.length; axis++) {
      // Python 2 wrote 3L.
      String digits = parts[axis].strip().replaceFirst("L$", "");
      if (!digits.matches("[0-9]{1,18}")) {
        throw new FileRefusal("its header gives " + FileRefusal.quote(digits) + " as a length");
      }
      shape[axis] = Long.parseLong(digits);
    }
    return shape;
  }

  /** The array or scalar that it describes, given its elements in the file's order. */
  Object valueOver(NdArray elements) {
    long[] stored =
        fortranOrder
            ? IntStream.range(0, shape.length).mapToLong(k -> shape[shape.length - 1 - k]).toArray()
            : shape;
    UnaryOperator<NdArray> turned = array -> fortranOrder ? array.transposed() : array;
    if (!isComplex) {
      return ArrayValue.orElement(
          turned.apply(elements.view(elements.offset(), stored, Shapes.rowMajorStrides(stored))));
    }
    return shape.length == 0
        ? ComplexValue.ofPairs(elements)
        : ComplexValue.over(elements, stored)
            .map(part -> new ArrayValue(turned.apply(((ArrayValue) part).data())));
  }

  /** Refuses a file that has another number of bytes for the elements. */
  void checkSize(long bytes) throws FileRefusal {
    int comparison = dataBytes().compareTo(BigInteger.valueOf(bytes));
    if (comparison != 0) {
      throw new FileRefusal(
          "it is %s: an array of %s with shape %s takes %s bytes, but %s follow the header"
              .formatted(
                  comparison > 0 ? "truncated" : "too long",
                  type,
                  Wording.tuple(shape),
                  dataBytes(),
                  bytes),
          comparison > 0 ? null : "if it holds several arrays, save each in a file of its own");
    }
    if (shape.length > 0) {
      Shapes.checkedSize(shape);
    }
  }

  /** Exact, since a damaged header may claim any size. */
  BigInteger dataBytes() {
    return Arrays.stream(shape)
        .mapToObj(BigInteger::valueOf)
        .reduce(BigInteger.valueOf((isComplex ? 2L : 1L) * type.bytes()), BigInteger::multiply);
  }

  private static Pattern entry(String key, String value) {
    return Pattern.compile("['\"]" + key + "['\"]\\s*+:\\s*+" + value);
  }

  private static String find(Pattern entry, String text, String key) throws FileRefusal {
    Matcher matcher = entry.matcher(text);
    if (!matcher.find()) {
      throw new FileRefusal("its header is damaged, and gives no `" + key + "`");
    }
    return matcher.group(1);
  }

  private static ByteBuffer take(InputStream in, int count) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length < count) {
      throw new FileRefusal("it is truncated in its header");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
