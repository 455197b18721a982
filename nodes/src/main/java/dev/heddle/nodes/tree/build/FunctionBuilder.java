package dev.heddle.nodes.tree.build;

import dev.heddle.language.names.Scope;
import dev.heddle.language.syntax.Definition;
import dev.heddle.language.syntax.Expr;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.tree.base.HeddleRootNode;
import dev.heddle.nodes.tree.call.Annotation;
import dev.heddle.nodes.tree.call.AnnotationNode;
import dev.heddle.nodes.tree.call.ClosureNode;
import dev.heddle.nodes.tree.call.ParameterNode;
import dev.heddle.nodes.tree.variable.WriteLocalNode;
import dev.heddle.nodes.value.FunctionCode;
import dev.heddle.nodes.value.Parameters;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Builds a function: its parameters, the lengths that they name, and its body. */
final class FunctionBuilder {
  private final NodeBuilder builder;
  private final Definition definition;

  private FunctionBuilder(NodeBuilder builder, Definition definition) {
    this.builder = builder;
    this.definition = definition;
  }

  /** {@code builder} is a new one for the function's own scope. */
  static ClosureNode function(NodeBuilder builder, Definition definition) {
    return new FunctionBuilder(builder, definition).build();
  }

  private ClosureNode build() {
    Scope scope = builder.scope();
    List<Definition.Parameter> declared = definition.parameters();

    List<ParameterNode> nodes = declared.stream().map(this::parameter).toList();
    HeddleRootNode root =
        builder.root(definition.name(), nodes, definition.body(), definition.span());

    return new ClosureNode(
        definition.span(),
        new FunctionCode(
            Parameters.of(definition), root, root.span(), root.locals(), scope.captures()));
  }

  private ParameterNode parameter(Definition.Parameter parameter) {
    AnnotationNode annotation =
        parameter.annotation() == null
            ? null
            : annotation(parameter.name().name(), parameter.annotation());
    Expr defaultValue = parameter.defaultValue();
    return new ParameterNode(
        builder.local(parameter.name()),
        defaultValue == null ? null : builder.expressions().value(defaultValue),
        annotation);
  }

  /** {@code path} names the parameter, or a field of it. */
  private AnnotationNode annotation(String path, Definition.Type type) {
    List<Definition.Dimension> dimensions = type.dimensions();
    @Nullable ExpressionNode[] required = new ExpressionNode[dimensions.size()];
    @Nullable WriteLocalNode[] defined = new WriteLocalNode[dimensions.size()];
    for (int axis = 0; axis < dimensions.size(); axis++) {
      Expr length = dimensions.get(axis).length();
      if (length instanceof Expr.Name name && builder.scope().definesLength(name)) {
        defined[axis] = builder.local(name);
      } else if (length != null) {
        required[axis] = builder.expressions().value(length);
      }
    }
    SequencedMap<String, AnnotationNode> fields = new LinkedHashMap<>();
    type.fields().forEach((name, field) -> fields.put(name, annotation(path + "." + name, field)));
    return new AnnotationNode(
        new Annotation(
            definition.name(), path, type.element(), type.isComplex(), dimensions.size()),
        required,
        defined,
        fields);
  }
}
