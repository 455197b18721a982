package dev.heddle.nodes.library.fusion;

import dev.heddle.nodes.value.UncomputedArray;

/** An array that {@link Fusion#compute} has yet to compute. */
public sealed interface Deferred extends UncomputedArray permits DeferredArray, DeferredComplex {}
