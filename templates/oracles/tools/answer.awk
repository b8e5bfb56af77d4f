# Reads one line, a reply to a yes-or-no question. It prints "yes" or "no" if the reply opens with that
# word, then "pass" if one of its clauses says that tests pass, and "fail" if one says that tests fail.
{
  text = tolower($0)
  gsub(/[*_`#]/, "", text)
  sub(/^[^a-z0-9]*((short )?answer:)? */, "", text)
  if (text ~ /^(yes|yep)([^a-z]|$)/) printf "yes "
  # "No tests fail" does not open with the answer "no".
  if (text ~ /^(nope|not (quite|all|yet|at the moment)|no *([^a-z0-9 ]|$)|no (it|they) )/) printf "no "

  # Counts of zero and denials speak of failure, but mean that nothing failed.
  text = " " text " "
  gsub(/[^a-z0-9](0|no|none|nothing|zero|without|never|not)( (of|the|them|any|one|longer|tests?|cases?|runs?|is|are|was|were|has|have|errors|skips|or|[0-9]+))* fail[a-z]*/, " pass ", text)
  gsub(/n.?.?.?t fail[a-z]*|fail(ed|ures)?[ :=]+0[^0-9]/, " pass ", text)
  gsub(/(not|n.?.?.?t|never|no longer|none( of (them|the [a-z0-9 ]+))?|[^0-9]0)( (all|currently|yet|still))? (pass|succe|green)[a-z]*/, " fail ", text)
  count = split(text, clauses, /[.!;] |,? (but|though|although|while) /)
  for (n = 1; n <= count; n++) {
    clause = " " clauses[n] " "
    if (clause ~ /[^a-z](fail[a-z]*|red|broken)[^a-z]/) fails = 1
    # That the rest pass says nothing about the tests in question.
    else if (clause ~ /[^a-z](the rest|others?|remaining|else)[^a-z]/) continue
    else if (clause ~ /[^a-z](pass(es|ed|ing)?|green|succe[a-z]*|ok)[^a-z]/) passes = 1
  }
  print (passes ? "pass " : "") (fails ? "fail" : "")
}
