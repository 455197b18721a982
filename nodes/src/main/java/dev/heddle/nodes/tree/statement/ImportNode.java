package dev.heddle.nodes.tree.statement;

import com.oracle.truffle.api.CompilerDirectives.TruffleBoundary;
import com.oracle.truffle.api.frame.VirtualFrame;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.tree.base.StatementNode;
import dev.heddle.nodes.tree.base.TargetNode;
import dev.heddle.nodes.value.HeddleException;
import dev.heddle.nodes.value.None;
import org.jspecify.annotations.Nullable;

/** {@code import}, with a target for {@code as}. */
public final class ImportNode extends StatementNode {
  private final String path;
  private final Globals into;
  @Child private @Nullable TargetNode alias;

  public ImportNode(Span span, String path, Globals into, @Nullable TargetNode alias) {
    super(span);
    this.path = path;
    this.into = into;
    this.alias = alias;
  }

  @Override
  public void execute(VirtualFrame frame) {
    Object record = load();
    if (alias != null) {
      alias.executeAssign(frame, record);
    }
  }

  @TruffleBoundary
  private Object load() {
    // An earlier launch's error is not the imported file's.
    context().launches().finish();
    try {
      Globals file = context().importFile(path, this);
      if (alias != null) {
        return file.asRecord();
      }
      into.copyFrom(file, span());
      return None.VALUE;
    } catch (HeddleError error) {
      throw fail(error);
    } catch (HeddleException e) {
      e.error().via("imported at " + span());
      throw e;
    }
  }
}
