/** Generates kernels that differ in one operator, and reads the machine code that ptxas gives. */
package dev.heddle.tck.sass;
