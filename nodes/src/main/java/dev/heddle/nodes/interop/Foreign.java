package dev.heddle.nodes.interop;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.interop.ArityException;
import com.oracle.truffle.api.interop.InteropException;
import com.oracle.truffle.api.interop.InteropLibrary;
import com.oracle.truffle.api.interop.TruffleObject;
import com.oracle.truffle.api.interop.UnsupportedTypeException;
import dev.heddle.language.array.HostMemory;
import dev.heddle.language.array.JavaArrays;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.derivative.Partials;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Wording;
import dev.heddle.language.stack.DeepStack;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.runtime.trace.Trace;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.BoundMethod;
import dev.heddle.nodes.value.Display;
import dev.heddle.nodes.value.HeddleValue;
import dev.heddle.nodes.value.HeldArrays;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Calls, indexes and reads the objects of Java and of other languages. */
public final class Foreign {
  private static final InteropLibrary INTEROP = InteropLibrary.getUncached();
  private static final String FOUND = "a foreign object";

  /**
   * Interop messages, which may run any code of the host's, and so run without the lock. An array
   * of values becomes a tuple.
   */
  private interface Exchange {
    Object run() throws InteropException;
  }

  private final TruffleLanguage.Env env;
  private final ContextState state;
  private final Launches launches;
  private final HostMemory hostMemory = new HostMemory();
  private final JavaMemory memory;
  private final IncomingValues incoming;

  public Foreign(TruffleLanguage.Env env, ContextState state, Launches launches) {
    this.env = env;
    this.state = state;
    this.launches = launches;
    memory = new JavaMemory(env, hostMemory);
    incoming = new IncomingValues(env, memory);
  }

  public JavaMemory memory() {
    return memory;
  }

  public IncomingValues incoming() {
    return incoming;
  }

  /**
   * Must come whenever control passes to or from the host. It waits for the launches, and gives
   * Java its memory back even if one has failed.
   */
  @TruffleBoundary
  public void synchronize() {
    if (state.workItem() != null) {
      // A debugger has paused a launch, which will go on with its memory.
      return;
    }
    handOver();
  }

  /** The same when the context passes to another thread's call, whatever either is doing. */
  public void handOver() {
    try {
      launches.finish();
      if (launches.hasUsedGpu()) {
        hostMemory.fetchExported();
      }
    } finally {
      hostMemory.writeBack();
    }
  }

  public MemorySegment export(NdArray array) {
    return hostMemory.export(array);
  }

  public static boolean is(Object value) {
    return value instanceof TruffleObject && !(value instanceof HeddleValue);
  }

  /** Its kind, for an error, with the reason if it looks as if it should be an array. */
  public String describe(Object value) {
    Object host = is(value) ? memory.hostObject(value) : null;
    if (host == null) {
      return hasItems(value) ? "another language's array, which needs `asarray`" : FOUND;
    }
    String name = "a Java " + host.getClass().getSimpleName();
    String missing = memory.missingAccess(host);
    if (missing != null) {
      return "Java's memory, which is out of reach without host " + missing + " access";
    } else if (host instanceof Record) {
      return "a Java record that this context may not read";
    } else if (host.getClass().isArray()) {
      return JavaArrays.elementType(host) == null ? name : name + " that is not rectangular";
    }
    return host instanceof ByteBuffer || host instanceof MemorySegment || host instanceof List
        ? "a Java buffer, segment or list, which needs `asarray`"
        : FOUND;
  }

  private Object exchange(String participle, Object target, Exchange exchange) {

    if (state.workItem() != null) {
      throw notInKernel();
    }
    if (DeepStack.isCurrent()) {
      // The host's code may depend on its own thread's locks and locals.
      throw HeddleError.value(
              "calls are nested too deep to use a foreign object on this thread's stack")
          .withHint("call Heddle on a thread with a larger stack");
    }
    synchronize();
    try {
      Object result = state.lock().callHost(() -> outcome(exchange));
      state.checkOpen();
      if (result instanceof InteropException refused) {
        throw refused;
      }
      return result instanceof Object[] items
          ? new TupleValue(incoming.of(items))
          : incoming.of(result);
    } catch (ArityException e) {
      int fewest = e.getExpectedMinArity();
      int most = e.getExpectedMaxArity();
      throw HeddleError.type(
          "the foreign function takes "
              + (most < 0 ? "at least " : most > fewest ? fewest + " to " : "")
              + Wording.count(Math.max(fewest, most), "argument")
              + ", but is given "
              + e.getActualArity());
    } catch (UnsupportedTypeException e) {
      throw HeddleError.type(
              "the foreign object does not take "
                  + Arrays.stream(e.getSuppliedValues())
                      .map(ValueKinds::of)
                      .collect(Collectors.joining(", ", "(", ")")))
          .withHint(e.getMessage());
    } catch (InteropException e) {
      throw ValueKinds.cannotBe(describe(target), participle);
    }
  }

  private static Object outcome(Exchange exchange) {
    try {
      return exchange.run();
    } catch (InteropException e) {
      return e;
    }
  }

  public static HeddleError notInKernel() {
    return HeddleError.rule("a kernel cannot use a foreign object")
        .withHint("pass its numbers, or view its memory with `asarray`");
  }

