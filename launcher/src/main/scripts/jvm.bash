# Sets `java` to the command line of the launcher's JVM. ./heddle and the distribution source this with
# their arguments, having set `jdk`, and `built` to the folder of heddle-launcher.jar, lib, jit and jupyter.
# shellcheck shell=bash disable=SC2034,SC2154

# A compiler thread that takes a core from the workers slows a launch more than its work gains. So
# C2 waits for Java code that is really hot, HotSpot's compilers are nice, and Graal's threads, which
# ask for Java's highest priority, get Linux's lowest. The JVM warns that it may not raise
# priorities, which it need not.
sharing=(-XX:Tier4InvocationThreshold=200000 -XX:Tier4MinInvocationThreshold=24000
  -XX:Tier4CompileThreshold=600000 -XX:Tier4BackEdgeThreshold=1600000)
if [[ $OSTYPE == linux* ]]; then
  sharing+=(-XX:-PrintWarnings -XX:ThreadPriorityPolicy=1 -XX:JavaPriority10_To_OSPriority=19 -XX:CompilerThreadPriority=10)
fi

# The language server has no workers to spare. It runs all day, so its garbage gets little room.
[ "${1:-}" != lsp ] || sharing=(-Xmn128m)

# Graal's JIT slows the start, so it runs only where Heddle's own compiler is off, or where it is asked for.
uses_graal=
[[ ${HEDDLE_JAVA_OPTS:-}${JDK_JAVA_OPTIONS:-}${JAVA_TOOL_OPTIONS:-} != *-Dpolyglot.* ]] || uses_graal=true
option=
for word in "$@"; do
  case $option$word in
    -e | --backend | --compile | --threads | --device | --cache | --max-memory | --dump | --debug-variants | --coverage | --jupyter | --perf)
      option=$word=
      continue
      ;;
    --no-jit) uses_graal= && break ;;
    --jit | --backend=interp | --compile=never | --check-races | --check-nans | -g | debug | --inspect* | --dap*) uses_graal=true ;;
    run | -*) ;;
    *) break ;;
  esac
  option=
done

# Graal compiles guest code through JVMCI; Java code stays with HotSpot's own compilers.
jvmci=(-XX:+UnlockExperimentalVMOptions -XX:+EnableJVMCI -XX:-UseJVMCICompiler)
runtime=(-Dtruffle.UseFallbackRuntime=true -Dpolyglot.engine.WarnInterpreterOnly=false)
[ -z "$uses_graal" ] || runtime=("${jvmci[@]}" --upgrade-module-path "$built/jit")

common=(--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow
  -XX:+UseParallelGC -XX:-UsePerfData -Djava.awt.headless=true "${sharing[@]}")

# Every start opens each jar on the class path, so Jupyter's are there only when they may be needed.
launcher=(-jar "$built/heddle-launcher.jar")
if [[ ${1:-} == jupyter || " $*" == *' --jupyter'* ]]; then
  launcher=(-Dheddle.script="$0" -cp "$built/heddle-launcher.jar:$built/jupyter/*" dev.heddle.launcher.Main)
fi

# shellcheck disable=SC2206 # HEDDLE_JAVA_OPTS is a list of words.
java=("$jdk/bin/java" "${runtime[@]}" "${common[@]}" ${HEDDLE_JAVA_OPTS:-} "${launcher[@]}")

# Further options, such as an agent, may need the whole JDK.
if [ -z "${HEDDLE_JAVA_OPTS:-}" ]; then
  # shellcheck source=launcher/src/main/scripts/archive.bash
  . "$(dirname "${BASH_SOURCE[0]}")/archive.bash"
fi
