kind: moved
from: minus
places:
  - path: README.md
    quote: One run of test/duration.test.js is enough to check the rounding.
