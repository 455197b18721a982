package dev.heddle.backend.routine;

import dev.heddle.backend.emit.Arithmetic;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.emit.Value;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.scalar.ScalarType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Emits the loads and stores of one function, for one position or for a vector of them. */
final class ElementAccess {
  /** Elements that lie within so many vectors are loaded together, and then shuffled. */
  private static final int WIDEST_SPAN = 4;

  private final LlvmBuilder code;
  private final Arithmetic arithmetic;
  private final Map<Buffer, String> privates = new HashMap<>();

  /** An index and its stride. */
  private record Term(Lanes index, Lanes stride) {}

  /** Where each lane's element is: the terms, in elements, after a pointer. */
  private record Address(Buffer buffer, String base, List<Term> terms) {
    ScalarType type() {
      return buffer.space() == Buffer.Space.RUNTIME ? ScalarType.I64 : Value.stored(buffer.type());
    }

    /** How far each lane is from {@link ElementAccess#origin}; null if that is not known. */
    long @Nullable [] offsets(int width) {
      long[] offsets = new long[width];
      for (Term term : terms) {
        Long stride = term.stride.value().known();
        if (!term.stride.isUniform()
            || term.index.isVarying()
            || (stride == null && !term.index.isUniform())) {
          return null;
        }
        for (int lane = 0; stride != null && lane < width; lane++) {
          offsets[lane] += stride * term.index.offset(lane);
        }
      }
      return offsets;
    }
  }

  ElementAccess(LlvmBuilder code) {
    this.code = code;
    arithmetic = new Arithmetic(code);
  }

  private Address address(
      Buffer buffer, Operand offset, List<Subscript> subscripts, BodyValues variables) {
    List<Term> terms = new ArrayList<>();
    Lanes first = variables.get(offset);
    boolean isBase = buffer.space() == Buffer.Space.HEAP && first.isUniform();
    if (!isBase) {
      terms.add(new Term(first, Lanes.of(Value.i64(1))));
    }
    subscripts.forEach(
        each -> terms.add(new Term(variables.get(each.index()), variables.get(each.stride()))));
    String base =
        switch (buffer.space()) {
          case HEAP ->
              isBase
                  ? pointer(code.binary("mul", first.value(), Value.i64(buffer.type().bytes())))
                  : opaqueNull();
          case RUNTIME -> RuntimeFunctions.WORDS;
          case PRIVATE ->
              privates.computeIfAbsent(
                  buffer,
                  _ ->
                      "ptr "
                          + code.allocate(
                              "["
                                  + Math.max(1, buffer.size())
                                  + " x "
                                  + Value.llvmType(Value.stored(buffer.type()), 1)
                                  + "]",
                              16));
          case ARGUMENT, SHARED -> throw new IllegalStateException(buffer + " belongs to a kernel");
        };
    return new Address(buffer, base, terms);
  }

  private String pointer(Value address) {
    return "ptr " + code.let("inttoptr " + address.typed() + " to ptr");
  }

  /** LLVM would take any access that is based on a plain null for unreachable. */
  private String opaqueNull() {
    return "ptr "
        + code.let("call ptr asm \"\", \"=r,0\"(ptr null) nounwind memory(none) willreturn");
  }

  /** One step for each term, so that those of outer loops can be hoisted. */
  private String locate(Address address, Function<Lanes, Value> part) {
    String pointer = address.base;
    for (Term term : address.terms) {
      Value index = part.apply(term.index);
      Value stride = part.apply(term.stride);
      pointer =
          code.element(
              pointer,
              address.type(),
              stride.equals(Value.i64(1)) ? index : code.binary("mul", index, stride));
    }
    return pointer;
  }

  private String origin(Address address) {
    return locate(address, Lanes::value);
  }

  private String past(String pointer, Address address, long elements) {
    return elements == 0 ? pointer : code.element(pointer, address.type(), Value.i64(elements));
  }

  private Value read(Address address, String pointer, int count) {
    ScalarType type = address.type();
    return code.let(
        type,
        count,
        "load "
            + Value.llvmType(type, count)
            + ", "
            + pointer
            + ", align "
            + type.bytes()
            + AliasTags.of(address.buffer));
  }

