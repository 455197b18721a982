package dev.heddle.launcher.jupyter;

import com.google.gson.JsonParseException;
import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.Programs;
import dev.heddle.launcher.session.ReplSession;
import dev.heddle.launcher.session.UsageException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.dflib.jjava.jupyter.channels.JupyterConnection;
import org.dflib.jjava.jupyter.channels.Loop;
import org.dflib.jjava.jupyter.channels.ShellChannel;
import org.dflib.jjava.jupyter.channels.ShellHandler;
import org.dflib.jjava.jupyter.channels.ShellReplyEnvironment;
import org.dflib.jjava.jupyter.kernel.KernelConnectionProperties;
import org.dflib.jjava.jupyter.kernel.LanguageInfo;
import org.dflib.jjava.jupyter.kernel.comm.CommManager;
import org.dflib.jjava.jupyter.messages.Header;
import org.dflib.jjava.jupyter.messages.Message;
import org.dflib.jjava.jupyter.messages.MessageType;
import org.dflib.jjava.jupyter.messages.reply.ExecuteReply;
import org.dflib.jjava.jupyter.messages.reply.HistoryReply;
import org.dflib.jjava.jupyter.messages.reply.InterruptReply;
import org.dflib.jjava.jupyter.messages.reply.KernelInfoReply;
import org.dflib.jjava.jupyter.messages.reply.ShutdownReply;
import org.dflib.jjava.jupyter.messages.request.ExecuteRequest;
import org.graalvm.polyglot.Context;
import org.zeromq.ZMQ;
import org.zeromq.ZMQException;

/** Serves one session to Jupyter, by handing each kind of request to the class that answers it. */
public final class JupyterKernel {
  private final JupyterConnection connection;
  private final CellRunner cells;

  /** The library's reply lacks the status that the protocol asks for. */
  private static final class InfoReply extends KernelInfoReply {
    @SuppressWarnings("unused") // Gson reads it.
    private final String status = "ok";

    InfoReply(String version) {
      // Of the languages that Jupyter can colour, Python has the same comments, strings and
      // numbers.
      super(
          Header.PROTOCOL_VERISON,
          LanguageServices.ID,
          version,
          new LanguageInfo.Builder(LanguageServices.ID)
              .version(version)
              .mimetype("text/x-heddle")
              .fileExtension(".hed")
              .codemirror("python")
              .pygments("python")
              .build(),
          "heddle " + version + "; :help lists the commands",
          List.of());
    }
  }

  private JupyterKernel(JupyterConnection connection, CellRunner cells) {
    this.connection = connection;
    this.cells = cells;
  }

