package dev.heddle.language.names;

/** A local of the enclosing function, and the slot that its copy gets. */
public record Capture(int outerSlot, int slot, boolean isConst) {}
