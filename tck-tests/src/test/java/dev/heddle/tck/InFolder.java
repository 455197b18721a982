package dev.heddle.tck;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty folder, and a context that works in it. */
abstract class InFolder {
  Path folder;
  FileContext heddle;

  @BeforeEach
  void open(@TempDir Path empty) {
    folder = empty;
    heddle = new FileContext(folder);
  }

  @AfterEach
  void close() {
    heddle.close();
  }
}
