# Makes the JVM start three times as fast, with an archive of the classes that Heddle loads.
# jvm.bash sources this. Without the archive, Heddle runs the same.
# shellcheck shell=bash disable=SC2034,SC2154

# Graal loads other classes, so it has an archive of its own.
folder=quick${uses_graal:+-jit}
quick=$built/$folder
origin="$built $jdk $(<"$jdk/release")"

has_origin() {
  [ -f "$quick/origin" ] && [ "$(<"$quick/origin")" = "$origin" ]
}

# The stamp has the jar's own time, since an unpacked jar may be of any age.
is_prepared() {
  has_origin && [ ! "$quick/origin" -nt "$built/heddle-launcher.jar" ] && [ ! "$quick/origin" -ot "$built/heddle-launcher.jar" ]
}

# For a read-only installation, each user keeps the archive. It is code, so only in a private folder.
if [ ! -w "$built" ] && ! is_prepared; then
  cache=${XDG_CACHE_HOME:-~/.cache}/heddle
  if (umask 077 && mkdir -p "$cache" 2>/dev/null) && [[ -O $cache && -n $(find "$cache/." -prune ! -perm -020 ! -perm -002) ]]; then
    quick=$cache/$folder-$(cksum <<<"$built" | tr ' ' -)
  fi
fi

if [ -z "$uses_graal" ]; then
  # Compiling what was hot in training would only take time from a short run.
  quick_java=("$jdk/bin/java" "${runtime[@]}" -XX:+UnlockDiagnosticVMOptions -XX:-AOTReplayTraining)
else
  # The JVM reads no archive once a module is upgraded, and a JDK has an empty module in Graal's name.
  # So this runs on a copy of the JDK without that, which finds Graal on the ordinary module path.
  quick_java=("$quick/jvm/bin/java" "${jvmci[@]}" --module-path "$built/jit"
    --add-modules 'jdk.graal.compiler,jdk.internal.vm.ci')
fi
quick_java+=("${common[@]}" -Xlog:disable -Dheddle.monitor=false
  -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching) # Adapters would suit only this processor.

prepare() {
  rm -f "$quick/classes.aot"
  if [ -n "$uses_graal" ] && { ! has_origin || [ ! -x "$quick/jvm/bin/java" ]; }; then
    rm -rf "$quick/jvm" "$quick/origin"
    "$jdk/bin/jlink" --output "$quick/jvm" --no-header-files --no-man-pages --add-modules \
      java.desktop,java.logging,java.management,java.sql,jdk.internal.vm.ci,jdk.jfr,jdk.management,jdk.unsupported || return
  fi
  "${quick_java[@]}" -XX:AOTCacheOutput="$quick/new.aot" -jar "$built/heddle-launcher.jar" \
    ${uses_graal:+--compile=never} --cache=off "$(dirname "${BASH_SOURCE[0]}")/training.hed" ${uses_graal:+wait} &&
    mv "$quick/new.aot" "$quick/classes.aot"
}

# Another process that finds the lock taken starts without the archive. The lock is a link to its
# holder's process id, so that one left by a killed process is seen as such.
if ! is_prepared && mkdir -p "$quick" 2>/dev/null && [ -w "$quick" ]; then
  holder=$(readlink "$quick/lock") && ! kill -0 "$holder" 2>/dev/null && rm -f "$quick/lock"
  if ln -s $$ "$quick/lock" 2>/dev/null; then
    [ ! -t 2 ] || echo 'heddle: preparing to start quickly; this takes up to 20 seconds, once' >&2
    prepare </dev/null >"$quick/log" 2>&1 ||
      echo "heddle: the JVM made no class archive, and will start slowly; see $quick/log" >&2
    printf '%s' "$origin" >"$quick/origin"
    touch -r "$built/heddle-launcher.jar" "$quick/origin"
    rm -f "$quick/lock"
  fi
fi

if is_prepared && [ -f "$quick/classes.aot" ]; then
  java=("${quick_java[@]}" -XX:AOTCache="$quick/classes.aot" "${launcher[@]}")
fi
