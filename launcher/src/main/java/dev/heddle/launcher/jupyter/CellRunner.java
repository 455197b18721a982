package dev.heddle.launcher.jupyter;

import dev.heddle.launcher.session.ReplSession;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dflib.jjava.jupyter.channels.ReplyEnvironment;
import org.dflib.jjava.jupyter.messages.publish.PublishDisplayData;
import org.dflib.jjava.jupyter.messages.publish.PublishExecuteInput;
import org.dflib.jjava.jupyter.messages.reply.ErrorReply;
import org.dflib.jjava.jupyter.messages.reply.ExecuteReply;
import org.dflib.jjava.jupyter.messages.request.ExecuteRequest;
import org.graalvm.polyglot.Context;

/** Runs cells on a thread of its own, and meanwhile sends their output from the socket's thread. */
final class CellRunner implements AutoCloseable {
  private static final long SEND_EVERY_MILLIS = 50;

  /** The way to ask for help in other notebooks. It is no Heddle code. */
  private static final Pattern QUESTION =
      Pattern.compile("\\s*([\\w.]+)\\?\\s*", Pattern.UNICODE_CHARACTER_CLASS);

  private final Context context;
  private final ReplSession session;
  private final CellOutput output;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().name("heddle-cell").stackSize(ReplSession.STACK_BYTES).factory());
  private int count;

  CellRunner(Context context, ReplSession session, CellOutput output) {
    this.context = context;
    this.session = session;
    this.output = output;
    session
        .language()
        .printFiguresTo(figure -> output.add(new PublishDisplayData(CellView.display(figure))));
  }

  /** Says whether the cell succeeded. The reply is deferred. */
  boolean execute(ReplyEnvironment answer, ExecuteRequest request) {
    boolean isShown = !request.isSilent();
    count += isShown && request.shouldStoreHistory() ? 1 : 0;
    if (isShown) {
      answer.publish(new PublishExecuteInput(request.getCode(), count));
    }
    CellView view = new CellView(session.language(), output, count);
    Future<?> running = start(() -> run(request.getCode(), view));
    while (!awaitEnd(running)) {
      send(answer, isShown);
    }
    send(answer, isShown);
    if (running.state() == Future.State.SUCCESS) {
      answer.defer().reply(new ExecuteReply(count, Map.of()));
      return true;
    }
    CellFailure failure = CellFailure.of(running.exceptionNow());
    if (isShown) {
      answer.publish(failure.output());
    }
    ErrorReply reply = failure.reply();
    reply.setExecutionCount(count);
    answer.defer().replyError(ExecuteReply.MESSAGE_TYPE.error(), reply);
    return false;
  }

  /**
   * Returns when the cell has stopped. The next cannot start until then, or it would be stopped
   * too.
   */
  synchronized void interrupt() {
    try {
      context.interrupt(Duration.ZERO);
    } catch (TimeoutException e) {
      throw new IllegalStateException("a timeout of zero never ends", e);
    }
  }

  private synchronized Future<?> start(Runnable work) {
    return thread.submit(work);
  }

  private void run(String code, CellView view) {
    session.numberNext(view.number());
    Matcher question = QUESTION.matcher(code);
    session.run(question.matches() ? ":help " + question.group(1) : code, view);
  }

  /** Waits a short while, and says whether the work has ended. */
  private static boolean awaitEnd(Future<?> work) {
    try {
      work.get(SEND_EVERY_MILLIS, TimeUnit.MILLISECONDS);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      return work.isDone();
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts the socket's thread", e);
    }
  }

  private void send(ReplyEnvironment answer, boolean isShown) {
    List<Consumer<ReplyEnvironment>> messages = output.take();
    if (isShown) {
      messages.forEach(message -> message.accept(answer));
    }
  }

  @Override
  public void close() {
    thread.close();
  }
}
