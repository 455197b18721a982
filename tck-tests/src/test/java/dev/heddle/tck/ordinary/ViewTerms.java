package dev.heddle.tck.ordinary;

import dev.heddle.tck.generated.Code;
import dev.heddle.tck.generated.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Elements and views of the arrays that variables hold. */
final class ViewTerms {
  private final ScriptGenerator generator;
  private final Dice dice;

  ViewTerms(ScriptGenerator generator) {
    this.generator = generator;
    dice = generator.dice;
  }

  Code element(String name, Form.Array array, Place place) {
    List<Code> indices = array.shape().stream().map(length -> index(length, place)).toList();
    return dice.oneIn(6)
        ? indices.stream().reduce(Code.of(name), (row, index) -> Code.of("$[$]", row, index))
        : Code.of("$[$]", name, ScriptGenerator.joined(indices));
  }

  private Code index(int length, Place place) {
    return dice.oneIn(10) ? Code.of("-1") : generator.scalars.below(length, place);
  }

  /** A view with this shape, if one of the array is found. */
  Optional<Code> of(Named variable, List<Integer> shape, Place place) {
    List<Integer> own = ((Form.Array) variable.form()).shape();
    boolean transposed = own.size() > 1 && dice.oneIn(4);
    return subscripts(
            variable.name() + (transposed ? ".T" : ""),
            transposed ? own.reversed() : own,
            shape,
            place)
        .or(() ->
            subscripts(
                variable.name() + (transposed ? "" : ".T"),
                transposed ? own : own.reversed(),
                shape,
                place));
  }

  /** The shape of some view of the array. */
  List<Integer> shapeWithin(Form.Array array) {
    List<Integer> shape = new ArrayList<>(array.shape());
    if (shape.size() > 1 && array.size() > 0 && dice.oneIn(3)) {
      shape.remove(dice.below(shape.size()));
    }
    shape.replaceAll(
        length -> dice.pick(List.of(length, length, Math.max(length - 1, 0), (length + 1) / 2)));
    return shape;
  }

  private Optional<Code> subscripts(
      String array, List<Integer> own, List<Integer> shape, Place place) {
    if (own.equals(shape) && !dice.oneIn(4)) {
      return Optional.of(Code.of(array));
    }
    List<Code> subscripts = new ArrayList<>();
    int kept = 0;
    for (int axis = 0; axis < own.size(); axis++) {
      int length = own.get(axis);
      boolean spare = own.size() - axis > shape.size() - kept;
      boolean fits = kept < shape.size() && shape.get(kept) <= length;
      if (fits && !(spare && own.get(axis + 1) >= shape.get(kept) && length > 0 && dice.oneIn(2))) {
        subscripts.add(slice(length, shape.get(kept++), place));
      } else if (spare && length > 0) {
        subscripts.add(index(length, place));
      } else {
        return Optional.empty();
      }
    }
    if (kept < shape.size()) {
      return Optional.empty();
    }
    while (subscripts.size() > 1 && subscripts.getLast().text().equals(":") && !dice.oneIn(3)) {
      subscripts.removeLast();
    }
    return Optional.of(Code.of("$[$]", array, ScriptGenerator.joined(subscripts)));
  }

  private Code slice(int length, int count, Place place) {
    if (count == length) {
      return Code.of(dice.pick(":", ":", "::-1"));
    }
    if (count == 0) {
      return Code.of(dice.pick(":0", "1:1", "1:0"));
    }
    int widest = count == 1 ? 2 : Math.min(3, (length - 1) / (count - 1));
    int step = dice.between(1, widest);
    int span = (count - 1) * step + 1;
    int start = dice.between(0, length - span);
    String stride = step == 1 ? "" : ":" + step;
    return switch (dice.below(5)) {
      case 0 -> Code.of("$:$:-$", start + span - 1, start == 0 ? "" : start - 1, step);
      case 1 -> {
        String moving = place.counter + " % " + (length - span + 1);
        yield Code.of("$:$ + $$", moving, moving, span, stride);
      }
      case 2 -> Code.of(dice.oneIn(2) ? "-$:$" : ":$$", span, stride);
      default -> Code.of("$:$$", start, start + span, stride);
    };
  }

  /** Indices below the bound, which is positive. Some may repeat. */
  Code indices(int count, int bound, Place place) {
    Code indices =
        Code.of(
            "(arange($) * $ + $) % $",
            generator.shapes.text(count),
            dice.between(1, 7),
            place.counter,
            generator.shapes.text(bound));
    return dice.oneIn(3) ? Code.of("$($)", dice.pick("i32", "u32", "u64"), indices) : indices;
  }
}
