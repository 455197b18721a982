package dev.heddle.launcher.jupyter;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.dflib.jjava.jupyter.channels.ReplyEnvironment;
import org.dflib.jjava.jupyter.messages.ContentType;
import org.dflib.jjava.jupyter.messages.publish.PublishStream;

/**
 * Keeps what a cell prints and shows, in order, until the socket's thread sends it. So a loop that
 * prints makes few messages, and an interrupt, which would close a channel in use, never meets one.
 */
public final class CellOutput {
  private final List<Consumer<ReplyEnvironment>> waiting = new ArrayList<>();
  private final StringBuilder text = new StringBuilder();
  private PublishStream.StreamType textType = PublishStream.StreamType.OUT;

  public OutputStream out() {
    return new TextStream(PublishStream.StreamType.OUT);
  }

  public OutputStream err() {
    return new TextStream(PublishStream.StreamType.ERR);
  }

  synchronized <T extends ContentType<T>> void add(T content) {
    endText();
    waiting.add(request -> request.publish(content));
  }

  /** Each of these sends one message, as an answer to the request that it is given. */
  synchronized List<Consumer<ReplyEnvironment>> take() {
    endText();
    List<Consumer<ReplyEnvironment>> taken = List.copyOf(waiting);
    waiting.clear();
    return taken;
  }

  /** The text that came after the last cell, such as the report of {@code --profile}. */
  public synchronized String rest() {
    return text.toString();
  }

  private synchronized void append(PublishStream.StreamType type, String more) {
    if (type != textType) {
      endText();
      textType = type;
    }
    text.append(more);
  }

  private void endText() {
    if (!text.isEmpty()) {
      PublishStream content = new PublishStream(textType, text.toString());
      waiting.add(request -> request.publish(content));
      text.setLength(0);
    }
  }

  /** Its writers flush only between characters. */
  private final class TextStream extends ByteArrayOutputStream {
    private final PublishStream.StreamType type;

    TextStream(PublishStream.StreamType type) {
      this.type = type;
    }

    @Override
    public synchronized void flush() {
      append(type, toString(StandardCharsets.UTF_8));
      reset();
    }
  }
}
