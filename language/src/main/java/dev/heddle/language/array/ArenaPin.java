package dev.heddle.language.array;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * Keeps a shared arena from closing. The JDK does that only for the arguments of a native call, so
 * the work runs inside one, which calls straight back.
 */
final class ArenaPin {
  private static final ScopedValue<Runnable> WORK = ScopedValue.newInstance();
  private static final MethodHandle CALL = link();

  private ArenaPin() {}

  private static MethodHandle link() {
    Linker linker = Linker.nativeLinker();
    try {
      MethodHandle run =
          MethodHandles.lookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class));
      Runnable current = () -> WORK.get().run();
      return linker.downcallHandle(
          linker.upcallStub(run.bindTo(current), FunctionDescriptor.ofVoid(), Arena.global()),
          FunctionDescriptor.ofVoid(ValueLayout.ADDRESS));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Runnable has no run method", e);
    }
  }

  /** False, with the work not done, if the arena has closed already. */
  static boolean during(MemorySegment memory, Runnable work) {
    // An exception that left the call back would end the JVM; a task keeps it instead.
    FutureTask<Boolean> task = new FutureTask<>(work, true);
    ScopedValue.where(WORK, task).run(() -> call(memory));
    if (task.state() == Future.State.FAILED) {
      if (task.exceptionNow() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) task.exceptionNow();
    }
    return task.isDone();
  }

  private static void call(MemorySegment memory) {
    try {
      CALL.invokeExact(memory);
    } catch (Throwable failure) {
      if (memory.scope().isAlive()) {
        throw new IllegalStateException("a downcall cannot throw", failure);
      }
    }
  }
}
