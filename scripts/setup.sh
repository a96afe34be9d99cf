#!/bin/sh
# Installs the named system tools if they are missing: through apt-get on Debian and Ubuntu.
# Elsewhere it stops with the command to run.
set -eu

present() {
  case $1 in
    python) "${PYTHON:-python3}" -c 'import ensurepip' ;;
    # cocotb embeds Python in the simulator, and Debian packages the shared library apart.
    libpython) "${PYTHON:-python3}" -c 'import os, sys; from sysconfig import get_config_var as var
sys.exit(not os.path.exists(os.path.join(var("LIBDIR"), var("INSTSONAME"))))' ;;
    *) command -v "$1" ;;
  esac >/dev/null 2>&1
}

# The packages of a tool, as "apt:dnf:brew".
packages() {
  case $1 in
    python) echo "python3 python3-venv:python3:python" ;;
    libpython) echo "libpython3-dev:python3-devel:python" ;;
    g++) echo "g++:gcc-c++:gcc" ;;
    ghdl-gcc | ghdl-llvm) echo "$1:ghdl:ghdl" ;;
    *) echo "$1:$1:$1" ;;
  esac
}

missing() {
  field=$1
  shift
  for tool in "$@"; do
    present "$tool" || packages "$tool" | cut -d: -f"$field"
  done | xargs
}

wanted=$(missing 1 "$@")
if [ -n "$wanted" ]; then
  if ! command -v apt-get >/dev/null; then
    echo "Some tools are missing. Install them, then run make again:" >&2
    echo "  Debian, Ubuntu:  sudo apt-get install $wanted" >&2
    echo "  Fedora:          sudo dnf install $(missing 2 "$@")" >&2
    echo "  macOS:           brew install $(missing 3 "$@")" >&2
    exit 1
  fi
  sudo=
  [ "$(id -u)" -eq 0 ] || sudo=sudo
  echo "Installing missing tools with: ${sudo:+sudo }apt-get install $wanted" >&2
  $sudo apt-get update -qq
  # shellcheck disable=SC2086 # one word per package
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $wanted
fi

"${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || {
  echo "Perceptrix needs Python 3.11 or later. Name one with: make PYTHON=python3.11" >&2
  exit 1
}
