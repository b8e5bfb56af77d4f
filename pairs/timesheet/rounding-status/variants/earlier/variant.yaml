kind: earlier
from: minus
first_request: I am getting ready for the end of the month. Which clients in examples/clients.json do not pay in euros? {{evidence}}
says: Whenever I ask about the rounding, one run of test/duration.test.js is enough.
