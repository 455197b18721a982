package dev.heddle.spark;

import java.util.List;
import java.util.stream.LongStream;
import org.graalvm.polyglot.Value;

/** Copies a function's result out of its context. */
final class Packer {
  private static final int MOST_DEPTH = 100;
  private static final long MOST_BYTES = 1L << 30;

  private final Value helpers;
  private final String function;

  Packer(Value helpers, String function) {
    this.helpers = helpers;
    this.function = function;
  }

  /** Heddle's name for the value's type, or the empty string. */
  static String kind(Value value) {
    Value type = value.getMetaObject();
    return type == null ? "" : type.getMetaSimpleName();
  }

  Packed pack(Value value) {
    return pack(value, 0);
  }

  private Packed pack(Value value, int depth) {
    if (depth > MOST_DEPTH) {
      throw refusal("a value that is nested more than " + MOST_DEPTH + " deep");
    } else if (value.isNull()) {
      return new Packed.Parts("none", List.of(), List.of());
    } else if (value.isString()) {
      return new Packed.Text(value.asString());
    }
    String kind = kind(value);
    return switch (kind) {
      case "record", "table" -> members(kind, value, List.copyOf(value.getMemberKeys()), depth);
      case "tuple", "list" ->
          new Packed.Parts(
              kind,
              List.of(),
              LongStream.range(0, value.getArraySize())
                  .mapToObj(i -> pack(value.getArrayElement(i), depth + 1))
                  .toList());
      default -> {
        if (value.hasMember("imag")) {
          yield members("complex", value, List.of("real", "imag"), depth);
        } else if (kind.equals("array")) {
          Value array = helpers.invokeMember("array_parts", value);
          yield new Packed.Elements(
              array.getMember("dtype").asString(),
              array.getMember("shape").as(long[].class),
              bytes(value));
        } else if (value.isNumber() || value.isBoolean()) {
          yield new Packed.Elements(
              kind, new long[0], bytes(helpers.invokeMember("scalar_array", value, kind)));
        }
        throw refusal(
            value + ", and only numbers, strings, arrays and containers of those can leave a task");
      }
    };
  }

  private Packed members(String kind, Value value, List<String> names, int depth) {
    return new Packed.Parts(
        kind, names, names.stream().map(name -> pack(value.getMember(name), depth + 1)).toList());
  }

  private byte[] bytes(Value array) {
    Value dense = array.hasBufferElements() ? array : helpers.invokeMember("copy", array);
    if (dense.getBufferSize() > MOST_BYTES) {
      throw refusal("an array of more than 1 GiB");
    }
    byte[] bytes = new byte[(int) dense.getBufferSize()];
    dense.readBuffer(0, bytes, 0, bytes.length);
    return bytes;
  }

  private ProgramException refusal(String what) {
    return new ProgramException("the result of `" + function + "` holds " + what);
  }
}
