package dev.heddle.launcher.jupyter;

import dev.heddle.launcher.session.LanguageServices;
import dev.heddle.launcher.session.ReplView;
import dev.heddle.launcher.session.UsageException;
import java.util.Map;
import java.util.Optional;
import org.dflib.jjava.jupyter.kernel.display.DisplayData;
import org.dflib.jjava.jupyter.messages.publish.PublishExecuteResult;
import org.graalvm.polyglot.Value;

/** Shows the value of the cell with this number. */
record CellView(LanguageServices language, CellOutput output, int number) implements ReplView {
  @Override
  public void show(Value value) {
    if (!value.isNull()) {
      output.add(new PublishExecuteResult(number, display(value)));
    }
  }

  private DisplayData display(Value value) {
    Optional<LanguageServices.Png> figure = language.png(value);
    if (figure.isPresent()) {
      return display(figure.get());
    }
    DisplayData data = new DisplayData(language.summary(value));
    String html = language.html(value);
    if (!html.isEmpty()) {
      data.putHTML(html);
    }
    return data;
  }

  static DisplayData display(LanguageServices.Png figure) {
    DisplayData data = new DisplayData("<figure>");
    data.putData("image/png", figure.base64());
    data.putMetaData("image/png", Map.of("width", figure.width(), "height", figure.height()));
    return data;
  }

  @Override
  public Screen screen() {
    return Screen.USUAL;
  }

  @Override
  public String keys() {
    return "Tab completes, and Shift-Tab or NAME? explains a name.";
  }

  @Override
  public void quit() {
    throw new UsageException("only Jupyter can end this session: shut the kernel down there");
  }
}
