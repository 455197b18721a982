package dev.heddle.language.ir;

import dev.heddle.language.array.Access;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks the IR's invariants. A failure is a bug in Heddle, never in the user's program. */
public final class IrVerifier {
  private final Kernel kernel;
  private final Map<Integer, Variable> variables = new HashMap<>();
  private final Set<Label> declared = new HashSet<>();
  private final Set<Label> open = new HashSet<>();

  private IrVerifier(Kernel kernel) {
    this.kernel = kernel;
  }

  public static void verify(Kernel kernel) {
    new IrVerifier(kernel).routine(List.of(), kernel.body(), List.of());
    for (MathFunction function : kernel.functions()) {
      IrVerifier verifier = new IrVerifier(kernel);
      verifier.routine(function.parameters(), function.body(), List.of(function.result()));
      for (Statement statement : Statement.all(function.body())) {
        verifier.require(
            !(statement instanceof Statement.Fallible), statement, "is in a math function");
      }
    }
  }

  private void routine(List<Variable> parameters, List<Statement> body, List<Operand> results) {
    body(body);
    BitSet unassigned = Liveness.of(body, results).atEntry();
    parameters.forEach(parameter -> unassigned.clear(parameter.id()));
    if (!unassigned.isEmpty()) {
      throw broken(variables.get(unassigned.nextSetBit(0)) + " is read before it is assigned");
    }
  }

  private void body(List<Statement> body) {
    for (Statement statement : body) {
      require(
          !statement.site().span().source().isInternal()
              || kernel.definition().source().isInternal(),
          statement,
          "has a position in the prelude");
      statement.operands().forEach(operand -> operand(operand, statement));
      statement.defined().forEach(variable -> operand(variable, statement));
      Buffer buffer = statement.touched();
      if (buffer != null) {
        require(
            buffer.space() != Buffer.Space.ARGUMENT || kernel.arrays().contains(buffer),
            statement,
            "uses an unknown array");
        require(
            buffer.space() != Buffer.Space.SHARED || !kernel.group().isEmpty(),
            statement,
            "needs a group");
        require(
            address(statement).stream().allMatch(operand -> operand.type() == ScalarType.I64),
            statement,
            "has an offset that is not i64");
      }
      statement(statement);
    }
  }

  private static List<Operand> address(Statement access) {
    return switch (access) {
      case Statement.Store s -> Subscript.after(List.of(s.offset()), s.subscripts());
      case Statement.Assign(var _, Expression.Load load, var _) -> load.operands();
      default -> access.operands().subList(0, 1);
    };
  }

  private void statement(Statement statement) {
    switch (statement) {
      case Statement.Assign s ->
          require(s.target().type() == s.value().type() && fits(s.value()), s, "is ill-typed");
      case Statement.Store s ->
          require(
              s.value().type() == s.buffer().type() && s.buffer().access() != Access.READ,
              s,
              "does not fit its buffer");
      case Statement.Check s -> require(s.condition().type() == ScalarType.BOOL, s, "is ill-typed");
      case Statement.CheckIndex s ->
          require(
              s.index().type() == ScalarType.I64 && s.length().type() == ScalarType.I64,
              s,
              "is ill-typed");
      case Statement.Print _ -> {}
      case Statement.Count s -> require(s.when().type() == ScalarType.BOOL, s, "is ill-typed");
      case Statement.Mark _, Statement.Show _ ->
          require(kernel.debugging().showsLocals(), statement, "is in an optimized kernel");
      case Statement.Barrier s -> require(!kernel.group().isEmpty(), s, "needs a group");
      case Statement.If s -> {
        require(s.condition().type() == ScalarType.BOOL, s, "is ill-typed");
        body(s.then());
        body(s.otherwise());
      }
      case Statement.For s -> countedLoop(s);
      case Statement.Reduce s -> {
        ScalarType type = s.element().type();
        require(
            s.indices().size() == s.shape().size()
                && (s.extent() == Statement.Reduce.Extent.LINE || s.shape().size() == 1)
                && s.shape().stream().allMatch(length -> length.type() == ScalarType.I64)
                && s.target().type() == (s.reduction().givesPosition() ? ScalarType.I64 : type),
            s,
            "is ill-typed");
        require(
            Statement.all(s.body()).stream()
                .noneMatch(inner ->
                    inner instanceof Statement.Store
                        || inner instanceof Statement.Barrier
                        || (inner instanceof Statement.Assign assign
                            && assign.value().hasEffect())),
            s,
            "has an effect");
        body(s.body());
      }
      case Statement.Loop s -> body(s.body());
      case Statement.Each s when s.isVector() && s.shape().size() == 1 -> body(s.body());
      case Statement.Each _, Statement.Call _ -> require(false, statement, "is for ordinary code");
      case Statement.Block s -> {
        require(declared.add(s.label()), s, "reuses a label");
        open.add(s.label());
        body(s.body());
        open.remove(s.label());
      }
      case Statement.Exit s ->
          require(open.contains(s.label()), s, "leaves a block that is not around it");
    }
  }

  private void countedLoop(Statement.For loop) {
    require(
        Stream.of(loop.counter(), loop.start(), loop.end())
            .allMatch(o -> o.type() == ScalarType.I64),
        loop,
        "is ill-typed");
    require(!(loop.start() instanceof Constant start && start.bits() < 0), loop, "starts below 0");
    require(
        Collections.disjoint(Statement.assigned(loop.body()), List.of(loop.counter(), loop.end())),
        loop,
        "assigns its counter or its end");
    require(
        !loop.finish().isEmpty() && loop.finish().getLast() instanceof Statement.Exit,
        loop,
        "does not finish with an exit");
    loop.bodies().forEach(this::body);
  }

  private boolean fits(Expression expression) {
    List<Operand> operands = expression.operands();
    return switch (expression) {
      case Expression.Apply(Operation operation, var _) ->
          (!operation.op().isMathFunction()
                  || kernel.functions().stream().anyMatch(f -> f.operation().equals(operation)))
              && operands.size() == operation.op().arity()
              && IntStream.range(0, operands.size())
                  .allMatch(i -> operands.get(i).type() == operation.operand(i));
      case Expression.Input input ->
          input.index()
              < switch (input.source()) {
                case ARGUMENT -> kernel.words();
                case ADDRESS -> kernel.arrays().size();
                default -> kernel.rank();
              };
      case Expression.Load load ->
          load.buffer().access() == Access.READ || load.buffer().access() == Access.RW;
      case Expression.Atomic atomic ->
          operands.size() == 1 + atomic.op().arity()
              && operands.stream().skip(1).allMatch(value -> value.type() == atomic.type());
      case Expression.Recall _ -> kernel.debugging().showsLocals();
      case Expression.Ballot ballot -> ballot.value().type() == ScalarType.BOOL;
      case Expression.Shuffle shuffle -> shuffle.lane().type() == ScalarType.I64;
      case Expression.Copy _, Expression.Combine _ -> true;
    };
  }

  private void operand(Operand operand, Statement statement) {
    if (operand instanceof Variable variable) {
      require(
          variables.computeIfAbsent(variable.id(), _ -> variable).equals(variable),
          statement,
          "has two variables with one id");
    }
  }

  private void require(boolean holds, Statement statement, String complaint) {
    if (!holds) {
      throw broken(
          "the "
              + statement.getClass().getSimpleName()
              + " at "
              + statement.site().span()
              + " "
              + complaint);
    }
  }

  private IllegalStateException broken(String complaint) {
    return new IllegalStateException(
        "invalid kernel IR: " + complaint + "\n" + IrPrinter.print(kernel));
  }
}
