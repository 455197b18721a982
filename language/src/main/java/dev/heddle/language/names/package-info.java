/**
 * Decides what each name means, for the compiler, {@code heddle check} and the editor alike. Uses
 * the syntax tree.
 */
@NullMarked
package dev.heddle.language.names;

import org.jspecify.annotations.NullMarked;
