package dev.heddle.nodes.tree.build;

import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.names.KernelParts;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.call.KernelNode;
import dev.heddle.nodes.value.KernelCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds a kernel from its {@link KernelParts}. */
final class KernelBuilder {
  private KernelBuilder() {}

  static ExpressionNode kernel(
      NodeBuilder outer, Definition definition, Definition.KernelHeader header) {
    List<Definition.Parameter> declared = definition.parameters();
    KernelParts parts = outer.scope().partsOf(definition);
    List<Definition.Parameter> passed = parts.passed();
    Span span = definition.span();

    List<KernelCode.Argument> arguments = new ArrayList<>();
    for (int i = 0; i < passed.size(); i++) {
      Definition.Parameter source = i < declared.size() ? declared.get(i) : passed.get(i);
      arguments.add(
          argument(
              source.name().name(),
              passed.get(i).isConst(),
              source.access(),
              source.annotation(),
              passed));
    }
    List<Expr> group = header.group();
    return new KernelNode(
        span,
        new KernelCode(
            definition.name(),
            parts.rank(),
            header.indices().isEmpty(),
            arguments,
            header.fastMath(),
            header.unchecked()),
        FunctionBuilder.function(outer.nested(parts.binder(), null), parts.binder()),
        FunctionBuilder.function(outer.nested(parts.body(), span), parts.body()),
        group.isEmpty()
            ? null
            : outer
                .expressions()
                .value(
                    new Expr.TupleOf(group, group.getFirst().span().to(group.getLast().span()))));
  }

  private static KernelCode.Argument argument(
      String name,
      boolean isConst,
      @Nullable Access access,
      Definition.@Nullable Type type,
      List<Definition.Parameter> passed) {
    if (type == null) {
      return new KernelCode.Argument(name, isConst, access, List.of(), Map.of());
    }
    Map<String, KernelCode.Argument> fields = new HashMap<>();
    type.fields()
        .forEach(
            (field, inner) -> fields.put(field, argument(field, isConst, access, inner, passed)));
    return new KernelCode.Argument(
        name,
        isConst,
        access,
        type.dimensions().stream().map(dimension -> lengthSource(dimension, passed)).toList(),
        fields);
  }

  private static int lengthSource(
      Definition.Dimension dimension, List<Definition.Parameter> passed) {
    if (dimension.length() == null) {
      return KernelCode.Argument.ANY_LENGTH;
    }
    for (int i = 0; i < passed.size(); i++) {
      if (dimension.length() instanceof Expr.Name name
          && passed.get(i).name().name().equals(name.name())
          && !passed.get(i).isConst()) {
        return i;
      }
    }
    return KernelCode.Argument.STATIC_LENGTH;
  }
}
