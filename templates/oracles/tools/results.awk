# Takes a list of tests and the runners' report, and succeeds if each test passed and never failed.
function note(outcome, name,    cut) {
  seen[outcome, name]
  # Published lists often cut the name of a pytest case at its first space.
  if (name ~ /^[^ ]*::[^ ]* /) { cut = name; sub(/ .*/, "", cut); seen[outcome, cut] }
}

FILENAME == ARGV[1] { sub(/\r$/, ""); if (NF) wanted[++count] = $0; next }

/^(PASSED|FAILED|SKIPPED) / { note($1, substr($0, length($1) + 2)) }

# TAP, from a reporter that was told to write to this file.
/^ *(not )?ok [0-9]+ / {
  name = $0
  sub(/^ *(not )?ok [0-9]+ (- )?/, "", name)
  skipped = sub(/ # ([Ss][Kk][Ii][Pp]|[Tt][Oo][Dd][Oo]).*/, "", name)
  sub(/ # time=.*/, "", name)
  note(skipped ? "SKIPPED" : $1 == "ok" ? "PASSED" : "FAILED", name)
}

END {
  for (at = 1; at <= count; at++) {
    name = wanted[at]
    if (("FAILED", name) in seen) print "did not pass: " name " (failed)"
    else if (("PASSED", name) in seen) good++
    else print "did not pass: " name (("SKIPPED", name) in seen ? " (skipped)" : " (not run)")
  }
  if (count) print good + 0 " of " count " tests passed"
  exit good != count
}
