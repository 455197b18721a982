/** Elements and views of arrays, elements of tuples, and the range in a kernel's brackets. */
@NullMarked
package dev.heddle.nodes.tree.index;

import org.jspecify.annotations.NullMarked;
