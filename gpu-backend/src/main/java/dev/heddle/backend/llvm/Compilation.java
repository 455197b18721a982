package dev.heddle.backend.llvm;

import static org.bytedeco.llvm.global.LLVM.LLVMAssemblyFile;
import static org.bytedeco.llvm.global.LLVM.LLVMCloneModule;
import static org.bytedeco.llvm.global.LLVM.LLVMCodeGenLevelDefault;
import static org.bytedeco.llvm.global.LLVM.LLVMCodeGenLevelNone;
import static org.bytedeco.llvm.global.LLVM.LLVMCodeModelDefault;
import static org.bytedeco.llvm.global.LLVM.LLVMContextCreate;
import static org.bytedeco.llvm.global.LLVM.LLVMContextDispose;
import static org.bytedeco.llvm.global.LLVM.LLVMContextSetDiagnosticHandler;
import static org.bytedeco.llvm.global.LLVM.LLVMCreateMemoryBufferWithMemoryRangeCopy;
import static org.bytedeco.llvm.global.LLVM.LLVMCreatePassBuilderOptions;
import static org.bytedeco.llvm.global.LLVM.LLVMCreateTargetDataLayout;
import static org.bytedeco.llvm.global.LLVM.LLVMCreateTargetMachine;
import static org.bytedeco.llvm.global.LLVM.LLVMDisposeMemoryBuffer;
import static org.bytedeco.llvm.global.LLVM.LLVMDisposeMessage;
import static org.bytedeco.llvm.global.LLVM.LLVMDisposeModule;
import static org.bytedeco.llvm.global.LLVM.LLVMDisposePassBuilderOptions;
import static org.bytedeco.llvm.global.LLVM.LLVMDisposeTargetData;
import static org.bytedeco.llvm.global.LLVM.LLVMDisposeTargetMachine;
import static org.bytedeco.llvm.global.LLVM.LLVMGetBufferSize;
import static org.bytedeco.llvm.global.LLVM.LLVMGetBufferStart;
import static org.bytedeco.llvm.global.LLVM.LLVMGetTargetFromTriple;
import static org.bytedeco.llvm.global.LLVM.LLVMInitializeAllAsmParsers;
import static org.bytedeco.llvm.global.LLVM.LLVMInitializeAllAsmPrinters;
import static org.bytedeco.llvm.global.LLVM.LLVMInitializeAllTargetInfos;
import static org.bytedeco.llvm.global.LLVM.LLVMInitializeAllTargetMCs;
import static org.bytedeco.llvm.global.LLVM.LLVMInitializeAllTargets;
import static org.bytedeco.llvm.global.LLVM.LLVMObjectFile;
import static org.bytedeco.llvm.global.LLVM.LLVMParseCommandLineOptions;
import static org.bytedeco.llvm.global.LLVM.LLVMParseIRInContext;
import static org.bytedeco.llvm.global.LLVM.LLVMPassBuilderOptionsSetLoopInterleaving;
import static org.bytedeco.llvm.global.LLVM.LLVMPassBuilderOptionsSetLoopUnrolling;
import static org.bytedeco.llvm.global.LLVM.LLVMPassBuilderOptionsSetLoopVectorization;
import static org.bytedeco.llvm.global.LLVM.LLVMPassBuilderOptionsSetSLPVectorization;
import static org.bytedeco.llvm.global.LLVM.LLVMPrintModuleToString;
import static org.bytedeco.llvm.global.LLVM.LLVMRelocPIC;
import static org.bytedeco.llvm.global.LLVM.LLVMReturnStatusAction;
import static org.bytedeco.llvm.global.LLVM.LLVMRunPasses;
import static org.bytedeco.llvm.global.LLVM.LLVMSetModuleDataLayout;
import static org.bytedeco.llvm.global.LLVM.LLVMSetTarget;
import static org.bytedeco.llvm.global.LLVM.LLVMTargetMachineEmitToMemoryBuffer;
import static org.bytedeco.llvm.global.LLVM.LLVMVerifyModule;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.llvm.LLVM.LLVMContextRef;
import org.bytedeco.llvm.LLVM.LLVMMemoryBufferRef;
import org.bytedeco.llvm.LLVM.LLVMModuleRef;
import org.bytedeco.llvm.LLVM.LLVMPassBuilderOptionsRef;
import org.bytedeco.llvm.LLVM.LLVMTargetDataRef;
import org.bytedeco.llvm.LLVM.LLVMTargetMachineRef;
import org.bytedeco.llvm.LLVM.LLVMTargetRef;

/** One module on its way through LLVM. It shares nothing, so several may run at once. */
public final class Compilation implements AutoCloseable {
  /** Unrolling one loop takes time in step with the whole function, so many would take minutes. */
  private static final int MOST_UNROLLED_LOOPS = 64;

  /** Does nothing but run the initializer below, which the JIT needs too. */
  static void registerTargets() {}

