import dev.heddle.Heddle;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;

/** A model in a GGUF file, run by {@code decoder.hed}. */
final class Decoder implements AutoCloseable {
  /** How many tokens the cache has room for. */
  static final int POSITIONS = 512;

  /** The functions of {@code decoder.hed}. */
  public interface Functions {
    Value prepare(Sizes sizes, ProxyExecutable tensor);

    int step(Value model, int token, int position);

    float[] logits(Value model);
  }

  /** Heddle sees it as a record with these fields. */
  public record Sizes(
      int layers,
      int width,
      int hidden,
      int heads,
      int sharedHeads,
      int vocabulary,
      int positions,
      float epsilon,
      float base) {}

  private final Context context;
  private final Functions functions;
  private final Value model;

  Decoder(Path path) throws IOException {
    Gguf file = Gguf.map(path, Arena.ofAuto());
    Sizes sizes = sizes(file);
    URL source = Decoder.class.getResource("decoder.hed");
    context = Heddle.contextBuilder().option("heddle.Backend", "cpu").build();
    context.eval(Source.newBuilder("heddle", source).build());
    functions = Heddle.bind(Functions.class, context);
    model = functions.prepare(sizes, arguments -> tensor(file, arguments[0].asString()));
  }

  private static Sizes sizes(Gguf file) throws IOException {
    return new Sizes(
        file.number("llama.block_count").intValue(),
        file.number("llama.embedding_length").intValue(),
        file.number("llama.feed_forward_length").intValue(),
        file.number("llama.attention.head_count").intValue(),
        file.number("llama.attention.head_count_kv").intValue(),
        file.settings().get("tokenizer.ggml.tokens") instanceof List<?> tokens
            ? tokens.size()
            : file.number("llama.vocab_size").intValue(),
        POSITIONS,
        file.number("llama.attention.layer_norm_rms_epsilon").floatValue(),
        ((Number) file.settings().getOrDefault("llama.rope.freq_base", 10_000)).floatValue());
  }

  private static MemorySegment tensor(Gguf file, String name) {
    MemorySegment bytes = file.tensors().get(name);
    if (bytes == null) {
      throw new IllegalArgumentException("it has no tensor " + name);
    }
    return bytes;
  }

  /** Takes the token at a position, after those before it, and gives the likeliest next one. */
  int step(int token, int position) {
    return functions.step(model, token, position);
  }

  /** Every token's score after the last step. */
  float[] logits() {
    return functions.logits(model);
  }

  @Override
  public void close() {
    context.close();
  }
}
