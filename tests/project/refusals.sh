#!/usr/bin/env bash
# Compiles refusals.cpp, and checks that its errors are those that its comments give, and no others.
# Usage: refusals.sh COMPILER FLAGS...
set -euo pipefail
source=$(dirname "$0")/refusals.cpp

# With UBSan, g++ takes less for a constant expression, which the headers must bear too.
errors=$("$@" -fsyntax-only -fsanitize=undefined "$source" 2>&1 | grep 'error:' || true)
failed=0
while read -r expected; do
  if ! match=$(grep -n -m 1 -F -- "$expected" <<<"$errors"); then
    echo "No error is left that says: $expected"
    failed=1
    continue
  fi
  errors=$(sed "${match%%:*}d" <<<"$errors")
done < <(sed -n 's|^ *// refused: ||p' "$source")
if [[ -n $errors ]]; then
  printf 'These errors were not expected:\n%s\n' "$errors"
  failed=1
fi
exit "$failed"
