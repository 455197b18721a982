package dev.heddle.nodes.execution.placement;

import com.oracle.truffle.api.TruffleLanguage;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.IrPrinter;
import dev.heddle.language.ir.Kernel;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.pass.UnitPipeline;
import dev.heddle.nodes.runtime.HeddleOptions;
import dev.heddle.nodes.runtime.OutputFiles;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The stages of kernels' compilation, as files for {@code --dump} and as text for the REPL. */
public final class Dumps {
  private final TruffleLanguage.Env env;
  private final Backends backends;
  private final BackendChoice choice;
  private final String folder;
  private final Map<String, Integer> dumped = new HashMap<>();
  private final Map<Span, LaunchSample> latest = new HashMap<>();
  private boolean keepsSamples;

  public Dumps(TruffleLanguage.Env env, Backends backends, BackendChoice choice) {
    this.env = env;
    this.backends = backends;
    this.choice = choice;
    folder = env.getOptions().get(HeddleOptions.DUMP);
  }

  /** From now on, {@link #stage} knows each kernel's launch. */
  public void keepSamples() {
    keepsSamples = true;
  }

  boolean keepsSamples() {
    return keepsSamples;
  }

  void launched(LaunchSample sample) {
    latest.put(sample.kernel().definition(), sample);
  }

  /** One of the dump's texts, for the version launched last; null if there has been none. */
  public @Nullable String stage(Span definition, String extension) {
    LaunchSample sample = latest.get(definition);
    if (sample == null) {
      return null;
    }
    if (extension.equals("ir")) {
      return IrPrinter.print(sample.kernel());
    }
    byte[] text = stages(sample.kernel(), sample.launch()).get(extension);
    if (text == null) {
      throw HeddleError.value("no stage is called `" + extension + "`");
    }
    return new String(text, StandardCharsets.UTF_8);
  }

  /** Writes the files, if they are asked for. */
  void dump(@Nullable Kernel source, Kernel kernel, Launch launch) {
    if (!folder.isEmpty()) {
      String stem =
          folder + "/" + kernel.name() + "." + dumped.merge(kernel.name(), 1, Integer::sum) + ".";
      Map<String, byte[]> stages = stages(kernel, launch);
      if (source != null) {
        stages.put("source.ir", IrPrinter.print(source).getBytes(StandardCharsets.UTF_8));
      }
      stages.forEach(
          (extension, bytes) -> OutputFiles.write(env, "the dump", stem + extension, bytes));
    }
  }

  /** The same for a function or loop of ordinary code, as the evaluator has left it. */
  public void dump(NativeUnit source) {
    UnitBackend backend = folder.isEmpty() ? null : backends.units().orElse(null);
    if (backend != null) {
      String stem =
          folder
              + "/native.line"
              + source.definition().line()
              + "."
              + dumped.merge(" " + source.definition().line(), 1, Integer::sum)
              + ".";
      Map<String, byte[]> stages = new TreeMap<>(backend.stages(UnitPipeline.run(source)));
      stages.put("source.ir", IrPrinter.print(source).getBytes(StandardCharsets.UTF_8));
      stages.forEach(
          (extension, bytes) -> OutputFiles.write(env, "the dump", stem + extension, bytes));
    }
  }

  private Map<String, byte[]> stages(Kernel kernel, Launch launch) {
    Map<String, byte[]> stages =
        new TreeMap<>(backends.open(BackendKind.CPU).stages(kernel, launch));
    if (choice.kind() == BackendKind.CUDA) {
      stages.putAll(backends.open(BackendKind.CUDA).stages(kernel, launch));
    }
    return stages;
  }
}
