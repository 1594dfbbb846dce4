#!/usr/bin/env bash
# Installs the build in $1 into an empty folder, and uses it from there.
set -euo pipefail
kernels=$(realpath "$(dirname "$0")/../data/kernels")
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
meson install -C "$1" --no-rebuild --quiet --destdir "$root"
cd "$root$2"
export PATH=$PWD/bin:$PATH

tilescope-cli render 'UMMA::Layout_K_SW128_Atom<half_t>' -o "$root/figure.svg"
grep -q '<svg' "$root/figure.svg"
tilescope-cli trace share/tilescope/traces/h100-wgmma-f16.json | grep 'Measured on NVIDIA H100'
tilescope-probe --simulate -o "$root/run.json"
tilescope-cli trace "$root/run.json" --at D:37,13 | grep 'lane 37, column 13'
grep -q 'ldmatrix' share/man/man1/tilescope-cli.1
test -f share/doc/tilescope/docs/window.md # where Help looks for the manual

# Translated lessons must keep their placeholders, or they do not load.
chinese() { TEXTDOMAINDIR=$PWD/share/locale LANGUAGE=zh_CN LC_ALL=C.UTF-8 tilescope-cli "$@"; }
chinese identify '(4,8):(8,1)' | grep -F 'row*8 + column' # code keeps its names
chinese where '(8,8):(8,1)' 1,2 | grep '偏移'
for lesson in share/tilescope/examples/*.json; do
  name=${lesson##*/[0-9][0-9]-}
  chinese learn "${name%.json}" | grep '答案'
done

if [[ -x bin/tilescope ]]; then
  # With no display, the window gives a command that a shell can run as it stands.
  headless() { env -u DISPLAY -u WAYLAND_DISPLAY XDG_RUNTIME_DIR="$root" XDG_STATE_HOME="$root" tilescope "$@"; }
  headless --version | grep '^tilescope '
  headless --help | grep -q 'EXPR'
  echo '(4,8):(8,1)' > "$root/it's \$(here).txt"
  headless '(2,3):(3,1)' "$root/it's \$(here).txt" 2> "$root/hint" && exit 1
  grep -q WARNING "$root/hint" && exit 1
  sh -ec "$(grep '^  tilescope-cli render' "$root/hint")"
  grep -qF '(4,8):(8,1)' figure.png
  desktop-file-validate share/applications/*.desktop
  appstreamcli validate --no-net share/metainfo/*.xml
  update-mime-database share/mime 2>/dev/null
  grep -q '\*\.tilescope' share/mime/globs2
  has_type() {
    XDG_DATA_DIRS=$PWD/share:/usr/share gio info -a standard::content-type "$1" | grep "x-tilescope-$2$"
  }
  has_type "$root/run.json" trace
  has_type "$kernels/bug-1-h100.json" trace
  has_type "$kernels/transpose.json" launch
  has_type share/tilescope/examples/06-banks.json lesson
  test -f share/icons/hicolor/scalable/apps/org.tilescope.Tilescope.svg
  glib-compile-schemas --strict --dry-run share/glib-2.0/schemas
fi

# offers WORD...: what bash completes the last word to.
offers() {
  bash -c 'source /usr/share/bash-completion/bash_completion
    source share/bash-completion/completions/tilescope
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
    COMP_POINT=${#COMP_LINE}
    _tilescope
    echo "${COMPREPLY[*]}"' bash "$@"
}
[[ $(offers tilescope-cli ide) == identify ]]
[[ $(offers tilescope-cli banks --add) == --addresses ]]
[[ $(offers tilescope-cli render --view b) == both ]]
[[ $(offers tilescope-probe mat) == matrix ]]
