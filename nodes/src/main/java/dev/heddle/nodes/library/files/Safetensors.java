package dev.heddle.nodes.library.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.oracle.truffle.api.TruffleFile;
import dev.heddle.language.array.MemoryQuota;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.language.syntax.NameList;
import dev.heddle.nodes.value.RecordValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code .safetensors} format: the length of a JSON header, that header, and the arrays' bytes.
 */
final class Safetensors {
  /** The format's own limit. */
  private static final long LONGEST_HEADER = 100_000_000;

  private static final String METADATA = "__metadata__";
  private static final String COMPLEX = "C64";

  /** Its bytes count from the end of the header. */
  private record Tensor(String name, NpyHeader layout, long start, long end) {}

  private Safetensors() {}

  static RecordValue read(TruffleFile file, @Nullable MappedFile mapped) throws IOException {
    try (SeekableByteChannel channel = file.newByteChannel(Set.of(StandardOpenOption.READ))) {
      List<Tensor> tensors = readHeader(Channels.newInputStream(channel), channel.size());
      long first = channel.position();
      long bytes = checkedBytes(tensors, channel.size() - first);
      if (mapped == null) {
        MemoryQuota.checkRoom(bytes);
      }
      List<Object> arrays = new ArrayList<>();
      for (Tensor tensor : tensors) {
        arrays.add(
            mapped != null
                ? mapped.array(tensor.layout, first + tensor.start)
                : Npy.read(tensor.layout, channel.position(first + tensor.start)));
      }
      return new RecordValue(
          NameList.of(tensors.stream().map(Tensor::name).toList()), arrays.toArray());
    }
  }

