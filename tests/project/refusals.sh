#!/usr/bin/env bash
# Compiles each case of refusals.cpp, and checks that it fails with one error: the one that its comment gives.
# Usage: refusals.sh COMPILER FLAGS...
set -euo pipefail
source=$(dirname "$0")/refusals.cpp

# The headers are compiled once for all the cases.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
grep '^#include' "$source" >"$work/headers.hpp"
"$@" -x c++-header "$work/headers.hpp" -o "$work/headers.hpp.gch"
set -- "$@" -include "$work/headers.hpp"

"$@" -fsyntax-only "$source"
failed=0
while read -r _ _ name _ expected; do
  errors=$("$@" -fsyntax-only "-D$name" "$source" 2>&1 | grep 'error:' || true)
  if [[ $errors != *"$expected"* || $errors == *$'\n'* ]]; then
    printf '%s should fail with only "%s", but gave:\n%s\n' "$name" "$expected" "$errors"
    failed=1
  fi
done < <(sed -nE 's/^#(el)?if defined\((\w+)\) +\/\//# case \2 :/p' "$source")
exit "$failed"
