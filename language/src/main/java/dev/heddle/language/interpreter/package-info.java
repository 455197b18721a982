/**
 * Runs kernel IR in Java. Derivatives need that, since they have no source for Truffle to run. Uses
 * the IR.
 */
@NullMarked
package dev.heddle.language.interpreter;

import org.jspecify.annotations.NullMarked;
