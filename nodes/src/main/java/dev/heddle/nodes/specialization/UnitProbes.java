package dev.heddle.nodes.specialization;

import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.tree.coverage.Counter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Emits what tools count in ordinary code: coverage, and which statement is running. */
final class UnitProbes extends CoverageEmitter {
  private static final Buffer WORDS = Buffer.runtime(ScalarType.I64);

  private final UnitEvaluator pe;
  private final IrBuilder ir;
  private final List<Integer> words = new ArrayList<>();
  private final List<Site> positions = new ArrayList<>();
  private int position = -1;
  private final Map<Integer, Site> allocations = new HashMap<>();
  private int longOperations;

  UnitProbes(UnitEvaluator pe, IrBuilder ir) {
    super(ir, true);
    this.pe = pe;
    this.ir = ir;
  }

  @Override
  void emit(int number, Operand when) {
    if (number == words.size()) {
      words.add(pe.allocateWords(1));
    }
    add(words.get(number), ir.convert(when, ScalarType.I64));
  }

  private void add(int word, Operand amount) {
    ir.store(
        WORDS, Constant.i64(word), ir.apply(Op.ADD, ir.load(WORDS, Constant.i64(word)), amount));
  }

  void countAllocation() {
    if (pe.context().state().isSampled()) {
      int word = pe.allocateWords(1);
      allocations.put(word, ir.site());
      add(word, Constant.i64(1));
    }
  }

  Map<Integer, Site> allocations() {
    return Map.copyOf(allocations);
  }

  /** The code has a loop, a routine's call or an array operation here. */
  void noteLongOperation() {
    longOperations++;
  }

  /**
   * A poll in a function that may run for long says which one it is, for profilers and stack
   * traces.
   */
  PartialValue inFunction(Site body, Supplier<PartialValue> code) {
    List<Statement> start = pe.flow().placeholder();
    int outer = position;
    int before = longOperations;
    int own = positions.size();
    positions.add(body);
    position = own;
    PartialValue result;
    try {
      result = code.get();
    } finally {
      position = own;
      if (longOperations > before) {
        start.addAll(ir.capture(this::markPosition));
      }
      position = outer;
    }
    if (longOperations > before || pe.context().state().isSampled()) {
      markPosition();
    }
    return result;
  }

  /** The word of each counter. */
  Map<Counter, Integer> words() {
    Map<Counter, Integer> byCounter = new LinkedHashMap<>();
    used().forEach(counter -> byCounter.put(counter, words.get(byCounter.size())));
    return byCounter;
  }

  /** Samples that are taken while {@code code} runs count for the current site. */
  void sampled(Runnable code) {
    int outer = position;
    position = positions.size();
    positions.add(ir.site());
    markPosition();
    try {
      code.run();
    } finally {
      position = outer;
    }
  }

  private void markPosition() {
    ir.store(WORDS, Constant.i64(RuntimeWords.POSITION), Constant.i64(position));
  }

  /** At the top of a loop, where only the lines of other statements can have been marked. */
  void markLine() {
    if (pe.context().state().isSampled()) {
      markPosition();
    }
  }

  List<Site> positions() {
    return List.copyOf(positions);
  }
}
