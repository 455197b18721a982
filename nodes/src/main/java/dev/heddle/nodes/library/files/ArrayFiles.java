package dev.heddle.nodes.library.files;

import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.nodes.library.array.ArrayArguments;
import dev.heddle.nodes.library.array.ComplexArrays;
import dev.heddle.nodes.library.fusion.Fusion;
import dev.heddle.nodes.runtime.Console;
import dev.heddle.nodes.runtime.Launches;
import dev.heddle.nodes.value.Arguments;
import dev.heddle.nodes.value.ArrayValue;
import dev.heddle.nodes.value.ComplexValue;
import dev.heddle.nodes.value.None;
import dev.heddle.nodes.value.Scalars;
import dev.heddle.nodes.value.ValueKinds;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import java.util.Objects;

/** {@code load} and {@code save}: picks the format, and words what goes wrong. */
public final class ArrayFiles {
  private enum Format {
    NPY,
    CSV,
    PNG
  }

  private final TruffleLanguage.Env env;
  private final Launches launches;
  private final Console console;

  public ArrayFiles(TruffleLanguage.Env env, Launches launches, Console console) {
    this.console = console;
    this.env = env;
    this.launches = launches;
  }

  public Object load(Arguments<Object> arguments) {
    String path = path(arguments);
    Character separator = arguments.has(1) ? separator(arguments) : null;
    Integer skip = arguments.has(2) ? skip(arguments) : null;
    launches.finish();
    try {
      Format format = format(path);
      if (format != Format.CSV && (separator != null || skip != null)) {
        throw new FileRefusal("`separator` and `skip` are for .csv files");
      }
      TruffleFile file = env.getPublicTruffleFile(path);
      // Some formats are read twice, which a pipe would not allow.
      requireRegular(file);
      if (file.size() == 0) {
        throw new FileRefusal("it is empty");
      }
      return switch (format) {
        case NPY -> Npy.read(file);
        case CSV ->
            ArrayValue.orElement(
                CsvInput.read(
                    new CsvFile(file, skip),
                    separator,
                    (doubt, hint) -> console.warn(null, "in \"" + path + "\", " + doubt, hint)));
        case PNG -> ArrayValue.orElement(PngInput.read(file));
      };
    } catch (SecurityException e) {
      throw failure("load", path, new FileRefusal("this context may not read files"));
    } catch (IOException | InvalidPathException e) {
      throw failure("load", path, e);
    } catch (HeddleError e) {
      throw failure("load", path, new FileRefusal(e.sentence(), e.hint()));
    }
  }

  public Object save(Fusion fusion, Arguments<Object> arguments) {
    String path = path(arguments);
    boolean isComplex = ComplexValue.isArray(arguments.get(1));
    NdArray array =
        isComplex
            ? ComplexArrays.pairs(fusion, (ComplexValue) arguments.get(1))
            : ArrayArguments.array(arguments, 1);

    // Nothing may be written of what follows a launch that fails.
    launches.finish();
    try {
      Format format = format(path);
      if (isComplex && format != Format.NPY) {
        throw new FileRefusal(
            "only a .npy file holds complex numbers", "save `real(z)`, `imag(z)` or `abs(z)`");
      }
      AtomicFileWrite.write(
          env.getPublicTruffleFile(path),
          channel -> {
            switch (format) {
              case NPY -> Npy.write(array, isComplex, channel);
              case CSV -> CsvOutput.write(array, Channels.newOutputStream(channel));
              case PNG -> PngOutput.write(array, Channels.newOutputStream(channel));
            }
          });
      return None.VALUE;
    } catch (SecurityException e) {
      throw failure("save", path, new FileRefusal("this context may not write files"));
    } catch (IOException | InvalidPathException e) {
      throw failure("save", path, e);
    }
  }

  static void requireRegular(TruffleFile file) throws IOException {
    if (!file.getAttribute(TruffleFile.IS_REGULAR_FILE)) {
      throw new FileRefusal(file.isDirectory() ? "it is a folder" : "it is not a regular file");
    }
  }

  private static String path(Arguments<Object> arguments) {
    if (arguments.get(0) instanceof String path) {
      return path;
    }
    throw arguments.misfit(0, "a string", ValueKinds.of(arguments.get(0)));
  }

  private static char separator(Arguments<Object> arguments) {
    Object given = arguments.get(1);
    if (given instanceof String text && text.matches("[\\t\\x20-\\uffff&&[^\\p{Alnum}\"#.+-]]")) {
      return text.charAt(0);
    }
    throw arguments.misfit(
        1,
        "one character that is no letter or digit, and none of \" # . + -",
        given instanceof String text ? FileRefusal.quote(text) : ValueKinds.of(given));
  }

  private static int skip(Arguments<Object> arguments) {
    long lines = Scalars.integer(arguments.get(2), "`skip` of `load`");
    if (lines < 0) {
      throw arguments.misfit(2, "0 or more", Long.toString(lines));
    }
    return Math.clamp(lines, 0, Integer.MAX_VALUE);
  }

  private static Format format(String path) throws FileRefusal {
    for (Format format : Format.values()) {
      if (path.toUpperCase(Locale.ROOT).endsWith("." + format)) {
        return format;
      }
    }
    throw new FileRefusal("its name must end in .npy, .csv or .png, which says its format");
  }

  private static HeddleError failure(String verb, String path, Exception cause) {
    String reason =
        switch (cause) {
          case NoSuchFileException _ -> "there is no such file";
          case AccessDeniedException _ -> "permission denied";
          case FileSystemException e -> Objects.requireNonNullElse(e.getReason(), e.toString());
          case InvalidPathException e -> e.getReason();
          default -> cause.getMessage();
        };
    return HeddleError.value("cannot " + verb + " \"" + path + "\": " + reason)
        .withHint(cause instanceof FileRefusal refusal ? refusal.hint() : null);
  }
}
