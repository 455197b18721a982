package dev.heddle.nodes.tree.expression;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.syntax.NameList;
import dev.heddle.nodes.library.array.Containers;
import dev.heddle.nodes.tree.base.ExpressionNode;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.ValueKinds;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** <code>{...r, name: value}</code>: the fields of several records, of which later ones win. */
public final class MergeNode extends CompositeNode {
  public MergeNode(Span span, List<ExpressionNode> records) {
    super(span, records);
  }

  @Override
  @TruffleBoundary
  public Object build(Object[] records) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Object each : records) {
      if (!(each instanceof RecordValue record)) {
        throw Containers.cannotSpread(ValueKinds.of(each));
      }
      record.names().forEach(name -> fields.put(name, record.field(name)));
    }
    // The same list keeps the caches of the nodes that read its fields.
    List<String> first = ((RecordValue) records[0]).names();
    return new RecordValue(
        fields.size() == first.size() ? first : NameList.of(List.copyOf(fields.keySet())),
        fields.values().toArray());
  }
}
