package dev.heddle.nodes.tree.build;

import dev.heddle.language.array.Access;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.language.syntax.Stmt;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.call.KernelNode;
import dev.heddle.nodes.value.KernelCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a kernel as two functions. The binder has the kernel's parameters with their defaults and
 * annotations, runs once per launch, and returns them with the named lengths. The body takes the
 * indices and then those values, unchecked.
 */
final class KernelBuilder {
  private KernelBuilder() {}

  static ExpressionNode kernel(
      NodeBuilder outer, Definition definition, Definition.KernelHeader header) {
    List<Definition.Parameter> declared = definition.parameters();
    List<Definition.Parameter> passed = new ArrayList<>();
    Set<String> constLengths =
        declared.stream()
            .flatMap(parameter -> FunctionBuilder.dimensions(parameter).stream())
            .flatMap(dimension ->
                dimension.isConst() && dimension.length() instanceof Expr.Name name
                    ? Stream.of(name.name())
                    : Stream.<String>empty())
            .collect(Collectors.toSet());
    for (Definition.Parameter parameter : declared) {
      passed.add(
          plain(
              parameter.name(),
              parameter.isConst() || constLengths.contains(parameter.name().name())));
    }
    for (Expr.Name name : FunctionBuilder.lengthNames(outer.scope(), declared).values()) {
      if (header.indices().stream().anyMatch(index -> index.name().equals(name.name()))) {
        throw HeddleError.syntax(
            name.span(),
            "`" + name.name() + "` is an index of the kernel, and cannot also be a length");
      }
      passed.add(plain(name, constLengths.contains(name.name())));
    }

    Span span = definition.span();
    List<Expr> results = passed.stream().<Expr>map(Definition.Parameter::name).toList();
    Definition binder =
        new Definition(
            definition.name(),
            declared,
            List.of(new Stmt.Result(new Expr.TupleOf(results, span), span)),
            null,
            span);
    boolean ofElements = header.indices().isEmpty();
    List<Expr.Name> indices = ofElements ? List.of(elementIndex(span)) : header.indices();
    List<Definition.Parameter> all =
        Stream.concat(indices.stream().map(index -> plain(index, false)), passed.stream()).toList();
    Definition body = new Definition(definition.name(), all, definition.body(), null, span);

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
            indices.size(),
            ofElements,
            arguments,
            header.fastMath(),
            header.unchecked()),
        FunctionBuilder.function(outer.nested(null, null, false), binder),
        FunctionBuilder.function(outer.nested(null, span, true), body),
        group.isEmpty()
            ? null
            : outer
                .expressions()
                .value(
                    new Expr.TupleOf(group, group.getFirst().span().to(group.getLast().span()))));
  }

  /** An element's number is a local for debuggers alone: its name is one that the kernel lacks. */
  private static Expr.Name elementIndex(Span kernel) {
    String name = "element_id";
    while (kernel.text().contains(name)) {
      name += "_";
    }
    return new Expr.Name(name, kernel);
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

  private static Definition.Parameter plain(Expr.Name name, boolean isConst) {
    return new Definition.Parameter(name, isConst, null, null, null);
  }
}
