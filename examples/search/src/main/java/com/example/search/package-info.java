/** A fuzzy search. Java makes a vector of each line, and Heddle ranks the vectors. */
@NullMarked
package com.example.search;

import org.jspecify.annotations.NullMarked;
