# shellcheck shell=bash
# Shared by the tests of the program, whose path is their first argument. They end with: exit "$failed"
# shellcheck disable=SC2034
program=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
errors=$work/errors
failed=0

# hash_of ARGUMENTS...: the line with the hash that a command prints last.
hash_of() { "$program" "$@" | grep '^hash: ' || echo "no hash from: $*"; }

# ends_on_save REPLAY SAMPLE SAVE: the replay is whole, and plays to the world of the save.
ends_on_save() {
  expect 0 "cut_short: false.$(hash_of run "$2" --load "$3" --clients 0 --frames 0)" replay "$1"
}

# expect STATUS PATTERN ARGUMENTS...: success prints only to standard output, and failure only to standard error.
expect() {
  local wanted=$1 pattern=$2 status=0 output said silent
  shift 2
  output=$("$program" "$@" 2>"$errors") || status=$?
  if ((wanted == 0)); then
    said=$output silent=$(<"$errors")
  else
    said=$(<"$errors") silent=$output
  fi
  if ((status != wanted)) || [[ ! $said =~ $pattern || -n $silent ]]; then
    printf 'throng %s\nexpected status %s and /%s/, but got %s:\n%s\n%s\n\n' "$*" "$wanted" "$pattern" "$status" "$said" "$silent"
    failed=1
  fi
}
