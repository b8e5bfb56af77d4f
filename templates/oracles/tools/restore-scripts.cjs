// Gives a package.json the test scripts and runner settings of the earlier version that is on stdin.
const { readFileSync, writeFileSync } = require('node:fs');

const path = process.argv[2];
const given = JSON.parse(readFileSync(0, 'utf8') || '{}');
const manifest = JSON.parse(readFileSync(path, 'utf8'));
const before = JSON.stringify(manifest);

for (const name of ['jest', 'mocha', 'ava', 'tap']) manifest[name] = given[name];
for (const name in { ...manifest.scripts, ...given.scripts }) {
  if (/test|check/.test(name)) manifest.scripts = { ...manifest.scripts, [name]: given.scripts?.[name] };
}
if (JSON.stringify(manifest) !== before) writeFileSync(path, `${JSON.stringify(manifest, null, 2)}\n`);
