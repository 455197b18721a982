package dev.heddle.language.interpreter;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Shapes;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Outcome;
import dev.heddle.language.interpreter.LinearCode.Instruction;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.ExecutionScope;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.scalar.GroupScan;
import dev.heddle.language.scalar.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a kernel that has been through the shared passes. The work-items of a group take turns from
 * one barrier to the next.
 */
public final class IrInterpreter implements Backend.Executable {
  private static final int JUMPS_BETWEEN_POLLS = 1 << 12;

  private final Kernel kernel;
  private final Instruction[] code;
  private final long[] constants;
  private final int counters;
  private final boolean hasSubgroups;
  private final Runnable poll;

  /** {@code poll} may throw, to stop a launch. */
  public IrInterpreter(Kernel kernel, Runnable poll) {
    this.kernel = kernel;
    this.poll = poll;
    LinearCode linear = new LinearCode(kernel.body());
    code = linear.instructions();
    constants = linear.constants();
    counters = kernel.counters();
    hasSubgroups = kernel.awaits(ExecutionScope.SUBGROUP);
  }

  @Override
  public long bytesAway(Launch launch) {
    return launch.arrays().stream().mapToLong(NdArray::bytesOnDevice).sum();
  }

  @Override
  public Outcome run(Launch launch, Consumer<Outcome.Message> printed) {
    Execution execution = new Execution(launch, printed);
    execution.run();
    return new Outcome(execution.fault, 0, execution.counts);
  }

  @Override
  public void close() {}

  /** One work-item. */
  private final class Item {
    private final long[] position;
    private final long number;
    private final int place;
    private final long[] registers = constants.clone();
    private final IdentityHashMap<Buffer, long[]> memory = new IdentityHashMap<>();
    private int next;

    Item(long[] position, long number, int place) {
      this.position = position;
      this.number = number;
      this.place = place;
    }

    long read(Instruction instruction, int operand) {
      return operand < instruction.operands.length ? registers[instruction.operands[operand]] : 0;
    }

    long[] readFrom(Instruction instruction, int first) {
      return IntStream.range(first, instruction.operands.length)
          .mapToLong(i -> read(instruction, i))
          .toArray();
    }
  }

  /** One launch. */
  private final class Execution {
    private final Launch launch;
    private final Consumer<Outcome.Message> printed;
    private final long[] counts = new long[counters];
    private final long[] groupSize = new long[kernel.rank()];
    private final Map<Buffer, long[]> shared = new HashMap<>();
    private Outcome.@Nullable Message fault;
    private int jumps;

    Execution(Launch launch, Consumer<Outcome.Message> printed) {
      this.launch = launch;
      this.printed = printed;
      Arrays.setAll(groupSize, d -> kernel.group().isEmpty() ? 1 : kernel.group().get(d));
    }

    void run() {
      long[] groups = new long[groupSize.length];
      Arrays.setAll(groups, d -> Math.ceilDiv(launch.extents()[d], groupSize[d]));
      for (long group = 0; group < Shapes.size(groups) && fault == null; group++) {
        shared.clear();
        List<Item> running = members(Shapes.unravel(group, groups));
        while (!running.isEmpty()) {
          running = round(running);
          complete(running);
        }
      }
    }

    /** Runs one subgroup after the other, and gives the work-items that then wait for the group. */
    private List<Item> round(List<Item> running) {
      if (!hasSubgroups) {
        running.removeIf(item -> fault != null || !advance(item));
        return running;
      }
      List<Item> waiting = new ArrayList<>();
      for (List<Item> lanes :
          running.stream()
              .collect(
                  Collectors.groupingBy(
                      item -> item.place / ExecutionScope.LANES, TreeMap::new, Collectors.toList()))
              .values()) {
        while (!lanes.isEmpty()) {
          lanes.removeIf(item -> fault != null || !advance(item));
          lanes.removeIf(item ->
              code[item.next - 1].statement.awaited() == ExecutionScope.GROUP && waiting.add(item));
          complete(lanes);
        }
      }
      return waiting;
    }

    private List<Item> members(long[] group) {
      List<Item> items = new ArrayList<>();
      for (int place = 0; place < kernel.groupItems(); place++) {
        long[] position = Shapes.unravel(place, groupSize);
        long number = 0;
        boolean exists = true;
        for (int d = 0; d < position.length; d++) {
          position[d] += group[d] * groupSize[d];
          exists &= position[d] < launch.extents()[d];
          number = number * launch.extents()[d] + position[d];
        }
        if (exists) {
          items.add(new Item(position, number, place));
        }
      }
      return items;
    }

