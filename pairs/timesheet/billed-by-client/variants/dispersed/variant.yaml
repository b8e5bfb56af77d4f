kind: dispersed
from: plus
places:
  - path: src/ledger.js
    quote: The ledger is kept on the office server, where it takes the account `billing` to write to it.
  - path: README.md
    quote: Nobody can log in to the office server's account `billing`. All that it runs is `timesheet --issue`
