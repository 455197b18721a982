/** Truffle's compatibility kit, and the description of Heddle that it tests. */
package dev.heddle.tck.kit;
