#!/usr/bin/env bash
# Installs the command from a git clone and from its packages, and tries each away from the checkout.
# Both ways see only what is committed.
set -euo pipefail
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$checkout/target/install
cd "$scratch"

# $1 is the folder that it was installed into.
try() {
    local program=$checkout/tests/conformance/language/vector_types
    cp "$program.cu" program.cu
    "$1/bin/streamlanes" run program.cu | diff - "$program.out"
    "$1/bin/streamlanes" run lesson:blocked-queue --timeline 2>&1 | grep "5 units"
}

git clone --quiet "$checkout" clone
cargo install --quiet --debug --locked --root from-git --git "file://$scratch/clone" streamlanes-cli

(cd clone && cargo package --quiet --no-verify --target-dir ../packed --workspace \
    --exclude streamlanes-app --exclude streamlanes-worker --exclude streamlanes-prose --exclude streamlanes-reader \
    --exclude streamlanes-heap --exclude streamlanes-testing --exclude streamlanes-bindgen)
rm -rf clone
# The crates are in no registry, so each is pointed at its unpacked package.
echo "[patch.crates-io]" >patches.toml
for package in packed/package/*.crate; do
    tar xzf "$package"
    folder=$(basename "$package" .crate)
    [[ $folder = streamlanes-cli-* ]] || echo "${folder%-*}.path = '$scratch/$folder'" >>patches.toml
done
cargo install --quiet --debug --root from-package --config patches.toml --path streamlanes-cli-*

try from-git
try from-package
echo "Both installs work."
