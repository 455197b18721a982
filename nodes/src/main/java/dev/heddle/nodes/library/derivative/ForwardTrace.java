package dev.heddle.nodes.library.derivative;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.runtime.trace.StepDerivative;
import dev.heddle.nodes.runtime.trace.Trace;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Forward mode. Each step passes its tangents on at once, so nothing is remembered, and a shadow
 * lasts as long as its storage.
 */
final class ForwardTrace extends ShadowTrace {
  /** Copies of what the current step overwrites, and its derivative reads. */
  private final Map<Storage, Storage> before = new HashMap<>();

  ForwardTrace(Fusion fusion) {
    super(fusion, new WeakHashMap<>());
  }

  @Override
  public void run(Step step) {
    StepDerivative derivative = differentiate(step, false);
    noteWrites(step);
    if (derivative == null) {
      state.run(step);
      return;
    }
    for (NdArray needed : derivative.needs()) {
      if (step.writes().stream().anyMatch(written -> written.storage().equals(needed.storage()))) {
        before.computeIfAbsent(
            needed.storage(), storage -> copy(traced(needed).whole(storage)).storage());
      }
    }
    try {
      if (!derivative.comesFirst()) {
        state.run(step);
      }
      derivative.activates().forEach(this::activate);
      derivative.action().accept(this);
      if (derivative.comesFirst()) {
        state.run(step);
      }
    } finally {
      before.clear();
    }
  }

  @Override
  public NdArray original(NdArray array) {
    return array.over(before.getOrDefault(array.storage(), array.storage()));
  }

  @Override
  void setShadow(Storage storage, TracedStorage traced, @Nullable Storage shadow) {
    if (traced.shadow.storage != null) {
      storage.letGo(traced.shadow.storage);
    }
    traced.shadow.storage = shadow;
    if (shadow != null) {
      storage.keepAlive(shadow);
    }
  }

  @Override
  void close() {
    storages.forEach((storage, traced) -> setShadow(storage, traced, null));
  }

  @Override
  public Object checkpoint(Supplier<Object> work) {
    Trace parent = parent();
    return parent == null ? work.get() : parent.checkpoint(work);
  }

  @Override
  public void beforeFree(Storage storage) {
    Trace parent = parent();
    if (parent != null) {
      parent.beforeFree(storage);
    }
  }

  @Override
  public void preserve(Predicate<Storage> mayChange) {
    Trace parent = parent();
    if (parent != null) {
      parent.preserve(mayChange);
    }
  }

  @Override
  public void inLoop(@Nullable Span loop) {
    Trace parent = parent();
    if (parent != null) {
      parent.inLoop(loop);
    }
  }
}