  static {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    // Else the parser itself would verify a module that has debug info, and abort if that fails.
    // `default<O2>` overrides the pass builder's options, and SLP turns quick scalar loads into
    // gathers. The schedulers compare every two memory accesses of a block, up to a huge region.
    try (PointerPointer<BytePointer> options =
            new PointerPointer<>(
                "heddle",
                "-disable-auto-upgrade-debug-info",
                "-vectorize-slp=false",
                "-dag-maps-huge-region=200");
        BytePointer overview = new BytePointer("")) {
      LLVMParseCommandLineOptions(4, options, overview);
    }
  }

  private final LLVMContextRef context = LLVMContextCreate();
  private final LLVMModuleRef module = new LLVMModuleRef();
  private final LLVMTargetMachineRef machine;

  private final boolean unrolls;
  private final Architecture architecture;

  /** Parses and verifies {@code text}, since LLVM ends the process on IR that is not valid. */
  public Compilation(String text, Machine target, boolean optimized) {

    unrolls = text.lines().filter(line -> line.startsWith("loop.")).count() <= MOST_UNROLLED_LOOPS;
    architecture = target.architecture();
    LLVMContextSetDiagnosticHandler(context, Diagnostics.HANDLER, null);
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    BytePointer message = new BytePointer();
    LLVMTargetRef found = new LLVMTargetRef();
    try (BytePointer source = new BytePointer(bytes);
        BytePointer name = new BytePointer("kernel");
        BytePointer triple = new BytePointer(target.triple())) {
      if (LLVMParseIRInContext(
                  context,
                  LLVMCreateMemoryBufferWithMemoryRangeCopy(source, bytes.length, name),
                  module,
                  message)
              != 0
          || LLVMGetTargetFromTriple(triple, found, message) != 0
          || LLVMVerifyModule(module, LLVMReturnStatusAction, message) != 0) {
        LLVMContextDispose(context);
        throw new IllegalStateException("LLVM refuses the kernel: " + LlvmMessages.take(message));
      }
      LLVMDisposeMessage(message);
    }
    machine =
        LLVMCreateTargetMachine(
            found,
            target.triple(),
            target.cpu(),
            target.features(),
            optimized ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
            LLVMRelocPIC,
            LLVMCodeModelDefault);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetTarget(module, target.triple());
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
  }

  /** The emitter has already vectorized, so LLVM's vectorizers run only if they are named. */
  public void optimize(String passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    try {
      LLVMPassBuilderOptionsSetLoopVectorization(options, 0);
      LLVMPassBuilderOptionsSetLoopInterleaving(options, 0);
      LLVMPassBuilderOptionsSetLoopUnrolling(options, unrolls ? 1 : 0);
      LLVMPassBuilderOptionsSetSLPVectorization(options, 0);
      LlvmMessages.check(LLVMRunPasses(module, passes, machine, options), "optimize");
      Diagnostics.check();
    } finally {
      LLVMDisposePassBuilderOptions(options);
    }
  }

  public String text() {
    return LlvmMessages.take(LLVMPrintModuleToString(module));
  }

  /** What {@code --dump} writes after optimization, by file extension. */
  public Map<String, byte[]> stages() {
    return Map.of(
        "opt.ll", text().getBytes(StandardCharsets.UTF_8), "s", assembly(), "o", object());
  }

  public byte[] object() {
    return generate(LLVMObjectFile);
  }

  /** The object as {@link LoadedCode} takes it. */
  public byte[] loadable() {
    return new ObjectCode(object(), Diagnostics.takeLargeFrame()).packed();
  }

  /** For NVPTX, this is the PTX, with its guards. */
  public byte[] assembly() {
    if (architecture != Architecture.NVPTX) {
      return generate(LLVMAssemblyFile);
    }
    PtxGuards.dropExactShifts(module);
    return PtxGuards.apply(generate(LLVMAssemblyFile));
  }

  /** Works on a copy, because code generation changes the module. */
  private byte[] generate(int kind) {
    LLVMModuleRef copy = LLVMCloneModule(module);
    LLVMMemoryBufferRef buffer = new LLVMMemoryBufferRef();
    BytePointer message = new BytePointer();
    try {
      if (LLVMTargetMachineEmitToMemoryBuffer(machine, copy, kind, message, buffer) != 0) {
        throw new IllegalStateException(
            "LLVM could not generate code: " + LlvmMessages.take(message));
      }
      byte[] bytes = new byte[Math.toIntExact(LLVMGetBufferSize(buffer))];
      LLVMGetBufferStart(buffer).get(bytes);
      LLVMDisposeMemoryBuffer(buffer);
      Diagnostics.check();
      return bytes;
    } finally {
      LLVMDisposeModule(copy);
    }
  }

  @Override
  public void close() {
    LLVMDisposeTargetMachine(machine);
    LLVMContextDispose(context);
  }
}
