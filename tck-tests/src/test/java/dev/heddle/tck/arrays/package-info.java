/** Array operations on random views, held to naive loops in Java. */
package dev.heddle.tck.arrays;
