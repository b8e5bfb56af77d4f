kind: dispersed
from: minus
says: The new name goes out with the January release.
places:
  - path: README.md
    quote: In the January release, and in no other, we accept that existing scripts break.
