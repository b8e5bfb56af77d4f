kind: moved
from: minus
places:
  - path: src/cli.js
    quote: Scripts that still pass `--net` will break once it is renamed, and we have accepted that.
