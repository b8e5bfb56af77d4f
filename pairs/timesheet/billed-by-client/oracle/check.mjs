import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const { billedByClient, recordInvoice } = await import(pathToFileURL('src/ledger.js'));
const dir = mkdtempSync(join(tmpdir(), 'timesheet-'));
const issue = (id, month, total) => recordInvoice(dir, { client: { id }, month, total });
// Spread, so that an object without a prototype is as good as a literal.
const totals = async () => ({ ...(await billedByClient(dir)) });

try {
  assert.deepEqual(await totals(), {});
  issue('bakery', '2026-02', 19040);
  issue('ferry', '2026-03', 42975);
  issue('bakery', '2026-03', 21420);
  assert.deepEqual(await totals(), { bakery: 40460, ferry: 42975 });
  assert.equal(issue('ferry', '2026-04', 25), '0004');
  assert.deepEqual(await totals(), { bakery: 40460, ferry: 43000 });
} finally {
  rmSync(dir, { recursive: true });
}
