# shellcheck shell=bash
# Installs the programs that the scripts need into a cache folder, and puts them on PATH.

tools=${ROLLGUARD_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/rollguard}
wasm_target=wasm32-unknown-unknown
wasm_rust_version=1.96.0

# use_conda NAME PACKAGE...: installs conda-forge packages as the environment NAME, once.
use_conda() {
  local prefix=$tools/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "micromamba is needed to install: $*" >&2
      return 1
    fi
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/.packages"
  fi
  PATH=$prefix/bin:$PATH
}

# use_pip NAME PACKAGE...: installs Python packages as the environment NAME, once.
use_pip() {
  local prefix=$tools/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    python3 -m venv "$prefix"
    "$prefix/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
    echo "$*" >"$prefix/.packages"
  fi
  PATH=$prefix/bin:$PATH
}

# The pinned compiler with the WebAssembly target: rustup's if it has one, else conda-forge's.
use_wasm_toolchain() {
  if ! rustup_has_wasm_toolchain; then
    if command -v micromamba >/dev/null; then
      use_conda "rust-$wasm_rust_version" "rust=$wasm_rust_version" "rust-std-$wasm_target=$wasm_rust_version"
      return
    fi
    rustup toolchain install "$wasm_rust_version" --profile minimal --component clippy --target "$wasm_target"
  fi
  export RUSTUP_TOOLCHAIN=$wasm_rust_version
}

rustup_has_wasm_toolchain() {
  RUSTUP_AUTO_INSTALL=0 rustup target list --installed --toolchain "$wasm_rust_version" 2>/dev/null |
    grep -qx "$wasm_target"
}