  private static List<Tensor> readHeader(InputStream in, long size) throws IOException {
    long length =
        size < Long.BYTES
            ? -1
            : ByteBuffer.wrap(in.readNBytes(Long.BYTES)).order(ByteOrder.LITTLE_ENDIAN).getLong();
    if (length < 0 || length > Math.min(LONGEST_HEADER, size - Long.BYTES)) {
      throw new FileRefusal(
          "it does not start with the length of a header that fits the file, and the limit of "
              + LONGEST_HEADER
              + " bytes");
    }
    List<Tensor> tensors = new ArrayList<>();
    try (JsonParser json = new JsonFactory().createParser(in.readNBytes((int) length))) {
      json.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
      expect(json.nextToken() == JsonToken.START_OBJECT);
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        json.nextToken();
        if (name.equals(METADATA)) {
          json.skipChildren();
        } else {
          tensors.add(readTensor(json, name));
        }
      }
    } catch (JsonProcessingException e) {
      throw new FileRefusal("its header is damaged: " + FileRefusal.quote(e.getOriginalMessage()));
    }
    return tensors;
  }

  private static Tensor readTensor(JsonParser json, String name) throws IOException {
    expect(json.currentToken() == JsonToken.START_OBJECT);
    String dtype = "";
    long[] shape = null;
    long[] offsets = {};
    for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
      json.nextToken();
      switch (key) {
        case "dtype" -> dtype = json.getText();
        case "shape" -> shape = readNumbers(json, name);
        case "data_offsets" -> offsets = readNumbers(json, name);
        default -> json.skipChildren();
      }
    }
    expect(shape != null && offsets.length == 2);
    for (ScalarType type : ScalarType.values()) {
      if (type.name().equals(dtype.equals(COMPLEX) ? "F32" : dtype)) {
        return new Tensor(
            name,
            new NpyHeader(
                type, dtype.equals(COMPLEX), false, false, Objects.requireNonNull(shape), 0),
            offsets[0],
            offsets[1]);
      }
    }
    throw new FileRefusal(
        FileRefusal.quote(name)
            + " has the type "
            + FileRefusal.quote(dtype)
            + ", which Heddle lacks");
  }

  private static long[] readNumbers(JsonParser json, String name) throws IOException {
    expect(json.currentToken() == JsonToken.START_ARRAY);
    LongStream.Builder numbers = LongStream.builder();
    for (int count = 1; json.nextToken() != JsonToken.END_ARRAY; count++) {
      expect(json.currentToken() == JsonToken.VALUE_NUMBER_INT && json.getLongValue() >= 0);
      if (count > Shapes.MAX_RANK) {
        throw new FileRefusal(
            FileRefusal.quote(name) + " has more than " + Shapes.MAX_RANK + " dimensions");
      }
      numbers.add(json.getLongValue());
    }
    return numbers.build().toArray();
  }

  private static void expect(boolean holds) throws FileRefusal {
    if (!holds) {
      throw new FileRefusal(
          "its header does not give each array a dtype, a shape and two data_offsets");
    }
  }

  /** Arrays that overlap could claim far more than the file has. */
  private static long checkedBytes(List<Tensor> tensors, long available) throws FileRefusal {
    long end = 0;
    for (Tensor tensor :
        tensors.stream()
            .sorted(Comparator.comparingLong(Tensor::start).thenComparingLong(Tensor::end))
            .toList()) {
      if (tensor.start < end
          || tensor.end > available
          || !tensor.layout.dataBytes().equals(BigInteger.valueOf(tensor.end - tensor.start))) {
        throw new FileRefusal(
            "it is damaged or truncated: %s of shape %s cannot lie in bytes %s to %s of %s"
                .formatted(
                    FileRefusal.quote(tensor.name),
                    Wording.tuple(tensor.layout.shape()),
                    tensor.start,
                    tensor.end,
                    available));
      }
      tensor.layout.checkSize(tensor.end - tensor.start);
      end = tensor.end;
    }
    return end;
  }

  static void write(Map<String, SavedArray> arrays, WritableByteChannel channel)
      throws IOException {
    // With the widest elements first, every array is aligned.
    List<String> stored =
        arrays.keySet().stream()
            .sorted(
                Comparator.comparingInt(name -> -width(Objects.requireNonNull(arrays.get(name)))))
            .toList();
    Map<String, Long> starts = new HashMap<>();
    long end = 0;
    for (String name : stored) {
      starts.put(name, end);
      end += Objects.requireNonNull(arrays.get(name)).bytes();
    }
    ByteArrayOutputStream header = new ByteArrayOutputStream();
    try (JsonGenerator json = new JsonFactory().createGenerator(header)) {
      json.writeStartObject();
      for (Map.Entry<String, SavedArray> each : arrays.entrySet()) {
        describe(
            json,
            each.getKey(),
            each.getValue(),
            Objects.requireNonNull(starts.get(each.getKey())));
      }
      json.writeEndObject();
    }
    while (header.size() % Long.BYTES != 0) {
      header.write(' ');
    }
    Npy.drain(
        ByteBuffer.allocate(Long.BYTES + header.size())
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(header.size())
            .put(header.toByteArray())
            .flip(),
        channel);
    for (String name : stored) {
      Npy.writeElements(Objects.requireNonNull(arrays.get(name)), channel);
    }
  }

  private static int width(SavedArray array) {
    return array.data().type().bytes() * (array.isComplex() ? 2 : 1);
  }

  private static void describe(JsonGenerator json, String name, SavedArray array, long start)
      throws IOException {
    if (name.equals(METADATA) || width(array) > Long.BYTES) {
      throw new FileRefusal(
          "the format has no place for " + FileRefusal.quote(name) + ", by its name or as c128",
          "save it as .npz");
    }
    json.writeObjectFieldStart(name);
    json.writeStringField("dtype", array.isComplex() ? COMPLEX : array.data().type().name());
    json.writeFieldName("shape");
    json.writeArray(array.shape(), 0, array.shape().length);
    json.writeFieldName("data_offsets");
    json.writeArray(new long[] {start, start + array.bytes()}, 0, 2);
    json.writeEndObject();
  }
}
