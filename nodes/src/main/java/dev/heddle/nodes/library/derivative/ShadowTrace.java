package dev.heddle.nodes.library.derivative;

import dev.heddle.language.array.HostStorage;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Storage;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.library.array.Elementwise;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.library.fusion.Term;
import dev.heddle.nodes.runtime.ContextState;
import dev.heddle.nodes.runtime.trace.Shadows;
import dev.heddle.nodes.runtime.trace.Step;
import dev.heddle.nodes.runtime.trace.StepDerivative;
import dev.heddle.nodes.runtime.trace.Trace;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What both modes share: which storages are active, and their shadows. Each is made when it first
 * gets a value.
 */
abstract class ShadowTrace extends Trace implements Shadows {
  final Fusion fusion;
  final ContextState state;
  final Map<Storage, TracedStorage> storages;

  /** For each storage of an argument, whether the function has reached it under another name. */
  private final Map<Storage, Boolean> originals = new HashMap<>();

  private boolean exposesActive;

  ShadowTrace(Fusion fusion, Map<Storage, TracedStorage> storages) {
    super(fusion.kernels().state().trace());
    this.fusion = fusion;
    this.storages = storages;
    state = fusion.kernels().state();
  }

  /** Gives the shadow its new storage, or none. */
  abstract void setShadow(Storage storage, TracedStorage traced, @Nullable Storage shadow);

  /** Gives back the memory that it holds. */
  abstract void close();

  final TracedStorage traced(NdArray view) {
    return storages.computeIfAbsent(
        view.storage(), _ -> new TracedStorage(view, new TracedStorage.Shadow()));
  }

  void activate(NdArray view) {
    traced(view).isActive = true;
    exposesActive |= view.storage().mayChangeUnseen(false);
  }

  final boolean isActiveHere(Storage storage) {
    originals.replace(storage, true);
    TracedStorage traced = storages.get(storage);
    return traced != null && traced.isActive;
  }

  @Override
  public final boolean isActive(Storage storage) {
    Trace parent = parent();
    return isActiveHere(storage) || (parent != null && parent.isActive(storage));
  }

  @Override
  public final boolean knows(Storage storage) {
    Trace parent = parent();
    return storage.isTraced()
        && (originals.replace(storage, true) != null
            || storages.containsKey(storage)
            || (parent != null && parent.knows(storage)));
  }

  @Override
  public final boolean exposesActive() {
    Trace parent = parent();
    return exposesActive || (parent != null && parent.exposesActive());
  }

  /** The function gets a copy of this argument. */
  final void watch(NdArray original) {
    traced(original);
    originals.put(original.storage(), false);
  }

  final boolean hasReached(NdArray original) {
    return originals.getOrDefault(original.storage(), false);
  }

  /** Shadows and saved contents belong to one storage, so they would miss such a write. */
  final void refuseSharedWrites() {
    for (Storage storage : storages.keySet()) {
      if (storage instanceof HostStorage host && host.sharesWrites()) {
        throw HeddleError.rule(
                "a derivative cannot follow writes to memory that Java has passed in as two different objects")
            .withHint("pass it once, and take the views in Heddle");
      }
    }
  }

  final void noteWrites(Step step) {
    for (NdArray written : step.writes()) {
      TracedStorage traced = storages.get(written.storage());
      if (traced != null) {
        traced.isWritten = true;
      }
    }
  }

  final @Nullable StepDerivative differentiate(Step step, boolean isReverse) {
    return step.differentiate(new Step.Mode(this::isActiveHere, isReverse, parent() == null));
  }

  final NdArray copy(NdArray array) {
    return Elementwise.copy(fusion, array);
  }

  @Override
  public final @Nullable NdArray existing(NdArray array) {
    TracedStorage traced = storages.get(array.storage());
    return traced == null || traced.shadow.storage == null || !array.type().isFloat()
        ? null
        : array.over(traced.shadow.storage);
  }

  @Override
  public final NdArray shadow(NdArray array) {
    NdArray existing = existing(array);
    return existing != null ? existing : create(array, true);
  }

  @Override
  public final @Nullable NdArray unfilled(NdArray array) {
    return existing(array) == null && traced(array).isCoveredBy(array)
        ? create(array, false)
        : null;
  }

  private NdArray create(NdArray array, boolean isZeroed) {
    Storage shadow = traced(array).allocate(isZeroed);
    setShadow(array.storage(), traced(array), shadow);
    return array.over(shadow);
  }

  @Override
  public final void clear(NdArray array) {
    NdArray existing = existing(array);
    if (existing != null && traced(array).isCoveredBy(array)) {
      setShadow(array.storage(), traced(array), null);
    } else if (existing != null) {
      fusion.traced().store(existing, new Term.Scalar(array.type(), 0, true), false);
    }
  }
}
