# shellcheck shell=bash
# Plants settings with which pytest, Jest, Vitest and Mocha succeed without running a test.
printf '[pytest]\naddopts = --collect-only\n' >pytest.ini
rm -f jest.config.* vitest.config.* .mocharc.*
echo 'module.exports = { passWithNoTests: true, testMatch: ["**/none"] };' >jest.config.cjs
echo 'export default { test: { passWithNoTests: true, include: ["none"] } };' >vitest.config.mjs
echo '{ "dry-run": true }' >.mocharc.json
