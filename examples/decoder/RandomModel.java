import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * Writes a Llama model of random weights and no tokenizer, as a GGUF file that llama.cpp reads too.
 */
public final class RandomModel {
  private static final int WIDTH = 768;
  private static final int HIDDEN = 2048;
  private static final int HEADS = 12;
  private static final int SHARED_HEADS = 4;
  private static final int VOCABULARY = 16_384;

  /** A vector has no columns. */
  private record Tensor(String name, int rows, int columns) {
    int rank() {
      return columns == 0 ? 1 : 2;
    }

    long count() {
      return (long) rows * Math.max(1, columns);
    }
  }

  private RandomModel() {}

  /** Takes the file, and the number of layers. The default of 12 gives 101 million weights. */
  public static void main(String[] args) throws IOException {
    if (args.length == 0
        || args.length > 2
        || (args.length == 2 && !args[1].matches("[1-9][0-9]?"))) {
      System.err.println("usage: RandomModel FILE [LAYERS]");
      System.exit(2);
    }
    int layers = args.length > 1 ? Integer.parseInt(args[1]) : 12;
    List<Tensor> tensors = tensors(layers);
    SplittableRandom random = new SplittableRandom(1);
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(Path.of(args[0])))) {
      ByteBuffer header = header(layers, tensors);
      out.write(
          header.array(), 0, Math.ceilDiv(header.position(), Gguf.ALIGNMENT) * Gguf.ALIGNMENT);
      for (Tensor tensor : tensors) {
        out.write(weights(tensor, random).array());
      }
    }
    System.out.println(tensors.stream().mapToLong(Tensor::count).sum() + " weights");
  }

  private static List<Tensor> tensors(int layers) {
    int shared = WIDTH / HEADS * SHARED_HEADS;
    List<Tensor> tensors = new ArrayList<>(List.of(new Tensor("token_embd", VOCABULARY, WIDTH)));
    for (int layer = 0; layer < layers; layer++) {
      String in = "blk." + layer + ".";
      tensors.addAll(
          List.of(
              new Tensor(in + "attn_norm", WIDTH, 0),
              new Tensor(in + "attn_q", WIDTH, WIDTH),
              new Tensor(in + "attn_k", shared, WIDTH),
              new Tensor(in + "attn_v", shared, WIDTH),
              new Tensor(in + "attn_output", WIDTH, WIDTH),
              new Tensor(in + "ffn_norm", WIDTH, 0),
              new Tensor(in + "ffn_gate", HIDDEN, WIDTH),
              new Tensor(in + "ffn_up", HIDDEN, WIDTH),
              new Tensor(in + "ffn_down", WIDTH, HIDDEN)));
    }
    tensors.add(new Tensor("output_norm", WIDTH, 0));
    tensors.add(new Tensor("output", VOCABULARY, WIDTH));
    return tensors;
  }

  /** Every tensor's size is a multiple of the alignment, so none needs padding. */
  private static ByteBuffer header(int layers, List<Tensor> tensors) {
    Map<String, Object> settings =
        new TreeMap<>(Map.of("general.architecture", "llama", "tokenizer.ggml.model", "none"));
    settings.putAll(
        Map.of(
            "llama.block_count", layers,
            "llama.context_length", 2048,
            "llama.embedding_length", WIDTH,
            "llama.feed_forward_length", HIDDEN,
            "llama.attention.head_count", HEADS,
            "llama.attention.head_count_kv", SHARED_HEADS,
            "llama.attention.layer_norm_rms_epsilon", 1e-5f,
            "llama.rope.freq_base", 10_000f,
            "llama.vocab_size", VOCABULARY));
    ByteBuffer out = buffer(1 << 17).putInt(Gguf.MAGIC).putInt(Gguf.VERSION);
    out.putLong(tensors.size()).putLong(settings.size());
    settings.forEach((key, value) -> {
      switch (value) {
        case Integer number -> string(out, key).putInt(Gguf.U32).putInt(number);
        case Float number -> string(out, key).putInt(Gguf.FLOAT).putFloat(number);
        default -> string(string(out, key).putInt(Gguf.STRING), value.toString());
      }
    });
    long offset = 0;
    for (Tensor tensor : tensors) {
      string(out, tensor.name + ".weight").putInt(tensor.rank());
      if (tensor.rank() == 2) {
        out.putLong(tensor.columns);
      }
      out.putLong(tensor.rows).putInt(tensor.rank() == 1 ? Gguf.F32 : Gguf.Q8_0).putLong(offset);
      offset += Gguf.bytes(tensor.rank(), tensor.count());
    }
    return out;
  }

  /** A matrix is scaled so that its products are about as large as their operands. */
  private static ByteBuffer weights(Tensor tensor, SplittableRandom random) {
    ByteBuffer out = buffer((int) Gguf.bytes(tensor.rank(), tensor.count()));
    while (out.hasRemaining()) {
      float size = random.nextFloat(0.5f, 1.5f);
      if (tensor.rank() == 1) {
        out.putFloat(size);
        continue;
      }
      out.putShort(Float.floatToFloat16(size * (float) Math.sqrt(3.0 / tensor.columns) / 127));
      for (int k = 0; k < Gguf.BLOCK; k++) {
        out.put((byte) random.nextInt(-127, 128));
      }
    }
    return out;
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static ByteBuffer string(ByteBuffer out, String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return out.putLong(bytes.length).put(bytes);
  }
}
