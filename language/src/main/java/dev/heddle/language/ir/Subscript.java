package dev.heddle.language.ir;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/** One index of an access, and how many elements apart its axis keeps neighbours. */
public record Subscript(Operand index, Operand stride) {
  /** The operands of an access: {@code first}, then each index and its stride. */
  static List<Operand> after(List<Operand> first, List<Subscript> subscripts) {
    if (subscripts.isEmpty()) {
      return first;
    }
    List<Operand> operands = new ArrayList<>(first);
    subscripts.forEach(each -> Collections.addAll(operands, each.index, each.stride));
    return operands;
  }

  static List<Subscript> map(List<Subscript> subscripts, UnaryOperator<Operand> replace) {
    return subscripts.stream()
        .map(each -> new Subscript(replace.apply(each.index), replace.apply(each.stride)))
        .toList();
  }
}
