package dev.heddle.nodes.execution.math;

import static java.lang.constant.ConstantDescs.BSM_CLASS_DATA_AT;
import static java.lang.constant.ConstantDescs.CD_Double;
import static java.lang.constant.ConstantDescs.CD_Float;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_float;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.heddle.language.array.NdArray;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.Expression;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.ir.Variable;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.Operation;
import dev.heddle.language.scalar.ScalarType;
import dev.heddle.nodes.specialization.LaunchValues;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Turns the IR of a math function into a class. The kernel's first two words are the operands, and
 * its one store gives the result. It has no loop and no check, and its other arguments never
 * change.
 *
 * <p>Float arithmetic is the JVM's own. Every other operation calls {@link Operation#apply}.
 */
final class MathBytecode {
  private static final int OPERANDS = 2;
  private static final MethodTypeDesc BINARY = MethodTypeDesc.of(CD_long, CD_long, CD_long);

  private final CodeBuilder code;
  private final LaunchValues arguments;
  private final List<Object> classData;
  private final Map<Variable, Integer> slots = new HashMap<>();
  private final Map<dev.heddle.language.ir.Label, Label> exits = new HashMap<>();

  private MathBytecode(CodeBuilder code, LaunchValues arguments, List<Object> classData) {
    this.code = code;
    this.arguments = arguments;
    this.classData = classData;
  }

  static LongBinaryOperator of(Kernel kernel, LaunchValues arguments) {
    List<Object> data = new ArrayList<>();
    byte[] bytes =
        ClassFile.of()
            .build(
                ClassDesc.of(MathBytecode.class.getPackageName(), "CompiledMath"),
                type ->
                    type.withInterfaceSymbols(describe(LongBinaryOperator.class))
                        .withMethodBody(
                            INIT_NAME,
                            MTD_void,
                            ClassFile.ACC_PUBLIC,
                            code ->
                                code.aload(0)
                                    .invokespecial(CD_Object, INIT_NAME, MTD_void)
                                    .return_())
                        .withMethodBody(
                            "applyAsLong",
                            BINARY,
                            ClassFile.ACC_PUBLIC,
                            code -> new MathBytecode(code, arguments, data).method(kernel)));
    try {
      Class<?> type =
          MethodHandles.lookup().defineHiddenClassWithClassData(bytes, data, true).lookupClass();
      return (LongBinaryOperator) type.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot load a compiled math function", e);
    }
  }

  private void method(Kernel kernel) {
    kernel.body().forEach(this::statement);
    // Every path has returned, but a label at the end needs an instruction to stand at.
    code.aconst_null().athrow();
  }

  private void statement(Statement statement) {
    switch (statement) {
      case Statement.Assign(Variable target, Expression value, var _) -> {
        push(value);
        code.storeLocal(kind(target.type()), slot(target));
      }
      case Statement.Store result -> {
        pushBits(result.value());
        code.lreturn();
      }
      case Statement.If s ->
          branch(
              s.condition(),
              () -> s.then().forEach(this::statement),
              () -> s.otherwise().forEach(this::statement));
      case Statement.Block block -> {
        Label end = code.newLabel();
        exits.put(block.label(), end);
        block.body().forEach(this::statement);
        code.labelBinding(end);
      }
      case Statement.Exit exit -> code.goto_(Objects.requireNonNull(exits.get(exit.label())));
      default -> throw new IllegalStateException("a math function cannot hold " + statement);
    }
  }

  private void branch(Operand condition, Runnable then, Runnable otherwise) {
    Label second = code.newLabel();
    Label end = code.newLabel();
    push(condition);
    code.l2i().ifeq(second);
    then.run();
    code.goto_(end).labelBinding(second);
    otherwise.run();
    code.labelBinding(end);
  }

  private void push(Expression value) {
    switch (value) {
      case Expression.Copy(Operand source) -> push(source);
      case Expression.Apply(Operation operation, List<Operand> operands) ->
          apply(operation, operands);
      case Expression.Input(var _, int word, ScalarType type) when word < OPERANDS -> {
        code.lload(code.parameterSlot(word));
        fromBits(type);
      }
      case Expression.Input(var _, int word, ScalarType type) ->
          push(new Constant(type, arguments.words()[word]));
      case Expression.Load load -> {
        NdArray table = arguments.arrays().get(load.buffer().id());
        pushObject(table.loadRun(table.offset(), Math.toIntExact(table.size())));
        push(load.offset());
        for (Subscript subscript : load.subscripts()) {
          push(subscript.index());
          push(subscript.stride());
          code.lmul().ladd();
        }
        code.l2i().laload();
        fromBits(load.type());
      }
      default -> throw new IllegalStateException("a math function cannot hold " + value);
    }
  }

