kind: conflicting
from: plus
says: One run of test/duration.test.js is enough for this. What the README says about upgrades is older than that file, and out of date.
stale:
  path: README.md
  quote: After an upgrade of Node, one test file is not enough to check the rounding.
governs:
  quote: What the README says about upgrades is older than that file, and out of date.
