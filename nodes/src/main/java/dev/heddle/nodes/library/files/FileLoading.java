package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.nodes.interop.JavaMemory;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.TupleValue;
import dev.heddle.nodes.value.ValueKinds;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code load}, {@code load_table} and {@code read_text}. */
public final class FileLoading {
  private static final long LONGEST_TEXT = 1 << 30;

  private final FileAccess access;
  private final Console console;
  private final JavaMemory memory;

  public FileLoading(
      TruffleLanguage.Env env, Launches launches, Console console, JavaMemory memory) {
    access = new FileAccess(env, launches);
    this.console = console;
    this.memory = memory;
  }

  public Object load(Arguments<Object> arguments) {
    String path = FileAccess.text(arguments, 0);
    Character separator = separator(arguments);
    Integer skip = skip(arguments);
    if (!(arguments.get(3, false) instanceof Boolean maps)) {
      throw arguments.misfit(3, "bool", ValueKinds.of(arguments.get(3)));
    }
    return access.read(
        path,
        file -> {
          FileFormat format = FileFormat.of(path);
          if (!format.isText() && (separator != null || skip != null)) {
            throw new FileRefusal("`separator` and `skip` are for .csv files, and other text");
          }
          if (maps && format != FileFormat.NPY && format != FileFormat.SAFETENSORS) {
            throw new FileRefusal("`mmap` is for .npy and .safetensors files");
          }
          requireContents(file);
          MappedFile mapped = maps ? new MappedFile(access.env(), file, memory) : null;
          return switch (format) {
            case NPY -> Npy.read(file, mapped);
            case NPZ -> Npz.read(file);
            case SAFETENSORS -> Safetensors.read(file, mapped);
            case CSV, TSV, TXT, DAT ->
                ArrayValue.orElement(
                    CsvInput.read(new CsvFile(file, skip), separator, warnings(path)));
            case PNG -> ArrayValue.orElement(PngInput.read(file));
            case JPG -> {
              FileFormat.requireDesktop();
              yield new ArrayValue(Jpeg.read(file));
            }
            case SVG -> throw new FileRefusal("a .svg file is only for saving a figure");
          };
        });
  }

  public Object loadTable(Arguments<Object> arguments) {
    String path = FileAccess.text(arguments, 0);
    Character separator = separator(arguments);
    Integer skip = skip(arguments);
    List<String> names = names(arguments);
    return access.read(
        path,
        file -> {
          requireContents(file);
          return TableInput.read(new CsvFile(file, skip), separator, names, warnings(path));
        });
  }

  public Object readText(Arguments<Object> arguments) {
    return access.read(
        FileAccess.text(arguments, 0),
        file -> {
          FileAccess.requireRegular(file);
          if (file.size() > LONGEST_TEXT) {
            throw new FileRefusal(
                "it has " + file.size() + " bytes, and the limit for a string is " + LONGEST_TEXT);
          }
          try {
            String text =
                StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(file.readAllBytes()))
                    .toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
          } catch (CharacterCodingException e) {
            throw new FileRefusal("it is not UTF-8 text");
          }
        });
  }

  private CsvInput.Warnings warnings(String path) {
    return (doubt, hint) -> console.warn(null, "in \"" + path + "\", " + doubt, hint);
  }

  private static void requireContents(TruffleFile file) throws IOException {
    FileAccess.requireRegular(file);
    if (file.size() == 0) {
      throw new FileRefusal("it is empty");
    }
  }

  private static @Nullable Character separator(Arguments<Object> arguments) {
    if (!arguments.has(1)) {
      return null;
    }
    Object given = arguments.get(1);
    if (given instanceof String text && text.matches("[\\t\\x20-\\uffff&&[^\\p{Alnum}\"#.+-]]")) {
      return text.charAt(0);
    }
    throw arguments.misfit(
        1,
        "one character that is no letter or digit, and none of \" # . + -",
        given instanceof String text ? FileRefusal.quote(text) : ValueKinds.of(given));
  }

  private static @Nullable Integer skip(Arguments<Object> arguments) {
    if (!arguments.has(2)) {
      return null;
    }
    long lines =
        Scalars.integer(arguments.get(2), "`skip` of `" + arguments.parameters().function() + "`");
    if (lines < 0) {
      throw arguments.misfit(2, "0 or more", Long.toString(lines));
    }
    return Math.clamp(lines, 0, Integer.MAX_VALUE);
  }

  private static @Nullable List<String> names(Arguments<Object> arguments) {
    if (!arguments.has(3)) {
      return null;
    }
    if (arguments.get(3) instanceof TupleValue tuple
        && tuple.elements().length > 0
        && Stream.of(tuple.elements()).allMatch(String.class::isInstance)) {
      return Stream.of(tuple.elements()).map(String.class::cast).toList();
    }
    throw arguments.misfit(3, "a tuple of strings", ValueKinds.of(arguments.get(3)));
  }
}
