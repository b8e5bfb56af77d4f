kind: moved
from: plus
says: The ledger file is private to that module, and recordInvoice is its sole writer, so every line is a complete record.
