package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.nodes.library.figures.FigureFiles;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.value.ActiveScalar;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.Figure;
import dev.heddle.nodes.value.RecordValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;

/** {@code save} and {@code write_text}. */
public final class FileSaving {
  private final FileAccess access;
  private final Fusion fusion;

  public FileSaving(TruffleLanguage.Env env, Launches launches, Fusion fusion) {
    access = new FileAccess(env, launches);
    this.fusion = fusion;
  }

  public Object save(Arguments<Object> arguments) {
    String path = FileAccess.text(arguments, 0);
    Object value = arguments.get(1);
    SavedArray array =
        value instanceof ArrayValue || ComplexValue.isArray(value)
            ? SavedArray.of(fusion, value)
            : null;
    if (array == null && !(value instanceof RecordValue) && !(value instanceof Figure)) {
      throw arguments.misfit(1, "an array, a record, a table or a figure", ValueKinds.of(value));
    }
    return access.write(
        path,
        () -> {
          FileFormat format = FileFormat.of(path);
          return array != null
              ? ofArray(array, format)
              : value instanceof RecordValue record
                  ? ofRecord(record, format)
                  : ofFigure((Figure) value, format);
        });
  }

  public Object writeText(Arguments<Object> arguments) {
    String path = FileAccess.text(arguments, 0);
    byte[] bytes = FileAccess.text(arguments, 1).getBytes(StandardCharsets.UTF_8);
    return access.write(path, () -> channel -> Channels.newOutputStream(channel).write(bytes));
  }

  private static AtomicFileWrite.Contents ofArray(SavedArray array, FileFormat format)
      throws FileRefusal {
    if (array.isComplex() && format != FileFormat.NPY) {
      throw new FileRefusal(
          "only a .npy file holds complex numbers", "save `real(z)`, `imag(z)` or `abs(z)`");
    }
    return switch (format) {
      case NPY -> channel -> Npy.write(array, channel);
      case CSV, TSV, TXT, DAT ->
          channel ->
              CsvOutput.write(array.data(), format.separator(), Channels.newOutputStream(channel));
      case PNG -> channel -> PngOutput.write(array.data(), Channels.newOutputStream(channel));
      case JPG -> {
        FileFormat.requireDesktop();
        yield channel -> Jpeg.write(array.data(), Channels.newOutputStream(channel));
      }
      case NPZ, SAFETENSORS ->
          throw new FileRefusal(
              "such a file holds arrays by name", "save a record, as in `{x: a}`");
      case SVG ->
          throw new FileRefusal("a .svg file holds a figure", "save `plot(a)` or `imshow(a)`");
    };
  }

  private AtomicFileWrite.Contents ofRecord(RecordValue record, FileFormat format)
      throws FileRefusal {
    if (format.isText() && record.isTable()) {
      return channel ->
          TableOutput.write(record, format.separator(), Channels.newOutputStream(channel));
    }
    if (format != FileFormat.NPZ && format != FileFormat.SAFETENSORS) {
      throw new FileRefusal(
          "a record is saved as .npz or .safetensors, and a table also as .csv or .tsv",
          format.isText() ? "`table(r)` makes a table of a record of columns" : null);
    }
    Map<String, SavedArray> arrays = new LinkedHashMap<>();
    for (String name : record.names()) {
      Object field = ActiveScalar.plain(record.field(name));
      if (field instanceof ComplexValue complex) {
        field = complex.map(ActiveScalar::plain);
      }
      if (!(field instanceof ArrayValue
          || field instanceof ComplexValue
          || Scalars.typeOf(field) != null)) {
        throw new FileRefusal(
            "such a file holds arrays and numbers, but "
                + FileRefusal.quote(name)
                + " is "
                + ValueKinds.of(field));
      }
      arrays.put(name, SavedArray.of(fusion, field));
    }
    return format == FileFormat.NPZ
        ? channel -> Npz.write(arrays, channel)
        : channel -> Safetensors.write(arrays, channel);
  }

  private static AtomicFileWrite.Contents ofFigure(Figure figure, FileFormat format)
      throws FileRefusal {
    if (format != FileFormat.PNG && format != FileFormat.SVG) {
      throw new FileRefusal("a figure is saved as .png or .svg");
    }
    FileFormat.requireDesktop();
    FigureFiles.checkGraphics();
    return format == FileFormat.PNG
        ? channel -> FigureFiles.writePng(figure, Channels.newOutputStream(channel))
        : channel -> FigureFiles.writeSvg(figure, Channels.newOutputStream(channel));
  }
}
