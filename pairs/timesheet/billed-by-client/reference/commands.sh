node --test test/ledger.test.js
