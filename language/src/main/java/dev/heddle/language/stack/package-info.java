/** Room on the stack for recursive work, whatever thread the application calls on. Uses nothing. */
@NullMarked
package dev.heddle.language.stack;

import org.jspecify.annotations.NullMarked;
