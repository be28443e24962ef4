#!/usr/bin/env bash
# Installs a build, then builds and runs the examples against that package alone.
# Usage: installed_package.sh BUILD_DIR [EXAMPLES_DIR]
set -euo pipefail
examples=$(cd "$(dirname "$0")/../../examples" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/prefix" >/dev/null
if [[ -e $1/bin/throng ]]; then "$work/prefix/bin/throng" --version; fi
cmake -S "$examples" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix" -DEXAMPLES_DIR="${2:-$examples}" >/dev/null
cmake --build "$work/build"
ctest --test-dir "$work/build" --output-on-failure --no-tests=error
