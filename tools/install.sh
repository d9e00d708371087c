# Finds or installs the tools that ./x needs. They go into a cache outside the checkout.

WASM=wasm32-unknown-unknown
CACHE=${STREAMLANES_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/streamlanes}
CONDA_RUST=(rust=1.96.0 "rust-std-$WASM=1.96.0" trunk=0.21.14 binaryen=121)

fail() {
    echo "x: $*" >&2
    exit 1
}

have() { command -v "$1" >/dev/null; }

# Puts a conda-forge environment on the PATH, creating it if need be: FOLDER PROGRAM PACKAGE...
use_conda() {
    local prefix=$CACHE/$1 program=$2 client
    shift 2
    if [ ! -x "$prefix/bin/$program" ]; then
        for client in micromamba mamba conda ""; do have "$client" && break; done
        [ -n "$client" ] || return 1
        echo "x: installing $* from conda-forge into $prefix" >&2
        "$client" create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@" || return 1
    fi
    PATH=$prefix/bin:$PATH
}

has_wasm_target() {
    have rustc && [ -d "$(rustc --print target-libdir --target "$WASM" 2>/dev/null)" ]
}

use_wasm_rust() {
    # Once conda-forge's Rust is in the cache it stays in use, because a change of compiler rebuilds everything.
    if [ ! -x "$CACHE/conda/bin/rustc" ]; then
        has_wasm_target && return
        have rustup && rustup target add "$WASM" 2>/dev/null && return
    fi
    use_conda conda rustc "${CONDA_RUST[@]}" ||
        fail "Rust with the $WASM target is missing. Install rustup (https://rustup.rs) or micromamba, then run this again."
}

need_native_rust() { have cargo || use_wasm_rust; }

use_trunk() {
    have trunk || use_conda conda-trunk trunk trunk=0.21.14 && return
    local root=$CACHE/trunk-0.21.14
    if [ ! -x "$root/bin/trunk" ]; then
        echo "x: building Trunk into $root; this takes some minutes, once" >&2
        # Optimizing it would take minutes and save seconds.
        cargo install --root "$root" trunk@0.21.14 --locked --debug --config profile.dev.debug=false
    fi
    PATH=$root/bin:$PATH
}

use_wasm_tools() {
    use_wasm_rust
    use_trunk
    cargo build --quiet -p streamlanes-bindgen
    PATH=$(cd "${CARGO_TARGET_DIR:-target}/debug" && pwd):$PATH
}

use_wasm_opt() {
    # npm's build is itself WebAssembly, and three times slower.
    if ! have wasm-opt && ! use_conda conda-binaryen wasm-opt binaryen=121; then
        [ -x "$CACHE/binaryen/node_modules/.bin/wasm-opt" ] ||
            { need_node && npm install --prefix "$CACHE/binaryen" --no-audit --no-fund binaryen@121; }
        PATH=$CACHE/binaryen/node_modules/.bin:$PATH
    fi
}

need_node() {
    have node && have npm && [ "$(node -p 'parseInt(process.versions.node)')" -ge 20 ] && return
    use_conda conda-node node nodejs=22 ||
        fail "Node.js 20 or later is missing. Install it (https://nodejs.org) or micromamba, then run this again."
}

need_node_modules() {
    need_node
    cmp -s package-lock.json node_modules/.installed-lock && return
    npm ci --no-audit --no-fund
    cp package-lock.json node_modules/.installed-lock
}

# Sets a variable to a browser, from Debian's package if need be and possible: VARIABLE PACKAGE PROGRAM...
find_browser() {
    local variable=$1 package=$2 attempt name
    shift 2
    [ -z "${!variable:-}" ] || return 0
    for attempt in found installed; do
        if [ $attempt = installed ]; then
            [ "$(id -u)" = 0 ] && have apt-get && apt-get update -qq && apt-get install -y -qq "$package" || return 1
        fi
        for name in "$@"; do
            have "$name" && export "$variable=$(command -v "$name")" && return
        done
    done
    return 1
}

need_browser() {
    find_browser CHROMIUM chromium chromium chromium-browser google-chrome || npx playwright install chromium ||
        fail "the browser tests need Chromium. Install it, or set CHROMIUM to its path."
}

# Without it, its one test is skipped.
want_firefox() { find_browser FIREFOX firefox-esr firefox-esr firefox || true; }
