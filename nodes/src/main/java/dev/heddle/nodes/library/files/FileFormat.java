package dev.heddle.nodes.library.files;

import java.util.Locale;

/** What the ending of a file's name says. */
enum FileFormat {
  NPY,
  NPZ,
  SAFETENSORS,
  CSV,
  TSV,
  TXT,
  DAT,
  PNG,
  JPG,
  SVG;

  static FileFormat of(String path) throws FileRefusal {
    String name = path.toUpperCase(Locale.ROOT).replaceFirst("\\.JPEG$", ".JPG");
    for (FileFormat format : values()) {
      if (name.endsWith("." + format)) {
        return format;
      }
    }
    throw new FileRefusal(
        "its name must end in .npy, .npz, .safetensors, .csv, .tsv, .txt, .dat, .png, .jpg or .svg, which says its format");
  }

  boolean isText() {
    return this == CSV || this == TSV || this == TXT || this == DAT;
  }

  /** What {@code save} writes between cells. */
  char separator() {
    return this == CSV ? ',' : '\t';
  }

  /** For JPEG and figures, which a JVM may have been built without. */
  static void requireDesktop() throws FileRefusal {
    if (ModuleLayer.boot().findModule("java.desktop").isEmpty()) {
      throw new FileRefusal(
          "this JVM runs without the module java.desktop",
          "start it with `--add-modules java.desktop`, from a full JDK");
    }
  }
}
