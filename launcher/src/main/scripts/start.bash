# Starts the launcher, or a debugger on it. ./heddle and the bundle source this with their arguments,
# having set `java` to the JVM's command line and `gdb_setup` to the folder of heddle.gdb.
# shellcheck shell=bash disable=SC2154

refuse() {
  printf 'heddle: %s\n' "$@" >&2
  exit 2
}

# In the C locale, Java can neither decode arguments nor open files whose names are not ASCII.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
  C | POSIX) export LC_ALL=C.UTF-8 ;;
esac

# Java cannot tell whether its error stream is a terminal.
if [ -t 2 ] && [ "${TERM:-dumb}" != dumb ]; then
  java=("${java[0]}" -Dpolyglot.heddle.Progress=true "${java[@]:1}")
fi

[ "${1:-}" = debug ] || exec "${java[@]}" "$@"

shift
program=()
debugger=gdb
while [ $# -gt 0 ] && [ "$1" != -- ]; do
  [[ $1 == --backend=cuda || ($1 == --backend && ${2:-} == cuda) ]] && debugger=cuda-gdb
  program+=("$1")
  shift
done
[ $# -eq 0 ] || shift

# Under the debugger, help and wrong usage would show only after its `run`. Status 3 is neither.
status=0
"${java[0]}" -Dheddle.checkUsage=true "${java[@]:1}" "${program[@]}" || status=$?
[ $status = 3 ] || exit $status
command -v $debugger >/dev/null || refuse "debug needs $debugger on the PATH"

# cuda-gdb reads variant parts only after 13.1. The JVM learns this in its environment.
if [ $debugger = cuda-gdb ] && [[ $(cuda-gdb --version) =~ (cuda-gdb|CUDA\ Debugger[^0-9]*)\ ([0-9]+)\.([0-9]+) ]] &&
  ((BASH_REMATCH[2] * 100 + BASH_REMATCH[3] <= 1301)); then
  export HEDDLE_DEBUGGER_LACKS_VARIANTS=1
fi

setup=(-ix "$gdb_setup/heddle.gdb")
if $debugger -nx -batch -ex 'python pass' >/dev/null 2>&1; then
  setup+=(-ix "$gdb_setup/heddle.py")
else
  echo "heddle: this $debugger has no Python, so arrays and tuples print as plain structs" >&2
fi

# With one worker, no other thread hits a breakpoint while one is stepping. A later option wins.
exec $debugger --quiet "${setup[@]}" "$@" \
  --args "${java[@]}" -g --backend=cpu --threads=1 "${program[@]}"
