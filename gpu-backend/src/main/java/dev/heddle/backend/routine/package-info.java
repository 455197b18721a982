/**
 * Emits the LLVM module of a unit of ordinary code. It may use {@code emit} and {@code llvm}, and
 * runs nothing.
 */
@NullMarked
package dev.heddle.backend.routine;

import org.jspecify.annotations.NullMarked;