  @TruffleBoundary
  public Object call(Object callee, Object[] given, List<String> names) {
    if (!names.isEmpty()) {
      throw HeddleError.type("a foreign function takes no named arguments");
    }
    beforeHost(new TupleValue(given));
    Object[] arguments = Arrays.stream(given).map(this::departing).toArray();
    return exchange(
        "called",
        callee,
        () ->
            INTEROP.isInstantiable(callee) && !INTEROP.isExecutable(callee)
                ? INTEROP.instantiate(callee, arguments)
                : INTEROP.execute(callee, arguments));
  }

  /**
   * A Java array goes back as itself, since interop would give a method a copy of Heddle's view.
   */
  private Object departing(Object value) {
    state.references().pin(value);
    Object original = value instanceof ArrayValue array ? HostMemory.original(array.data()) : null;
    return original == null ? Scalars.withDefaultType(value) : env.asGuestValue(original);
  }

  @TruffleBoundary
  public Object member(Object target, String name) {
    return exchange(
        "read",
        target,
        () -> {
          if (INTEROP.isMemberInvocable(target, name)) {
            return new BoundMethod(target, name);
          }
          if (!INTEROP.isMemberReadable(target, name)) {
            throw ValueKinds.noMember(describe(target), name, List.of())
                .withHint(Wording.didYouMean(name, members(target)));
          }
          return INTEROP.readMember(target, name);
        });
  }

  private static List<String> members(Object target) throws InteropException {
    return INTEROP.hasMembers(target)
        ? Arrays.stream(elementsOf(INTEROP.getMembers(target)))
            .map(name -> INTEROP.toDisplayString(name).toString())
            .toList()
        : List.of();
  }

  @TruffleBoundary
  public Object read(Object target, Object key, boolean countsFromEnd) {
    state.references().pin(key);
    return exchange(
        "indexed",
        target,
        () -> {
          if (!INTEROP.hasHashEntries(target)) {
            return INTEROP.readArrayElement(target, position(target, key, countsFromEnd));
          }
          Object known = knownKey(target, key);
          if (!INTEROP.isHashEntryReadable(target, known)) {
            throw HeddleError.value(
                "the foreign map has no key " + state.lock().enter(() -> Display.nested(key)));
          }
          return INTEROP.readHashValue(target, known);
        });
  }

  @TruffleBoundary
  public void write(Object target, Object key, boolean countsFromEnd, Object value) {
    beforeHost(value);
    Object stored = departing(value);
    state.references().pin(key);
    exchange(
        "changed",
        target,
        () -> {
          if (INTEROP.hasHashEntries(target)) {
            INTEROP.writeHashEntry(target, knownKey(target, key), stored);
          } else {
            INTEROP.writeArrayElement(target, position(target, key, countsFromEnd), stored);
          }
          return None.VALUE;
        });
  }

  /** An {@code Integer} key has arrived as an {@code i64}, and Java's maps tell the two apart. */
  private static Object knownKey(Object map, Object key) {
    return key instanceof Long wide
            && wide == wide.intValue()
            && INTEROP.isHashEntryExisting(map, wide.intValue())
        ? (Object) wide.intValue()
        : key;
  }

  private static long position(Object target, Object key, boolean countsFromEnd)
      throws InteropException {
    long size = INTEROP.getArraySize(target);
    long index = Scalars.integer(key, "an index");
    long position = index < 0 && countsFromEnd ? index + size : index;
    if (position < 0 || position >= size) {
      throw HeddleError.value(
          "index "
              + index
              + " is out of bounds for a foreign array of "
              + Wording.count(size, "element"));
    }
    return position;
  }

  @TruffleBoundary
  public static boolean hasItems(Object value) {
    return is(value) && INTEROP.hasArrayElements(value);
  }

  public long length(Object target) {
    return (Long) exchange("measured", target, () -> INTEROP.getArraySize(target));
  }

  /** The elements that it has now. */
  @TruffleBoundary
  public TupleValue items(Object target) {
    return (TupleValue) exchange("read", target, () -> elementsOf(target));
  }

  private static Object[] elementsOf(Object target) throws InteropException {
    long size = INTEROP.getArraySize(target);
    if (size > Integer.MAX_VALUE / 2) {
      throw HeddleError.value("a foreign array of " + size + " elements is too long to copy");
    }
    Object[] items = new Object[(int) size];
    for (int i = 0; i < items.length; i++) {
      items[i] = INTEROP.readArrayElement(target, i);
    }
    return items;
  }

  /**
   * No derivative can follow a value through the host's code, which may also change the arrays that
   * it can reach.
   */
  private void beforeHost(Object passed) {
    Trace trace = state.trace();
    if (trace != null) {
      List<NdArray> arrays = HeldArrays.of(passed);
      if (trace.exposesActive()
          || arrays.stream()
              .anyMatch(array -> array.type().isFloat() && trace.isActive(array.storage()))) {
        throw Partials.noDerivative("a foreign call");
      }
      trace.preserve(storage ->
          storage.mayChangeUnseen(false)
              || arrays.stream().anyMatch(array -> array.storage().equals(storage)));
    }
  }
}
