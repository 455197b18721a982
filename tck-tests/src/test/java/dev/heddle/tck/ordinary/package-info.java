/**
 * Generates ordinary programs from seeds, and holds their native code to the interpreter. Start at
 * {@code ScriptGenerator} and {@code TierComparison}. Uses {@code generated} and the polyglot API.
 */
package dev.heddle.tck.ordinary;
