kind: moved
from: minus
places:
  - path: src/duration.js
    quote: One run of test/duration.test.js is enough to check the rounding.
