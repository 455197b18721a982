# What `bundle` and `dist` have in common.
# shellcheck shell=bash disable=SC2034

root=$(CDPATH='' cd -P -- "$(dirname "${BASH_SOURCE[0]}")/../../../.." && pwd)
scripts=$root/launcher/src/main/scripts
built=$root/launcher/target

# begin_package PARENT NAME builds Heddle, and fills the folder PARENT/NAME with what every package
# has. It sets `parent` and `out` to their full paths.
begin_package() {
  mkdir -p "$1"
  parent=$(CDPATH='' cd -- "$1" && pwd)
  out=$parent/$2
  if [ -e "$out" ] && [ ! -f "$out/lib/start.bash" ]; then
    echo "${0##*/}: $out is in the way" >&2
    exit 2
  fi
  "$root/heddle" --version >/dev/null
  rm -rf "$out"
  mkdir -p "$out"/{lib/gdb,examples}
  cp "$scripts/start.bash" "$out/lib/"
  cp "$root/LICENSE" "$out/"
  cp "$root"/gpu-backend/src/main/resources/dev/heddle/gdb/heddle.* "$out/lib/gdb/"
  cp "$root"/examples/*.hed "$out/examples/"
}
