package dev.heddle.nodes.boundary.host;

import com.oracle.truffle.api.CallTarget;
import com.oracle.truffle.api.TruffleFile;
import com.oracle.truffle.api.TruffleLanguage;
import com.oracle.truffle.api.nodes.Node;
import com.oracle.truffle.api.source.Source;
import dev.heddle.language.names.Misuse;
import dev.heddle.language.syntax.Parser;
import dev.heddle.nodes.library.fusion.Intrinsic;
import dev.heddle.nodes.runtime.Globals;
import dev.heddle.nodes.runtime.Prelude;
import dev.heddle.nodes.runtime.Sources;
import dev.heddle.nodes.tree.build.TreeFactory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs each imported file once per context. The prelude's files come from the jar. */
public final class Imports {
  private final TreeFactory trees;
  private final HostBoundary boundary;
  private final TruffleLanguage.Env env;
  private final Supplier<Globals> newGlobals;
  private final Map<Object, Globals> finished = new HashMap<>();
  private final Set<Object> running = new HashSet<>();

  public Imports(
      TreeFactory trees,
      HostBoundary boundary,
      TruffleLanguage.Env env,
      Supplier<Globals> newGlobals) {
    this.trees = trees;
    this.boundary = boundary;
    this.env = env;
    this.newGlobals = newGlobals;
  }

  /** The globals of the file at {@code path}, which is relative to the file of {@code site}. */
  public Globals load(String path, Node site) {
    Source importer = site.getSourceSection().getSource();
    if (importer.isInternal()) {
      return loadPrelude(path);
    }
    try {
      String from = importer.getPath();
      TruffleFile file =
          from == null
              ? env.getPublicTruffleFile(path)
              : env.getPublicTruffleFile(from).resolveSibling(path);
      TruffleFile canonical = file.getCanonicalFile();
      if (finished.containsKey(canonical)) {
        return finished.get(canonical);
      }
      // Reports name it as the user named the importer.
      String name =
          from == null
              ? path
              : env.getPublicTruffleFile(importer.getName())
                  .resolveSibling(path)
                  .normalize()
                  .getPath();
      CharSequence text =
          StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(read(canonical)));
      return run(
          canonical,
          Source.newBuilder(Sources.LANGUAGE_ID, canonical)
              .name(name)
              .content(text.toString())
              .build(),
          site);
    } catch (CharacterCodingException e) {
      throw Misuse.cannotImport(path, "it is not UTF-8 text");
    } catch (NoSuchFileException e) {
      throw Misuse.cannotImport(path, "there is no file " + e.getFile());
    } catch (SecurityException e) {
      throw Misuse.cannotImport(path, "this context may not read files");
    } catch (IOException | IllegalArgumentException e) {
      throw Misuse.cannotImport(path, e.getMessage());
    }
  }

  /** A device or a pipe has no size to ask for. */
  private static byte[] read(TruffleFile file) throws IOException {
    try (InputStream in = file.newInputStream()) {
      byte[] bytes = in.readNBytes(Parser.MAX_CHARACTERS);
      if (in.read() >= 0) {
        throw new IOException("it has more than " + Parser.MAX_CHARACTERS + " bytes");
      }
      return bytes;
    }
  }

  public Globals loadPrelude(String name) {
    if (finished.containsKey(name)) {
      return finished.get(name);
    }
    return run(
        name,
        Source.newBuilder(Sources.LANGUAGE_ID, Prelude.resource(name), name).internal(true).build(),
        null);
  }

  /** Runs a source that Heddle has written, once, as part of the prelude. */
  public Globals loadGenerated(String text) {
    return finished.containsKey(text)
        ? finished.get(text)
        : run(
            text,
            Source.newBuilder(Sources.LANGUAGE_ID, text, "generated").internal(true).build(),
            null);
  }

  private Globals run(Object key, Source source, @Nullable Node site) {
    if (!running.add(key)) {
      throw Misuse.importCycle(source.getName());
    }
    try {
      Globals globals = newGlobals.get();
      if (source.isInternal()) {
        for (Intrinsic intrinsic : Intrinsic.values()) {
          globals.cell(intrinsic.name().toLowerCase(Locale.ROOT)).set(intrinsic);
        }
      }
      CallTarget program =
          source.isInternal() ? trees.program(source, globals) : boundary.parse(source, globals);
      // Another thread that imported it meanwhile would look like a cycle.
      boundary.lock().exclusively(() -> program.call(site));
      finished.put(key, globals);
      return globals;
    } finally {
      running.remove(key);
    }
  }
}
