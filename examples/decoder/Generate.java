import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Locale;
import org.graalvm.polyglot.PolyglotException;

/**
 * Generates tokens several times over, always taking the likeliest, and prints each round's speed.
 */
public final class Generate {
  private static final int TOKENS = 128;

  private Generate() {}

  /** Takes the model, the number of rounds, and a file for the logits of every step. */
  public static void main(String[] args) {
    if (args.length == 0
        || args.length > 3
        || (args.length > 1 && !args[1].matches("[1-9][0-9]{0,5}"))) {
      System.err.println("usage: Generate MODEL [ROUNDS [LOGITS]]");
      System.exit(2);
    }
    try (Decoder decoder = new Decoder(Path.of(args[0]))) {
      int[] tokens = new int[TOKENS + 1];
      tokens[0] = 1;
      for (int round = args.length > 1 ? Integer.parseInt(args[1]) : 10; round > 0; round--) {
        long start = System.nanoTime();
        for (int position = 0; position < TOKENS; position++) {
          tokens[position + 1] = decoder.step(tokens[position], position);
        }
        System.out.printf(
            Locale.ROOT,
            "%.1f tokens a second%n",
            TOKENS * 1e9 / (double) (System.nanoTime() - start));
      }
      System.out.println(Arrays.toString(tokens));
      if (args.length > 2) {
        saveLogits(decoder, tokens, Path.of(args[2]));
      }
    } catch (IOException | IllegalArgumentException | PolyglotException e) {
      System.err.println("cannot run " + args[0] + ": " + e);
      System.exit(1);
    }
  }

  /** As little-endian floats, one step after another. */
  private static void saveLogits(Decoder decoder, int[] tokens, Path path) throws IOException {
    try (FileChannel out =
        FileChannel.open(
            path,
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE,
            StandardOpenOption.TRUNCATE_EXISTING)) {
      for (int position = 0; position < TOKENS; position++) {
        decoder.step(tokens[position], position);
        float[] logits = decoder.logits();
        ByteBuffer bytes =
            ByteBuffer.allocate(logits.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(logits);
        out.write(bytes);
      }
    }
  }
}
