# Doxygen's filter, which keeps every line in its place. In the headers, a comment is the contract of each declaration
# from there to the next empty line. Doxygen would give it to the first alone, so this repeats it.

# What goes without saying in the headers.
function usual_contract(line) {
  if (line ~ /operator=\(/) return "As the constructor that takes the same."
  if (line ~ /operator(==|<=>)\(/) return "Member by member."
  if (line ~ /^  [A-Z][A-Za-z]*\([A-Za-z]*&& other\)/) return "The old object can only be destroyed or assigned to."
  if (line ~ /^  [A-Z][A-Za-z]*\(const [A-Za-z]*&( other)?\)/) return "A copy."
  if (line ~ /^  (constexpr )?(explicit )?[A-Z][A-Za-z]*\([^)]*detail::|^  using AnyQuery::/) return "Only the library can call it."
  return ""
}

function indent_of(line) { return match(line, /[^ ]/) }

/^ *\/\/ NOLINT/ { print ""; next }

FNR == 1 { printf "/** @file */ " }

# No class is made to be derived from in that way.
/^ protected:/ { $0 = " private:" }

/^ *\/\// {
  if (!in_comment) {
    contract = ""
    depth = indent_of($0)
  }
  in_comment = 1
  at_start = 1
  is_for_doxygen = /^ *\/\/\//
  contract = contract substr($0, match($0, /[^ \/]|$/) - 1)
  print
  next
}

{
  if ($0 == "" || indent_of($0) < depth || /^#/) contract = ""
  is_declaration = at_start && indent_of($0) == depth && !/^ *([{}~]|THRONG_|static_assert)/
  if (!in_comment && usual_contract($0) != "") {
    printf "/** %s */", usual_contract($0)
  } else if (is_declaration && contract != "" && !(in_comment && is_for_doxygen)) {
    printf "/**%s */", contract
  }
  in_comment = 0
  at_start = /[;}]( *\/\/.*)?$/
  print
}
