# Reads the events of `go test -json`, appends each result to $PARANOIA_REPORT, and prints what
# `go test -v` would, or the events themselves if `raw` is set. If `quiet` is set, a package that
# passes prints only its last line. What a test prints arrives inside an
# event's "Output", where quotes are escaped, so it cannot pose as a field.
function field(name,    text, plain) {
  if (!match($0, "\"" name "\":\"([^\"\\\\]|\\\\.)*\"")) return ""
  text = substr($0, RSTART + length(name) + 4, RLENGTH - length(name) - 5)
  while (match(text, /\\(u00(26|3c|3e)|[nt"\\])/)) {
    plain = plain substr(text, 1, RSTART - 1) unescaped[substr(text, RSTART + 1, RLENGTH - 1)]
    text = substr(text, RSTART + RLENGTH)
  }
  return plain text
}

BEGIN {
  split("n,\n,t,\t,\",\",\\,\\,u0026,&,u003c,<,u003e,>", pairs, ",")
  for (at = 1; at in pairs; at += 2) unescaped[pairs[at]] = pairs[at + 1]
  outcome["pass"] = "PASSED"; outcome["fail"] = "FAILED"; outcome["skip"] = "SKIPPED"
}

raw || !/^\{/ { print }
!/^\{/ { next }

{ action = field("Action"); package = field("Package"); test = field("Test"); output = field("Output") }
!raw && (!quiet || package == "") { printf "%s", output }
!raw && quiet && package != "" {
  if (output != "" && output !~ /^=== |^ *--- (PASS|SKIP)/) held[package] = held[package] (last[package] = output)
  if (test == "" && action in outcome) printf "%s", (action == "fail" || package in failing) ? held[package] : last[package]
}
action == "run" { began[package, test] }
action == "run" || output ~ /no tests to run/ { looked[package] }
action == "fail" { failing[package]; failed = 1 }
action in outcome && (package, test) in began { print outcome[action], test >>ENVIRON["PARANOIA_REPORT"] }
test == "" && output == "PASS\n" { ended[package] }

# Go counts a package as passed when its program exits with 0, even before any test has run
# or after one has failed.
test == "" && action == "pass" && !(package in ended && package in looked) {
  print package " exited with 0 before its tests had run to their end"
  early = 1
}

END { exit early || failed }
