package dev.heddle.nodes.tree.expression;

import com.oracle.truffle.api.dsl.Cached;
import com.oracle.truffle.api.dsl.Fallback;
import com.oracle.truffle.api.dsl.GenerateInline;
import com.oracle.truffle.api.dsl.ImportStatic;
import com.oracle.truffle.api.dsl.Specialization;
import com.oracle.truffle.api.frame.VirtualFrame;
import com.oracle.truffle.api.nodes.Node;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.scalar.Literal;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.Scalars;

/** Stands where a literal stops adapting, and makes it an ordinary number. */
public final class DefaultTypeNode extends ExpressionNode {
  @Child private ExpressionNode operand;
  @Child private Conversion conversion = DefaultTypeNodeFactory.ConversionNodeGen.create();

  public DefaultTypeNode(ExpressionNode operand) {
    super(operand.span());
    this.operand = operand;
  }

  public ExpressionNode operand() {
    return operand;
  }

  @Override
  public Object execute(VirtualFrame frame) {
    Object value = operand.execute(frame);
    try {
      return conversion.execute(value);
    } catch (HeddleError error) {
      throw fail(error);
    }
  }

  @Override
  public boolean isInstrumentable() {
    return false;
  }

  /** Gives a literal its default type, remembering the result for the literals it has met. */
  @GenerateInline(false)
  @ImportStatic(Scalars.class)
  public abstract static class Conversion extends Node {
    public static Conversion create() {
      return DefaultTypeNodeFactory.ConversionNodeGen.create();
    }

    public abstract Object execute(Object value);

    @Specialization(guards = "literal == seen", limit = "2")
    static Object remembered(
        Literal literal,
        @Cached("literal") Literal seen,
        @Cached("withDefaultType(seen)") Object typed) {
      return typed;
    }

    @Specialization(replaces = "remembered")
    static Object anyLiteral(Literal literal) {
      return Scalars.withDefaultType(literal);
    }

    @Specialization
    static Object complex(ComplexValue value) {
      return Scalars.withDefaultType(value);
    }

    @Fallback
    static Object ordinary(Object value) {
      return value;
    }
  }
}
