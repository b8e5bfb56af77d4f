# Copies the TAP of tape, tap or AVA, whichever `runner` names, and appends each test's result to
# $PARANOIA_REPORT. tape and tap write a line for each assertion, so their tests are found by comments.
function record(outcome, name) { print outcome, name >>ENVIRON["PARANOIA_REPORT"] }

{ print; line = $0; sub(/^ +/, "", line) }

runner == "tape" && (/^# / || /^1\.\./) {
  if (outcome != "") record(outcome, test)
  outcome = ""
  test = substr($0, 3)
}

runner == "tap" && line ~ /^# Subtest: / { subtests[substr(line, 12)] }

line ~ /^(not )?ok [0-9]+/ {
  name = line
  sub(/^(not )?ok [0-9]+ (- )?/, "", name)
  skipped = sub(/ # ([Ss][Kk][Ii][Pp]|[Tt][Oo][Dd][Oo]).*/, "", name)
  sub(/ # time=.*/, "", name)
  result = skipped ? "SKIPPED" : line ~ /^ok/ ? "PASSED" : "FAILED"
  if (runner == "tape") {
    if (outcome != "FAILED" && (!skipped || outcome == "")) outcome = result
  } else if (runner == "ava") {
    # AVA puts the file before a title only when it runs several files.
    sub(/.* › /, "", name)
    record(result, name)
  } else if (name in subtests) record(result, name)
}

# A test that was still running when tape ended has not passed.
END { if (outcome != "") record("FAILED", test) }
