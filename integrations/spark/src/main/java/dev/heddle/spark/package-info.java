/**
 * Runs Heddle functions over Spark's datasets, a batch of rows at a time. Start at {@link
 * dev.heddle.spark.HeddleSpark}. It uses only Heddle's public API, and leaves scheduling, shuffling
 * and recovery to Spark.
 */
@NullMarked
package dev.heddle.spark;

import org.jspecify.annotations.NullMarked;
