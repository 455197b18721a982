package dev.heddle.nodes.execution.debugger;

import com.oracle.truffle.api.debug.Breakpoint;
import com.oracle.truffle.api.debug.SuspendAnchor;
import com.oracle.truffle.api.instrumentation.Instrumenter;
import com.oracle.truffle.api.instrumentation.NearestSectionFilter;
import com.oracle.truffle.api.instrumentation.SourceSectionFilter;
import com.oracle.truffle.api.instrumentation.SourceSectionFilter.IndexRange;
import com.oracle.truffle.api.instrumentation.StandardTags.StatementTag;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.nodes.NodeUtil;
import com.oracle.truffle.api.source.Source;
import com.oracle.truffle.api.source.SourceSection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the functions that a breakpoint may stop in. Truffle tells only the position that was asked
 * for, so this has the instrumenter move it to the nearest statement, as the debugger does.
 */
final class BreakpointLocator {
  private static final Pattern POSITION =
      Pattern.compile("(?s)(sourceName|uri)=(.*), line=(\\d+), column=(-1|\\d+)");

  private final Instrumenter instrumenter;
  private final Map<Query, Boolean> answers = new HashMap<>();

  private record Query(String description, SuspendAnchor anchor, Node body) {}

  BreakpointLocator(Instrumenter instrumenter) {
    this.instrumenter = instrumenter;
  }

  boolean mayStopIn(Breakpoint breakpoint, Node body) {
    return answers.computeIfAbsent(
        new Query(breakpoint.getLocationDescription(), breakpoint.getSuspendAnchor(), body),
        this::mayStop);
  }

  private boolean mayStop(Query query) {
    Matcher position = POSITION.matcher(query.description);
    if (!position.matches()) {
      // One with no line may be anywhere.
      return true;
    }
    Source source = query.body.getSourceSection().getSource();
    String file = position.group(2);
    boolean inSource =
        position.group(1).equals("uri")
            ? file.isEmpty() || file.endsWith(source.getURI().toString())
            : file.equals(source.getName());
    int line = Integer.parseInt(position.group(3));
    int column = Integer.parseInt(position.group(4));
    // From a function's header, Truffle moves a breakpoint into the body if it was set before the
    // file was parsed, and else onto the definition. Nothing tells which.
    return inSource
        && (encloses(query.body.getSourceSection(), line, column)
            || nearestStatement(query, line, column)
                .map(at -> statementsAt(at, query, column > 0))
                .filter(statements -> NodeUtil.countNodes(query.body, statements::includes) > 0)
                .isPresent());
  }

  private static boolean encloses(SourceSection section, int line, int column) {
    return (line > section.getStartLine()
            || (line == section.getStartLine() && Math.max(column, 1) >= section.getStartColumn()))
        && (line < section.getEndLine()
            || (line == section.getEndLine() && column <= section.getEndColumn()));
  }

  private Optional<SourceSection> nearestStatement(Query query, int line, int column) {
    List<SourceSection> everNearer = new ArrayList<>();
    instrumenter
        .attachLoadSourceSectionListener(
            NearestSectionFilter.newBuilder(line, column)
                .anchorStart(query.anchor == SuspendAnchor.BEFORE)
                .tagIs(StatementTag.class)
                .build(),
            SourceSectionFilter.newBuilder()
                .sourceIs(query.body.getSourceSection().getSource())
                .build(),
            event -> everNearer.addFirst(event.getSourceSection()),
            true)
        .dispose();
    return everNearer.stream().findFirst();
  }

  /** Without a column, a breakpoint takes every statement on the line. */
  private static SourceSectionFilter statementsAt(SourceSection at, Query query, boolean exact) {
    SourceSectionFilter.Builder filter = SourceSectionFilter.newBuilder().tagIs(StatementTag.class);
    if (exact) {
      return filter.sourceSectionEquals(at).build();
    }
    return query.anchor == SuspendAnchor.BEFORE
        ? filter.lineStartsIn(IndexRange.byLength(at.getStartLine(), 1)).build()
        : filter.lineEndsIn(IndexRange.byLength(at.getEndLine(), 1)).build();
  }
}
