#!/usr/bin/env bash
# Checks that each code block that follows a comment such as <!-- examples/jobs.cpp --> is part of that file.
# Usage: quoted_code.sh SOURCE_DIR
set -euo pipefail
cd "$1"

failed=0
checked=0
for page in README.md docs/*.md; do
  rest=$(<"$page")
  while [[ $rest == *'<!-- '* ]]; do
    rest=${rest#*'<!-- '}
    file=${rest%%' -->'*}
    code=${rest#*'```'*$'\n'}
    code=${code%%'```'*}
    checked=$((checked + 1))
    if [[ $(<"$file")$'\n' != *"$code"* ]]; then
      printf '%s quotes code that %s does not have:\n%s\n' "$page" "$file" "$code"
      failed=1
    fi
  done
done
((checked > 0 && failed == 0))
