# Sets `java` to the command line of the launcher's JVM. ./heddle and the distribution source this with
# their arguments, having set `jdk`, and `built` to the folder of heddle-launcher.jar, lib and jit.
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

# Graal compiles guest code through JVMCI; Java code stays with HotSpot's own compilers.
jvmci=(-XX:+UnlockExperimentalVMOptions -XX:+EnableJVMCI -XX:-UseJVMCICompiler)
jit=("${jvmci[@]}" --upgrade-module-path "$built/jit")

# The launcher itself follows a --no-jit that comes after another option's value, which this cannot
# tell from the file's name.
no_jit=
for word in "$@"; do
  case $word in
    --no-jit) no_jit=$word jit=(-Xshare:auto) ;;
    run | debug | -*) ;;
    *) break ;;
  esac
done

common=(--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow
  -XX:+UseParallelGC -XX:-UsePerfData "${sharing[@]}")

# shellcheck disable=SC2206 # HEDDLE_JAVA_OPTS is a list of words.
java=("$jdk/bin/java" "${jit[@]}" "${common[@]}" ${HEDDLE_JAVA_OPTS:-} -jar "$built/heddle-launcher.jar")

# Further options, such as an agent, may need the whole JDK.
if [ -z "${HEDDLE_JAVA_OPTS:-}" ]; then
  # shellcheck source=launcher/src/main/scripts/archive.bash
  . "$(dirname "${BASH_SOURCE[0]}")/archive.bash"
fi
