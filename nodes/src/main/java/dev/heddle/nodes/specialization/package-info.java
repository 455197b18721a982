/**
 * The partial evaluator: it walks a kernel's nodes with values that are static or typed, and leaves
 * kernel IR for what only a launch can compute. Start at {@link
 * dev.heddle.nodes.specialization.PartialEvaluator}.
 */
@NullMarked
package dev.heddle.nodes.specialization;

import org.jspecify.annotations.NullMarked;
