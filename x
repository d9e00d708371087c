#!/usr/bin/env bash
# Builds, serves and tests Streamlanes. Each command installs the tools that it lacks.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
source tools/install.sh

usage() {
    cat <<'TEXT'
./x serve [TRUNK OPTIONS]    build the app quickly and serve it at http://127.0.0.1:8080
                             with --release, serve the fully optimized site
./x build                    leave the fully optimized static site in dist/
./x package                  zip that site as target/streamlanes-site.zip
./x test                     run every test, browser tests included
./x bench                    build the site and measure its speed in Chromium
./x lint                     rustfmt, clippy (native and WASM), tsc and ESLint

./x dev [PART]...            quick unoptimized build of page, worker, web or course (default: all) into dist/
                             the part "engine" is the worker, optimized
./x check [page|worker]      clippy for one WASM package (default: page)
./x browser [OPTIONS]        browser tests on dist/ as it is; options go to Playwright
TEXT
}

ASSETS=target/assets
# The page needs a browser, and natively it would compile Leptos a second time for nothing.
NATIVE=(--workspace --exclude streamlanes-app)

# Leptos then shares the code of views that differ only in their types: the page is smaller, and builds sooner.
PAGE_FLAGS="--cfg erase_components"

# TypeScript and style sheets.
build_web() {
    need_node_modules
    local bundle=(npx esbuild --bundle --minify --format=esm --target=es2022,chrome123,firefox121,safari17.5
        --log-level=warning --entry-names='[name]' --outdir="$ASSETS")
    # Where a browser can tell it of pending input, CodeMirror parses for 100 ms at a time, which stalls the timeline.
    "${bundle[@]}" web/boot.ts web/editor.ts web/worker.ts web/{capture,sqlite}.ts style=style/main.css \
        --define:navigator.scheduling=undefined \
        --external:./{engine,prose,reader,sqlite}.js --external:../page.js --external:node:* --external:{fs,path,crypto} \
        --loader:.woff2=file
    # Apart, because the encoders' libraries have files of their own with those names.
    "${bundle[@]}" web/{gif,video,pdf}.ts --external:{canvg,dompurify,html2canvas} --external:node:*
    cp node_modules/sql.js/dist/sql-wasm-browser.wasm "$ASSETS/sqlite.wasm"
    cp node_modules/sql.js/LICENSE "$ASSETS/sqlite-licence.txt"
    cp tests/captures/training.json.gz "$ASSETS/training.capture"
    cat node_modules/@fontsource-variable/*/LICENSE >"$ASSETS/font-licences.txt"
    tail -n +1 node_modules/{gifenc,jspdf,mediabunny}/LICENSE* >"$ASSETS/export-licences.txt"
}

# The lessons, which the page fetches as one file.
build_course() {
    mkdir -p "$ASSETS"
    cargo run --quiet -p streamlanes-lessons --features built-in --bin pack-course >"$ASSETS/course.json"
    cargo run --quiet -p streamlanes-decks --features built-in --bin pack-decks >"$ASSETS/decks.json"
}

worker_flags() {
    local flags="-C target-feature=+simd128" option
    # A warp's registers are 128 or 256 bytes. Copying them with a few stores saves a call into the browser.
    for option in $(rustc -C llvm-args=--help-list-hidden | grep -oE -e '-max-store-mem(cpy|set|move)='); do
        flags+=" -C llvm-args=${option}40"
    done
    echo "$flags"
}

# With one set of flags for the page and the worker, the crates that they share are compiled once.
serve_flags() { echo "$(worker_flags) $PAGE_FLAGS"; }

# $1 is a Cargo profile.
compile_worker() {
    local packages=(-p streamlanes-worker -p streamlanes-prose -p streamlanes-reader) flags
    flags=$(worker_flags)
    if [ "$1" = serve ]; then
        packages+=(-p streamlanes-app)
        flags=$(serve_flags)
    fi
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS=$flags cargo build "${packages[@]}" --target "$WASM" --profile "$1"
}

# The engine, the Markdown module and the reader of captures, which share their dependencies. $1 is a Cargo profile.
build_worker() {
    local folder=$1 module
    [ "$1" = dev ] && folder=debug
    compile_worker "$1"
    for module in worker:engine prose:prose reader:reader; do
        wasm-bindgen --target web --no-typescript --out-dir "$ASSETS" --out-name "${module#*:}" \
            "${CARGO_TARGET_DIR:-target}/$WASM/$folder/streamlanes_${module%:*}.wasm"
    done
    if [ "$1" = engine ]; then
        use_wasm_opt
        for module in "$ASSETS"/{engine,prose,reader}_bg.wasm; do
            # Inlining makes huge functions, which a browser optimizes late and badly.
            wasm-opt -O2 --skip-pass=inlining-optimizing --reorder-functions-by-name --strip-debug \
                --enable-bulk-memory --enable-nontrapping-float-to-int --enable-simd "$module" -o "$module"
        done
    fi
    build_opening
}

# The run of the example that a first visit shows.
build_opening() {
    need_node_modules
    npx esbuild tools/opening.ts --format=esm --log-level=warning |
        (cd "$ASSETS" && node --input-type=module >opening.bin)
}

# What Trunk does not build itself. Trunk.toml runs this first.
assets() {
    build_web
    build_course
    if [ "${TRUNK_PROFILE:-}" = release ]; then build_worker engine; else build_worker serve; fi
}

# The service worker for the site in the folder $1. Any change to a file makes a new version.
offline() {
    need_node_modules
    local files version
    files=$(cd "$1" && find . -type f ! -name offline.js ! -name index.html | LC_ALL=C sort | tr '\n' ' ')
    version=$(cd "$1" && xargs cat index.html <<<"$files" | cksum)
    npx esbuild web/offline.ts --bundle --minify --log-level=warning --outfile="$1/offline.js" \
        --define:FILES="\"./ $files\"" --define:VERSION="\"$version\""
}

package() {
    local zip=$PWD/target/streamlanes-site.zip
    ship build
    cp LICENSE dist/LICENSE.txt
    rm -f "$zip"
    if have python3; then
        (cd dist && python3 -m zipfile -c "$zip" ./*)
    else
        have zip || use_conda conda-zip zip zip || fail "neither python3 nor zip is installed"
        (cd dist && zip -qr "$zip" .)
    fi
    echo "Unpack $zip into any folder of a static web host."
}

# Runs a Trunk command for the shipped site.
ship() (
    use_wasm_tools
    use_wasm_opt
    cargo fetch --quiet
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS=$PAGE_FLAGS trunk "$@" --release --cargo-profile page --offline
)

serve() {
    if [[ " $* " = *" --release "* ]]; then
        local option options=()
        for option in "$@"; do [ "$option" = --release ] || options+=("$option"); done
        ship serve ${options[@]+"${options[@]}"}
        return
    fi
    use_wasm_rust
    cargo fetch --quiet
    # The tools are installed while the code compiles: in a pipeline, so that Ctrl-C reaches both.
    # Trunk reports a compiler's error again, and then waits for it to be mended.
    { use_wasm_tools; need_node_modules; build_course; } >&2 | { compile_worker serve || true; }
    use_wasm_tools
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS=$(serve_flags) trunk serve "$@" --cargo-profile serve --offline
}

dev() {
    use_wasm_tools
    mkdir -p "$ASSETS" dist
    [ $# -gt 0 ] || set -- web course worker page
    for part in "$@"; do
        case $part in
            web) build_web ;;
            course) build_course ;;
            worker) build_worker dev ;;
            engine) build_worker engine ;;
            page)
                cargo fetch --quiet
                CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS=$PAGE_FLAGS STREAMLANES_KEEP_ASSETS=1 trunk build --offline
                ;;
            *) fail "there is no part '$part'; the parts are page, worker, engine, web and course" ;;
        esac
    done
    cp -R "$ASSETS" dist/
    [ ! -f dist/index.html ] || offline dist
}

check() (
    use_wasm_rust
    local package=streamlanes-app
    [ "${1:-page}" = worker ] && package=streamlanes-worker
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS=$PAGE_FLAGS \
        cargo clippy -p "$package" --no-deps --target "$WASM" "${@:2}" -- -D warnings
)

browser() {
    need_node_modules
    need_browser
    want_firefox
    npx playwright test --config "tests/${SUITE:-browser}" "$@"
}

command=${1:-help}
shift || true
case $command in
    build) ship build "$@" ;;
    test)
        need_native_rust
        cargo test "${NATIVE[@]}" --no-run
        # Much of the site's build uses one core, so the native tests run beside it. In a pipeline, Ctrl-C reaches both.
        ship build >&2 | cargo test "${NATIVE[@]}"
        browser
        ;;
    bench)
        have "${CXX:-g++}" || fail "the baseline needs g++. Install it, or set CXX to another compiler."
        [ -n "${STREAMLANES_KEEP_DIST:-}" ] || ship build
        SUITE=bench browser "$@"
        ;;
    lint)
        need_native_rust
        cargo fmt --all --check
        cargo clippy "${NATIVE[@]}" --all-targets -- -D warnings
        check page
        check worker
        need_node_modules
        npx tsc
        npx eslint --max-warnings 0
        ;;
    assets) [ -n "${STREAMLANES_KEEP_ASSETS:-}" ] || { use_wasm_tools && assets; } ;;
    offline) offline "$TRUNK_STAGING_DIR" ;;
    serve | package | dev | check | browser) "$command" "$@" ;;
    help | -h | --help) usage ;;
    *) usage >&2 && exit 2 ;;
esac
