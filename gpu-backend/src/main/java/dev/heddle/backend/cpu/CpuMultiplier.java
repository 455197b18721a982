package dev.heddle.backend.cpu;

import dev.heddle.backend.routine.ProductEmitter.Word;
import dev.heddle.language.array.NdArray;
import dev.heddle.language.array.Reduction;
import dev.heddle.language.array.Storage;
import dev.heddle.language.backend.Backend;
import dev.heddle.language.backend.Supervisor;
import dev.heddle.language.backend.UnitBackend;
import dev.heddle.language.diagnostic.SourceText;
import dev.heddle.language.diagnostic.Span;
import dev.heddle.language.ir.Buffer;
import dev.heddle.language.ir.Callee;
import dev.heddle.language.ir.Constant;
import dev.heddle.language.ir.IrBuilder;
import dev.heddle.language.ir.NativeUnit;
import dev.heddle.language.ir.Operand;
import dev.heddle.language.ir.Routine;
import dev.heddle.language.ir.RuntimeWords;
import dev.heddle.language.ir.Site;
import dev.heddle.language.ir.Statement;
import dev.heddle.language.ir.Subscript;
import dev.heddle.language.pass.UnitPipeline;
import dev.heddle.language.scalar.Op;
import dev.heddle.language.scalar.ScalarType;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the products that interpreted code asks for, with the code that a unit would use. */
final class CpuMultiplier implements Backend.Multiplier {
  private static final Span NOWHERE =
      new Span(new SourceText("product", "product", "@", true), 0, 1);
  private static final Constant ONE = Constant.i64(1);

  private final ScalarType type;
  private final CpuResources resources;

  /** Null for two matrices, which need no unit. */
  private final UnitBackend.@Nullable Code withVector;

  private static final class Progress implements Supervisor.Activity {
    private volatile boolean isStopped;

    @Override
    public String description() {
      return "array operation";
    }

    @Override
    public boolean canStop() {
      return true;
    }

    @Override
    public void stop() {
      isStopped = true;
    }
  }

  CpuMultiplier(Backend.ProductKind kind, CpuResources resources) {
    this.resources = resources;
    type = kind.type();
    if (kind.form() == Backend.ProductKind.Form.MATRICES) {
      MatrixProduct.function(type, resources);
      withVector = null;
    } else {
      withVector = new CpuUnits(resources).compile(UnitPipeline.run(unit(kind)));
    }
  }

  /** It finds the {@link Word}s at {@link RuntimeWords#UNIT}. */
  private static NativeUnit unit(Backend.ProductKind kind) {
    IrBuilder ir = new IrBuilder(new Site(NOWHERE, null, true), 0);
    Buffer heap = Buffer.heap(kind.type());
    Function<Word, Operand> get =
        word ->
            ir.load(
                Buffer.runtime(ScalarType.I64), Constant.i64(RuntimeWords.UNIT + word.ordinal()));
    List<Statement> body =
        ir.capture(() -> {
          boolean byRows = kind.form() == Backend.ProductKind.Form.DENSE_ROWS;
          Operand down = byRows ? get.apply(Word.A_DOWN) : ONE;
          Operand across = byRows ? ONE : get.apply(Word.A_ACROSS);
          Operand step = byRows ? ONE : get.apply(Word.B_DOWN);
          Operand result = get.apply(Word.RESULT);
          Operand a = get.apply(Word.A);
          Operand b = get.apply(Word.B);
          List<Operand> line = List.of(get.apply(Word.DEPTH));
          ir.each(
              false,
              List.of(get.apply(Word.ROWS)),
              row -> {
                Operand sum =
                    ir.reduce(
                        Reduction.SUM,
                        Statement.Reduce.Extent.LINE,
                        kind.type(),
                        line,
                        k ->
                            ir.apply(
                                Op.MUL,
                                ir.convert(
                                    ir.load(
                                        Buffer.heap(kind.stored()),
                                        a,
                                        List.of(
                                            new Subscript(row.getFirst(), down),
                                            new Subscript(k.getFirst(), across))),
                                    kind.type()),
                                ir.load(heap, b, List.of(new Subscript(k.getFirst(), step)))));
                ir.store(heap, result, List.of(new Subscript(row.getFirst(), ONE)), sum);
              });
          ir.call(new Callee.Host(0, false));
        });
    return new NativeUnit(
        "product",
        NOWHERE,
        List.of(new Routine("product", List.of(), List.of(), true, body)),
        List.of(),
        ir.variableLimit());
  }

  @Override
  public void multiply(NdArray result, NdArray a, NdArray b) {
    boolean isMatrix = b.rank() == 2;
    long[] words = {
      result.address(true) / type.bytes(),
      a.address(false) / a.type().bytes(),
      a.stride(0),
      a.stride(1),
      b.address(false) / type.bytes(),
      b.stride(0),
      isMatrix ? b.stride(1) : 0,
      a.length(0),
      isMatrix ? b.length(1) : 1,
      b.length(0)
    };
    Progress progress = new Progress();
    List<Storage> storages = List.of(result.storage(), a.storage(), b.storage());
    storages.forEach(Storage::lock);
    try {
      resources
          .supervisor()
          .runConcurrently(
              progress,
              () ->
                  a.storage()
                      .hold(() -> b.storage().hold(() -> run(words, () -> progress.isStopped))));
    } finally {
      storages.forEach(Storage::unlock);
    }
    if (progress.isStopped) {
      resources.supervisor().raiseInterruption();
    }
  }

  private void run(long[] words, BooleanSupplier isStopped) {
    if (withVector == null) {
      new MatrixProduct(type, words).work(resources, isStopped).advance();
      return;
    }
    CpuCoroutine coroutine = new CpuCoroutine(resources, isStopped);
    try {
      coroutine.words().put(RuntimeWords.POLL, 0).put(RuntimeWords.UNIT, words);
      coroutine.start(withVector);
    } finally {
      coroutine.close();
    }
  }
}
