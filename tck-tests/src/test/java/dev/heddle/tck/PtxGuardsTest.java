package dev.heddle.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.backend.llvm.Compilation;
import dev.heddle.backend.llvm.Job;
import dev.heddle.backend.llvm.Machine;
import dev.heddle.backend.llvm.PtxGuards;
import dev.heddle.tck.sass.Modules;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each guard on its own, given input that LLVM's optimizer would seldom let through. */
class PtxGuardsTest {
  @TempDir private Path work;

  /** PTX that means something else with either text in its hole. It computes %r from %x, %y, %z. */
  record Pair(String code, String one, String other) {}

  /** Without the guards, ptxas 13.0 compiles the two of each pair alike. */
  static Stream<Pair> pairs() {
    String max3 = " max.s32 %b, %y, %a; max.s32 %r, %b, %z;";
    return Stream.of(
        new Pair("HOLE %a, %x;" + max3, "neg.s32", "mov.b32"),
        new Pair("and.b32 %a, %y, 0; HOLE %a, %a, %x;" + max3, "sub.s32", "add.s32"),
        new Pair(
            "HOLE; setp.lt.s32 %p, %a, 0; selp.b32 %r, %y, %z, %p;",
            "abs.s32 %a, %x", "mov.b32 %a, 1"),
        new Pair(
            "mov.b32 %r, %y; setp.ne.s32 %p, %x, 4; @%p bra end; HOLE %a, %x; xor.b32 %r, %y, %a;"
                + " end: mad.lo.s32 %r, %y, 9, %r;",
            "not.b32", "mov.b32"),
        new Pair(
            "mul.hi.s32 %a, %y, %z; add.s32 %r, %x, %a; add.s32 %r, %r, %a; HOLE",
            "add.s32 %r, %r, %a; add.s32 %r, %r, %a;", ""),
        new Pair(
            "or.b32 %a, %x, -2147483648; HOLE %a, %a, 3; setp.lt.s32 %p, %a, -100;"
                + " selp.b32 %r, %y, %z, %p;",
            "shr.s32", "shr.u32"),
        new Pair(
            "shl.b32 %a, %x, 26; or.b32 %a, %a, 24; HOLE %a, 0, %a; min.s32 %r, %a, 0;",
            "max.u32", "max.s32"),
        new Pair(
            "shl.b32 %b, %y, 21; shl.b32 %b, %b, 13; add.s32 %b, %b, -61; and.b32 %b, %b, 31;"
                + " and.b32 %a, %a, 65535; HOLE;",
            "shl.b32 %r, %a, %b", "mov.b32 %r, 0"),
        new Pair(
            "mov.b32 %r, 5; mov.b32 %b, 5; setp.lt.s32 %p, %x, %y; @%p bra less; bra outer;"
                + " less: HOLE %q, %x, %y; @%q bra both; bra inner;"
                + " both: shl.b32 %b, %x, 3; bra end; inner: or.b32 %r, %r, 9; bra end;"
                + " outer: shl.b32 %r, %x, 7; end: st.global.u32 [%d+4], %b;",
            "setp.lt.u32", "setp.lt.s32"));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void ptxasTellsApart(Pair pair) throws IOException, InterruptedException {
    String module =
        ".version 7.8\n.target sm_90\n.address_size 64\n"
            + kernel("one", pair.code.replace("HOLE", pair.one))
            + kernel("other", pair.code.replace("HOLE", pair.other));
    Path ptx =
        Files.write(
            work.resolve("k.ptx"), PtxGuards.apply(module.getBytes(StandardCharsets.UTF_8)));
    Path cubin = work.resolve("k.cubin");
    Tools.run("ptxas", "-arch=sm_90", ptx.toString(), "-o", cubin.toString());
    Map<String, ByteBuffer> code = Modules.machineCode(Files.readAllBytes(cubin));
    assertEquals(2, code.size());
    assertNotEquals(code.get("one"), code.get("other"));
  }

  /** Laid out as LLVM does it, with an instruction on each line. */
  private static String kernel(String name, String code) {
    return """
    .visible .entry heddle_NAME(.param .u64 data) {
    .reg .pred %p, %q; .reg .b16 %h, %g; .reg .b32 %x, %y, %z, %a, %b, %r; .reg .b64 %d, %o;
    ld.param.u64 %d, [data]; mov.u32 %a, %tid.x; mul.wide.u32 %o, %a, 16; add.s64 %d, %d, %o;
    ld.global.u32 %x, [%d]; ld.global.u32 %y, [%d+4]; ld.global.u32 %z, [%d+8];
    \tCODE
    st.global.u32 [%d], %r; ret;
    }
    """
        .replace("NAME", name)
        .replace("CODE", code.replaceAll("(?<=[;:]) ", "\n\t"));
  }

  @Test
  void aShiftOfAMaskedValueKeepsItsSign() {
    String module =
        """
        define i32 @f(i32 %x, ptr %out) {
          %masked = and i32 %x, -256
          store i32 %masked, ptr %out
          %shifted = ashr exact i32 %masked, 8
          ret i32 %shifted
        }
        """;
    String ptx =
        Job.withLlvm(() -> {
          try (Compilation compilation = new Compilation(module, Machine.gpu(90), true)) {
            return new String(compilation.assembly(), StandardCharsets.UTF_8);
          }
        });
    assertTrue(ptx.contains("shr.s32") && !ptx.contains("bfe.u32"), ptx);
  }

  @Test
  void aShortSubtractionNeverStartsFromAKnownZero() {
    byte[] ptx = "\tsub.s16 \t%rs3, %rs1, %rs2;\n".getBytes(StandardCharsets.UTF_8);
    String guarded = new String(PtxGuards.apply(ptx), StandardCharsets.UTF_8);
    assertTrue(
        guarded.contains("[opaque_zeros]; add.s16 %t, %t, %rs1; sub.s16 %rs3, %t, %rs2;"), guarded);
  }

  @Test
  void noIntegerNegationOrAbsoluteValueIsLeft() throws IOException {
    String program = Run.ROOT + "/tck-tests/src/test/resources/programs/kernels/negation.hed";
    assertEquals(0, Run.heddle("--backend=interp", "--dump", work.toString(), program).status());
    for (int version = 1; version <= 4; version++) {
      String ptx = Files.readString(work.resolve("wrap." + version + ".ptx"));
      assertFalse(ptx.matches("(?s).*(neg|abs)\\.s\\d.*"), ptx);
    }
  }
}