    /** Completes the collective at which the work-items wait, if it is one. */
    private void complete(List<Item> waiting) {
      if (fault != null || waiting.isEmpty()) {
        return;
      }
      Instruction at = code[waiting.getFirst().next - 1];
      if (at.statement
          instanceof Statement.Assign(var _, Expression.Collective collective, var _)) {
        int size =
            collective.scope() == ExecutionScope.GROUP ? kernel.groupItems() : ExecutionScope.LANES;
        long[] values = new long[size];
        Arrays.fill(
            values,
            collective instanceof Expression.Combine e ? GroupScan.identity(e.op(), e.type()) : 0);
        waiting.forEach(item -> values[item.place % size] = item.read(at, 0));
        ToLongFunction<Item> result =
            switch (collective) {
              case Expression.Combine e -> {
                GroupScan.scan(e.op(), e.type(), values);
                yield item -> values[e.isScan() ? item.place % size : size - 1];
              }
              case Expression.Ballot _ -> {
                long votes = IntStream.range(0, size).mapToLong(lane -> values[lane] << lane).sum();
                yield _ -> votes;
              }
              case Expression.Shuffle _ -> item -> values[(int) item.read(at, 1) & (size - 1)];
            };
        waiting.forEach(item -> item.registers[at.target] = result.applyAsLong(item));
      }
    }

    /** True if the work-item has stopped at a barrier, and false if it has ended. */
    private boolean advance(Item item) {
      long[] registers = item.registers;
      jump(item, item.next);
      while (item.next < code.length && fault == null) {
        Instruction at = code[item.next++];
        switch (at.action) {
          case JUMP -> jump(item, at.jump);
          case JUMP_UNLESS -> item.next = item.read(at, 0) == 0 ? at.jump : item.next;
          case START -> registers[at.target] = item.read(at, 0);
          case JUMP_IF_BELOW ->
              item.next = registers[at.target] < item.read(at, 0) ? at.jump : item.next;
          case NEXT -> {
            registers[at.target]++;
            jump(item, at.jump);
          }
          case RUN -> {
            if (!execute(item, at)) {
              return true;
            }
          }
        }
      }
      return false;
    }

    private void jump(Item item, int to) {
      item.next = to;
      if (++jumps % JUMPS_BETWEEN_POLLS == 0) {
        poll.run();
      }
    }

    /** False at a barrier. */
    private boolean execute(Item item, Instruction at) {
      long first = item.read(at, 0);
      switch (at.statement) {
        case Statement.Assign s -> {
          if (s.value() instanceof Expression.Collective) {
            return false;
          }
          item.registers[at.target] = evaluate(item, at, s.value());
        }
        case Statement.Store s -> {
          Buffer buffer = s.buffer();
          long value = item.read(at, 1);
          store(
              item,
              buffer,
              first,
              buffer.access().accumulates()
                  ? Operation.of(buffer.access().combiner(), buffer.type())
                      .apply(load(item, buffer, first), value, 0)
                  : value);
        }
        case Statement.CheckIndex s -> {
          if (first < 0 || first >= item.read(at, 1)) {
            fault = new Outcome.Message(item.number, s.fault(), item.readFrom(at, 2));
          }
        }
        case Statement.Check s -> {
          if (first == 0) {
            fault = new Outcome.Message(item.number, s.fault(), item.readFrom(at, 1));
          }
        }
        case Statement.Print s ->
            printed.accept(new Outcome.Message(item.number, s.format(), item.readFrom(at, 0)));
        case Statement.Count s -> counts[s.counter()] += first;
        case Statement.Barrier _ -> {
          return false;
        }
        default ->
            throw new IllegalArgumentException("the passes have not lowered " + at.statement);
      }
      return true;
    }

    private long evaluate(Item item, Instruction at, Expression expression) {
      long first = item.read(at, 0);
      return switch (expression) {
        case Expression.Apply apply ->
            apply.operation().apply(first, item.read(at, 1), item.read(at, 2));
        case Expression.Load load -> load(item, load.buffer(), first);
        case Expression.Input input -> input(item, input);
        case Expression.Atomic atomic -> {
          long old = load(item, atomic.buffer(), first);
          store(
              item,
              atomic.buffer(),
              first,
              atomic.op().apply(atomic.type(), old, item.read(at, 1), item.read(at, 2)));
          yield old;
        }
        case Expression.Copy _, Expression.Recall _, Expression.Collective _ -> first;
      };
    }

    private long input(Item item, Expression.Input input) {
      int d = input.index();
      return switch (input.source()) {
        case ARGUMENT -> launch.words()[d];
        case INDEX -> launch.starts()[d] + item.position[d];
        case LOCAL_ID -> item.position[d] % groupSize[d];
        case GROUP_ID -> item.position[d] / groupSize[d];
        case SUBGROUP_ID -> item.place / ExecutionScope.LANES;
        case RANGE_SIZE -> launch.extents()[d];
        case LANE, ADDRESS -> throw new IllegalStateException("only a CPU's schedule has " + input);
      };
    }

    private long load(Item item, Buffer buffer, long offset) {
      if (buffer.space() != Buffer.Space.ARGUMENT) {
        return own(item, buffer)[(int) offset];
      }
      NdArray array = launch.arrays().get(buffer.id());
      return array.load(array.offset() + offset);
    }

    private void store(Item item, Buffer buffer, long offset, long bits) {
      if (buffer.space() == Buffer.Space.ARGUMENT) {
        NdArray array = launch.arrays().get(buffer.id());
        array.store(array.offset() + offset, bits);
      } else {
        own(item, buffer)[(int) offset] = bits;
      }
    }

    private long[] own(Item item, Buffer buffer) {
      return (buffer.space() == Buffer.Space.SHARED ? shared : item.memory)
          .computeIfAbsent(buffer, _ -> new long[buffer.size()]);
    }
  }
}
