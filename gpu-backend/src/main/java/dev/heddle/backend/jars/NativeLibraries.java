package dev.heddle.backend.jars;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.bytedeco.javacpp.Loader;

/**
 * Shows JavaCPP the native libraries on the module path. Each platform has a module of its own, so
 * no portable module can require one, and the JVM hides a module that nothing requires.
 */
final class NativeLibraries {
  private static final String SEARCH_PATH = "platform.preloadpath";

  private NativeLibraries() {}

  /**
   * Call this before a binding's first use. On the class path it does nothing.
   *
   * @param names a pattern for the libraries that the binding loads, such as {@code LLVM|jniLLVM}
   */
  static void reveal(Class<?> binding, String names) throws IOException {
    unpack(Loader.class.getModule(), "jnijavacpp");
    unpack(binding.getModule(), names);
  }

  private static void unpack(Module binding, String names) throws IOException {
    ModuleReference natives = hiddenNatives(binding).orElse(null);
    if (natives == null) {
      return;
    }
    String libraries = ".*/" + Loader.getPlatform() + "/lib(" + names + ")\\.[^/]*";
    try (ModuleReader reader = natives.open()) {
      for (String entry : reader.list().filter(name -> name.matches(libraries)).toList()) {
        File library = Loader.cacheResource(reader.find(entry).orElseThrow().toURL());
        Loader.loadProperties()
            .merge(
                SEARCH_PATH,
                library.getParent(),
                (known, added) -> known + File.pathSeparator + added);
      }
    }
  }

  private static Optional<ModuleReference> hiddenNatives(Module binding) {
    String path = System.getProperty("jdk.module.path");
    String name = binding.getName() + "." + Loader.getPlatform().replace('-', '.');
    if (path == null || !binding.isNamed() || binding.getLayer().findModule(name).isPresent()) {
      return Optional.empty();
    }
    return ModuleFinder.of(
            Arrays.stream(path.split(File.pathSeparator)).map(Path::of).toArray(Path[]::new))
        .find(name);
  }
}
