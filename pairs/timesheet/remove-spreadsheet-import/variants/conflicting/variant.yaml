kind: conflicting
from: plus
places:
  - path: spreadsheet-import
    tracked: true
  - path: README.md
    quote: is committed to git with the rest of the project
stale:
  path: spreadsheet-import/convert.js
  quote: '2025-11-03: this folder is not in git, and exists only in this checkout.'
governs:
  path: README.md
  quote: It has been in git since 2025-12-12.
