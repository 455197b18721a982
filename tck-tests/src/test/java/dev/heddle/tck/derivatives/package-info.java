/**
 * Generates functions from seeds, and holds their derivatives to each other and to finite
 * differences. Start at {@code ObjectiveGenerator} and {@code DerivativeCheck}.
 */
package dev.heddle.tck.derivatives;
