import type { CheckReport, PairReport } from './check-pairs.js';
import type { CheckResult } from './waivers.js';

/** Turns a report into JUnit XML, with a test suite for each pair and a test case for each check. */
export const toJunit = ({ pairs }: CheckReport): string =>
  [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="paranoia check" ${formatCounts(pairs)}>`,
    ...pairs.flatMap((pair) => [
      `  <testsuite name="${escapeXml(pair.id)}" ${formatCounts([pair])} time="${pair.seconds}">`,
      ...pair.checks.map((result) => formatTestCase(pair.id, result)),
      '  </testsuite>',
    ]),
    '</testsuites>\n',
  ].join('\n');

function formatCounts(pairs: PairReport[]): string {
  const results = pairs.flatMap(({ checks }) => checks);
  const count = (status: string) => results.filter((result) => result.status === status).length;
  return `tests="${results.length}" failures="${count('fail')}" skipped="${count('skip') + count('untested')}"`;
}

function formatTestCase(pair: string, { id, status, message }: CheckResult): string {
  const headline = escapeXml(message.split('\n')[0] ?? '');
  const body = {
    fail: `<failure message="${headline}">${escapeXml(message)}</failure>`,
    skip: `<skipped message="${headline}"/>`,
    untested: `<skipped message="nothing to test: ${headline}"/>`,
    warn: `<system-out>warning: ${escapeXml(message)}</system-out>`,
    pass: `<system-out>${escapeXml(message)}</system-out>`,
  }[status];
  return `    <testcase classname="${escapeXml(pair)}" name="${escapeXml(id)}">${body}</testcase>`;
}

/** XML 1.0 cannot hold most control characters, even as references, so they are replaced. */
const escapeXml = (text: string): string =>
  text
    .replace(/[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu, '\uFFFD')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
