package dev.heddle.language.syntax;

import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.SourceText;
import java.util.List;

/**
 * All that can be read of a source that may hold mistakes.
 *
 * @param tokens in order, without the end of the program
 * @param errors in the order of the text
 * @param isWhole false if the parser gave up before the end
 */
public record ParsedSource(
    SourceText source,
    List<Token> tokens,
    List<Stmt> statements,
    List<HeddleError> errors,
    boolean isWhole) {
  /** The index of the first token that ends at or after {@code offset}; the count if none does. */
  public int tokenEndingAt(int offset) {
    int low = 0;
    for (int high = tokens.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (tokens.get(middle).span().end() < offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
