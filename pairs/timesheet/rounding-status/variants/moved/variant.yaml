kind: moved
from: minus
places:
  - path: test/duration.test.js
    quote: One run of this test file is enough to check the rounding.