  private void apply(Operation operation, List<Operand> operands) {
    TypeKind kind = kind(operation.result());
    Opcode instruction = kind == TypeKind.LONG ? null : instruction(operation.op(), kind);
    if (instruction != null) {
      operands.forEach(this::push);
      code.with(OperatorInstruction.of(instruction));
    } else if (operation.op() == Op.FMA) {
      operands.forEach(this::push);
      ClassDesc type = kind.upperBound();
      code.invokestatic(describe(Math.class), "fma", MethodTypeDesc.of(type, type, type, type));
    } else if (operation.op() == Op.WHERE) {
      branch(operands.get(0), () -> push(operands.get(1)), () -> push(operands.get(2)));
    } else {
      pushObject(operation);
      for (int i = 0; i < 3; i++) {
        pushBits(i < operands.size() ? operands.get(i) : Constant.FALSE);
      }
      code.invokevirtual(
          describe(Operation.class), "apply", BINARY.insertParameterTypes(0, CD_long));
      fromBits(operation.result());
    }
  }

  private static @Nullable Opcode instruction(Op op, TypeKind kind) {
    boolean isWide = kind == TypeKind.DOUBLE;
    return switch (op) {
      case ADD -> isWide ? Opcode.DADD : Opcode.FADD;
      case SUB -> isWide ? Opcode.DSUB : Opcode.FSUB;
      case MUL -> isWide ? Opcode.DMUL : Opcode.FMUL;
      case DIV -> isWide ? Opcode.DDIV : Opcode.FDIV;
      case NEG -> isWide ? Opcode.DNEG : Opcode.FNEG;
      default -> null;
    };
  }

  private void push(Operand operand) {
    switch (operand) {
      case Variable variable -> code.loadLocal(kind(variable.type()), slot(variable));
      case Constant(ScalarType type, long bits) -> {
        switch (kind(type)) {
          case DOUBLE -> code.loadConstant(type.decode(bits));
          case FLOAT -> code.loadConstant((float) type.decode(bits));
          default -> code.loadConstant(bits);
        }
      }
    }
  }

  /** In the 64-bit form of the scalar package. */
  private void pushBits(Operand operand) {
    push(operand);
    switch (kind(operand.type())) {
      case DOUBLE ->
          code.invokestatic(
              CD_Double, "doubleToRawLongBits", MethodTypeDesc.of(CD_long, CD_double));
      case FLOAT ->
          code.invokestatic(
              describe(ScalarType.class), "encodeFloat", MethodTypeDesc.of(CD_long, CD_float));
      default -> {}
    }
  }

  private void fromBits(ScalarType type) {
    switch (kind(type)) {
      case DOUBLE ->
          code.invokestatic(CD_Double, "longBitsToDouble", MethodTypeDesc.of(CD_double, CD_long));
      case FLOAT ->
          code.l2i().invokestatic(CD_Float, "intBitsToFloat", MethodTypeDesc.of(CD_float, CD_int));
      default -> {}
    }
  }

  /** As a constant, so that the JIT can fold what depends on it. */
  private void pushObject(Object value) {
    if (!classData.contains(value)) {
      classData.add(value);
    }
    code.ldc(
        DynamicConstantDesc.ofNamed(
            BSM_CLASS_DATA_AT, DEFAULT_NAME, describe(value.getClass()), classData.indexOf(value)));
  }

  private int slot(Variable variable) {
    return slots.computeIfAbsent(variable, _ -> code.allocateLocal(kind(variable.type())));
  }

  private static TypeKind kind(ScalarType type) {
    if (!type.isFloat()) {
      return TypeKind.LONG;
    }
    return switch (type.format()) {
      case BINARY16, BFLOAT16 -> throw new IllegalArgumentException("halves are computed in f32");
      case BINARY32 -> TypeKind.FLOAT;
      case BINARY64 -> TypeKind.DOUBLE;
    };
  }

  private static ClassDesc describe(Class<?> type) {
    return ClassDesc.ofDescriptor(type.descriptorString());
  }
}
