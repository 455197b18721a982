/**
 * What can be known of programs without running them: the meaning of names across imports, and
 * mistakes. Uses the compiler's parser and resolver, and the builtins' declarations. A deeply
 * nested program needs a {@code DeepStack}.
 */
@NullMarked
package dev.heddle.editor.analysis;

import org.jspecify.annotations.NullMarked;
