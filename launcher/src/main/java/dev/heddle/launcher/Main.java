package dev.heddle.launcher;

import dev.heddle.launcher.session.Failures;
import dev.heddle.launcher.session.ReplSession;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;

/** Starts the launcher on a thread whose stack has room for the deepest recursion allowed. */
public final class Main {

  private Main() {}

  public static void main(String[] arguments) throws InterruptedException {
    PrintStream err =
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);
    AtomicInteger status = new AtomicInteger(Failures.INTERNAL_ERROR);
    Runnable command =
        () -> status.set(Command.run(arguments, new FileOutputStream(FileDescriptor.out), err));
    Thread thread = new Thread(null, command, "heddle", ReplSession.STACK_BYTES);
    thread.start();
    thread.join();
    System.exit(status.get());
  }
}
