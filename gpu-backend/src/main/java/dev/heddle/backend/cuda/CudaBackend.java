package dev.heddle.backend.cuda;

import dev.heddle.backend.cache.CodeCache;
import dev.heddle.backend.emit.LlvmBuilder;
import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.backend.ptx.PtxKernel;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.BackendKind;
import dev.heddle.language.backend.Launch;
import dev.heddle.language.backend.Obstacle;
import dev.heddle.language.diagnostic.HeddleError;
import dev.heddle.language.ir.Kernel;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The {@code cuda} backend of one context. */
public final class CudaBackend implements Backend {
  /** What a kernel may have without asking. */
  private static final int USUAL_SHARED_BYTES = 48 * 1024;

  private final Device device;
  private final Driver driver;
  private final DeviceMemoryPool pool;
  private final LaunchQueue queue;
  private final ResidentArrays residents;
  private final CodeCache cache;
  private final Map<Reference<?>, Driver.Module> modules = new ConcurrentHashMap<>();
  private final ReferenceQueue<CudaKernel> unreachable = new ReferenceQueue<>();

  /** Found by the service loader. */
  public static final class Provider implements Backend.Provider {
    @Override
    public BackendKind kind() {
      return BackendKind.CUDA;
    }

    @Override
    public @Nullable Obstacle obstacle() {
      return CudaInstallation.get().obstacle();
    }

    @Override
    public List<String> devices() {
      return CudaInstallation.get().devices().stream().map(Device::description).toList();
    }

    @Override
    public Backend open(Settings settings) {
      return new CudaBackend(CudaInstallation.get().choose(settings.device()), settings);
    }

    @Override
    public Optional<Backend> openForAuto(Settings settings) {
      return CudaInstallation.get()
          .chooseForAuto(settings.device())
          .map(device -> new CudaBackend(device, settings));
    }
  }

  private CudaBackend(Device device, Settings settings) {
    this.device = device;
    driver = new CudaStream(device);
    pool = new DeviceMemoryPool(driver, device.bytes());
    queue = new LaunchQueue(driver, settings.supervisor());
    residents = new ResidentArrays(driver, pool, queue::finish);
    cache = new CodeCache(settings.cache());
  }

  @Override
  public Executable compile(Kernel kernel) {
    return new CudaKernel(this, kernel);
  }

  /** The PTX for this device. */
  @Override
  public Map<String, byte[]> stages(Kernel kernel, Launch launch) {
    PtxKernel source = new PtxKernel(kernel);
    return Map.of(
        "ptx",
        source.module(source.variantFor(launch), machine()).job().run(Compilation::assembly));
  }

  /** The module stays loaded while {@code owner} is reachable. */
  Driver.Module load(CudaKernel owner, Kernel kernel, PtxKernel.Module source) {
    Job job = source.job();
    byte[] ptx = cache.get(job.key(), () -> job.run(Compilation::assembly));
    Driver.Module module =
        driver.load(
            ptx,
            LlvmBuilder.symbol(kernel.name()),
            !job.optimized(),
            (int) Math.max(USUAL_SHARED_BYTES, source.sharedBytes()));
    modules.put(new PhantomReference<>(owner, unreachable), module);
    return module;
  }

  /** Any thread may ask. The module is unloaded before the next launch. */
  void discard(Driver.Module module) {
    modules.forEach((owner, loaded) -> {
      if (loaded.equals(module)) {
        owner.enqueue();
      }
    });
  }

  boolean reserveStatus(int words, List<NdArray> needed) {
    unloadUnreachable();
    if (words > queue.capacity()) {
      queue.finish();
      long capacity = 4L * Integer.highestOneBit(words);
      long block = residents.allocate(capacity * Long.BYTES, needed);
      if (block == 0) {
        return false;
      }
      if (queue.address() != 0) {
        pool.give(queue.address());
      }
      queue.moveTo(block, capacity);
    }
    return true;
  }

  private void unloadUnreachable() {
    for (Reference<?> gone = unreachable.poll(); gone != null; gone = unreachable.poll()) {
      driver.synchronize();
      driver.unload(Objects.requireNonNull(modules.remove(gone)));
    }
  }

  HeddleError noRoom(long bytes, String purpose) {
    return HeddleError.value(
            "the GPU has no room for "
                + purpose
                + ": "
                + bytes
                + " bytes, of its "
                + device.bytes()
                + " in all")
        .withHint("no data was lost; use smaller arrays, or the `cpu` backend");
  }

  @Override
  public boolean suitsAuto() {
    driver.checkUsable();
    return device.suitsAuto();
  }

  @Override
  public void finish() {
    queue.finish();
  }

  /** After an illegal access the driver refuses everything, and frees it all with the device. */
  @Override
  public void close() {
    residents.close();
    try (driver) {
      queue.close();
      driver.synchronize();
      modules.values().forEach(driver::unload);
      pool.close();
    }
  }

  Device device() {
    return device;
  }

  Machine machine() {
    return Machine.gpu(device.capability());
  }

  Driver driver() {
    return driver;
  }

  DeviceMemoryPool pool() {
    return pool;
  }

  LaunchQueue queue() {
    return queue;
  }

  ResidentArrays residents() {
    return residents;
  }
}
