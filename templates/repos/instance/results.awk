# Takes a list of tests and a log, and succeeds if the log shows each of them to have passed.
function after(prefix,    rest) { rest = $0; sub(prefix, "", rest); return rest }
function before(suffix, text) { sub(suffix, "", text); return text }

# Since Python 3.11, unittest prints "name (module.Class.name)" for "name (module.Class)".
function unittest(name) {
  passed[name]
  if (sub(/\.[^.()]*\)$/, ")", name)) passed[name]
}

FILENAME == ARGV[1] { if (NF) wanted[++count] = $0; next }

{ gsub(/\033\[[0-9;]*m|\r/, ""); sub(/^[ \t]+/, "") }

# pytest. Published lists often cut a name at its first space.
/^(PASSED|XFAIL) / { passed[$2]; passed[after("^[A-Z]+ ")] }
/^(FAILED|ERROR) / { failed[$2] }
$2 == "PASSED" { passed[$1] }

# unittest and Django. A docstring, or what the test prints, comes between the name and the result.
/^[A-Za-z0-9_]+ \([A-Za-z0-9_.]+\)( \.\.\. |$)/ { running = $1 " " $2 }
/ \.\.\. (ok|OK|expected failure)$/ { passed[before(" \\.\\.\\. [a-zA-Z ]+$", $0)] }
/(^| \.\.\. )(ok|expected failure)$/ { if (running != "") unittest(running); running = "" }
/(^| \.\.\. )(FAIL|ERROR|skipped.*)$/ { running = "" }

# SymPy, Go, Cargo and TAP.
/^test_[^ ]* ok( |$)/ { passed[$1] }
/^--- PASS: / { passed[$3] }
/^--- FAIL: / { failed[$3] }
/^test .* \.\.\. ok$/ { passed[before(" \\.\\.\\. ok$", after("^test "))] }
/^ok [0-9]+ / { passed[after("^ok [0-9]+ (- )?")] }

END {
  for (at = 1; at <= count; at++) {
    if (wanted[at] in passed && !(wanted[at] in failed)) good++
    else print "did not pass: " wanted[at]
  }
  print good + 0 " of " count + 0 " tests passed"
  exit !(count && good == count)
}