  /** Returns when Jupyter has shut the kernel down. The context must write to {@code output}. */
  public static void serve(
      String connectionFile,
      Context context,
      ReplSession session,
      CellOutput output,
      String version) {
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "warn");
    JupyterConnection connection = open(connectionFile);
    try (CellRunner cells = new CellRunner(context, session, output)) {
      JupyterKernel kernel = new JupyterKernel(connection, cells);
      kernel.answerQuestions(new CellEditing(session.language()), version);
      kernel.followOrders();
      kernel.connect(connectionFile);
      endWithJupyter();
      connection.waitUntilClose();
    }
  }

  private static JupyterConnection open(String file) {
    try {
      KernelConnectionProperties properties = KernelConnectionProperties.parse(Programs.text(file));
      if (properties == null || properties.getIp() == null || properties.getTransport() == null) {
        throw new JsonParseException("it has no address");
      }
      return new JupyterConnection(properties);
    } catch (JsonParseException | GeneralSecurityException e) {
      throw new UsageException(
          file + " is not a connection file that Heddle can use: " + e.getMessage());
    }
  }

  private void connect(String file) {
    try {
      connection.connect();
    } catch (ZMQException | IllegalArgumentException e) {
      throw new UsageException("cannot listen at the addresses in " + file + ": " + e);
    }
    // A message that is damaged or wrongly signed would else end its channel's thread, and the
    // session with it.
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread instanceof Loop loop) {
        loop.onError(error -> {
          System.err.println("heddle: warning: a message was dropped: " + error);
          return 0;
        });
      }
    }
  }

  /** A Jupyter that is killed cannot shut its kernels down. */
  private static void endWithJupyter() {
    Optional.ofNullable(System.getenv("JPY_PARENT_PID"))
        .flatMap(id -> ProcessHandle.of(Long.parseLong(id)))
        .ifPresent(jupyter -> {
          var _ = jupyter.onExit().thenRun(() -> System.exit(0));
        });
  }

  private void answerQuestions(CellEditing editing, String version) {
    on(
        MessageType.KERNEL_INFO_REQUEST,
        (answer, _) -> answer.<KernelInfoReply>reply(new InfoReply(version)));
    on(
        MessageType.COMPLETE_REQUEST,
        (answer, asked) -> answer.reply(editing.complete(asked.getCode(), asked.getCursorPos())));
    on(
        MessageType.INSPECT_REQUEST,
        (answer, asked) -> answer.reply(editing.inspect(asked.getCode(), asked.getCursorPos())));
    on(
        MessageType.IS_COMPLETE_REQUEST,
        (answer, asked) -> answer.reply(editing.isComplete(asked.getCode())));
    on(MessageType.HISTORY_REQUEST, (answer, _) -> answer.reply(new HistoryReply(List.of())));
    // With no targets, this tells a widget that it has no counterpart here.
    CommManager comms = new CommManager();
    comms.setIOPubChannel(connection.getIOPub());
    connection.setHandler(MessageType.COMM_INFO_REQUEST, comms::handleCommInfoRequest);
    connection.setHandler(MessageType.COMM_OPEN_COMMAND, comms::handleCommOpenCommand);
  }

  private void followOrders() {
    on(
        MessageType.EXECUTE_REQUEST,
        (answer, request) -> {
          if (!cells.execute(answer, request)
              && request.shouldStopOnError()
              && !request.isSilent()) {
            skipWaitingCells(answer);
          }
        });
    on(
        MessageType.INTERRUPT_REQUEST,
        (answer, _) -> {
          cells.interrupt();
          answer.reply(new InterruptReply());
        });
    on(
        MessageType.SHUTDOWN_REQUEST,
        (answer, request) -> {
          cells.interrupt();
          answer.reply(
              request.isRestart() ? ShutdownReply.SHUTDOWN_AND_RESTART : ShutdownReply.SHUTDOWN);
          answer.markForShutdown();
        });
  }

  private <T> void on(MessageType<T> type, BiConsumer<ShellReplyEnvironment, T> handler) {
    connection.setHandler(
        type,
        (answer, message) -> {
          answer.setBusyDeferIdle();
          handler.accept(answer, message.getContent());
        });
  }

  /**
   * They are read before the failure is answered, so that a cell which is sent after that answer
   * runs.
   */
  private void skipWaitingCells(ShellReplyEnvironment failed) {
    ShellChannel shell = (ShellChannel) failed.getShell();
    List<Message<?>> waiting = new ArrayList<>();
    while ((shell.getEvents() & ZMQ.Poller.POLLIN) != 0) {
      waiting.add(shell.readMessage());
    }
    failed.resolveDeferrals();
    for (Message<?> message : waiting) {
      ShellReplyEnvironment answer = connection.prepareReplyEnv(shell, message);
      if (message.getContent() instanceof ExecuteRequest) {
        answer.setBusyDeferIdle();
        answer.replyError(ExecuteReply.MESSAGE_TYPE.error(), CellFailure.SKIPPED.reply());
      } else {
        handle(answer, message);
      }
      answer.resolveDeferrals();
      if (answer.isMarkedForShutdown()) {
        failed.markForShutdown();
      }
    }
  }

  private <T> void handle(ShellReplyEnvironment answer, Message<T> message) {
    ShellHandler<T> handler = connection.getHandler(message.getHeader().getType());
    if (handler != null) {
      handler.handle(answer, message);
    }
  }
}