  private void write(Address address, String pointer, Value value) {
    code.emit(
        "store "
            + value.typed()
            + ", "
            + pointer
            + ", align "
            + value.type().bytes()
            + AliasTags.of(address.buffer));
  }

  Value load(Expression.Load load, BodyValues variables, int width) {
    Address address = address(load.buffer(), load.offset(), load.subscripts(), variables);
    Value stored = loadStored(address, width);
    return load.buffer().space() == Buffer.Space.RUNTIME
        ? arithmetic.fromWord(stored, load.type())
        : arithmetic.convert(stored, load.type());
  }

  private Value loadStored(Address address, int width) {
    long[] offsets = address.offsets(width);
    if (offsets == null) {
      return byLane(address, width, lane -> locate(address, part -> part.inLane(code, lane)));
    }
    String origin = origin(address);
    long lowest = Arrays.stream(offsets).min().orElseThrow();
    long span = Arrays.stream(offsets).max().orElseThrow() - lowest + 1;
    if (span > (long) WIDEST_SPAN * width) {
      return byLane(address, width, lane -> past(origin, address, offsets[lane]));
    }
    Value all = read(address, past(origin, address, lowest), (int) span);
    return span == 1 ? all : shuffle(all, width, lane -> offsets[lane] - lowest);
  }

  /** This beats a gather instruction on most processors. */
  private Value byLane(Address address, int width, IntFunction<String> pointer) {
    Value vector = new Value("poison", address.type(), width);
    for (int lane = 0; lane < width; lane++) {
      vector = code.insert(vector, read(address, pointer.apply(lane), 1), Value.i64(lane));
    }
    return vector;
  }

  private Value shuffle(Value vector, int width, IntToLongFunction source) {
    if (vector.lanes() == width
        && IntStream.range(0, width).allMatch(lane -> source.applyAsLong(lane) == lane)) {
      return vector;
    }
    return code.shuffle(vector, width, lane -> (int) source.applyAsLong(lane));
  }

  /** The first {@code finished} lanes keep what is in memory; null stands for none. */
  void store(Statement.Store store, BodyValues variables, int width, @Nullable Value finished) {
    Address address = address(store.buffer(), store.offset(), store.subscripts(), variables);
    Lanes given = variables.get(store.value());
    long[] offsets = address.offsets(width);
    boolean isOne =
        offsets != null
            && finished == null
            && Arrays.stream(offsets).allMatch(offset -> offset == 0);
    Value value = isOne ? given.inLane(code, width - 1) : given.vector(code, width);
    value =
        store.buffer().space() == Buffer.Space.RUNTIME
            ? arithmetic.toWord(value)
            : arithmetic.convert(value, address.type());
    if (isOne) {
      write(address, origin(address), value);
      return;
    }
    if (finished != null) {
      value = blend(address, value, finished);
    }
    if (offsets == null) {
      for (int lane = 0; lane < width; lane++) {
        int which = lane;
        write(
            address,
            locate(address, part -> part.inLane(code, which)),
            code.lane(value, Value.i64(lane)));
      }
    } else {
      storeAt(address, offsets, value);
    }
  }

  private void storeAt(Address address, long[] offsets, Value value) {
    String origin = origin(address);
    List<Long> places = Arrays.stream(offsets).boxed().toList();
    long lowest = Collections.min(places);
    if (IntStream.range(0, offsets.length).allMatch(i -> places.contains(lowest + i))) {
      write(
          address,
          past(origin, address, lowest),
          shuffle(value, offsets.length, i -> places.indexOf(lowest + i)));
      return;
    }
    for (int lane = 0; lane < offsets.length; lane++) {
      write(address, past(origin, address, offsets[lane]), code.lane(value, Value.i64(lane)));
    }
  }

  private Value blend(Address address, Value value, Value finished) {
    LlvmBuilder.Slot result = code.slot(value);
    code.unless(
        code.compare("eq", finished, Value.i64(0)),
        () -> {
          ScalarType number = ScalarType.unsigned(value.type().bytes());
          Value isOld =
              code.compare(
                  "slt",
                  Value.steps(number, 1, value.lanes()),
                  code.splat(arithmetic.convert(finished, number), value.lanes()));
          code.set(
              result,
              code.select(
                  isOld, code.splat(loadStored(address, value.lanes()), value.lanes()), value));
        });
    return code.get(result);
  }
}
