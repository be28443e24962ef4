#!/usr/bin/env bash
# Follows docs/tutorial.md in an empty folder, against an installed package. It writes each block of code to its file,
# runs each block of commands, and compares what they print with the block after it.
# Usage: tutorial.sh BUILD_DIR
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$1" --prefix "$work/prefix" >/dev/null
export CMAKE_PREFIX_PATH=$work/prefix PATH=$work/prefix/bin:$PATH
cd "$work"

# The first section installs the package.
page=$(<"$root/docs/tutorial.md")
page=${page#*'## 2'}
while [[ $page == *'```'* ]]; do
  text=${page%%'```'*}
  page=${page#*'```'}
  language=${page%%$'\n'*}
  block=${page#*$'\n'}
  block=${block%%'```'*}
  page=${page#*'```'}

  if [[ $text =~ '<!-- examples/tutorial/'([^ ]+) ]]; then
    file=${BASH_REMATCH[1]}
    if [[ -e $file ]]; then echo >>"$file"; fi
    printf %s "$block" >>"$file"
  elif [[ $language == sh ]]; then
    eval "$block" >"$work/printed"
  else
    diff <(printf %s "$block") <(tail -n "$(printf %s "$block" | wc -l)" "$work/printed")
  fi
done

for file in "$root"/examples/tutorial/*; do cmp "$file" "$(basename "$file")"; done
[[ -s storm.png ]]
