/** Heddle in a Java server: threads, results, deadlines and monitoring. */
package dev.heddle.tck.server;
