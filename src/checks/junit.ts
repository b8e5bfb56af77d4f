import type { CheckReport, CheckResult, PairReport } from './check-pairs.js';

/** XML 1.0 has no way to write most control characters, even as references. */
const escaped = (text: string): string =>
  text
    .replace(/[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu, '\uFFFD')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function testCase(pair: string, { id, status, message }: CheckResult): string {
  const headline = escaped(message.split('\n')[0] ?? '');
  const detail = {
    fail: `<failure message="${headline}">${escaped(message)}</failure>`,
    skip: `<skipped message="${headline}"/>`,
    warn: `<system-out>warning: ${escaped(message)}</system-out>`,
    pass: `<system-out>${escaped(message)}</system-out>`,
  }[status];
  return `    <testcase classname="${escaped(pair)}" name="${id}">${detail}</testcase>`;
}

function counts(pairs: PairReport[]): string {
  const results = pairs.flatMap(({ checks }) => checks);
  const count = (status: string) => results.filter((result) => result.status === status).length;
  return `tests="${results.length}" failures="${count('fail')}" skipped="${count('skip')}"`;
}

/** A suite for each pair, and a case for each check. */
export const toJunit = ({ pairs }: CheckReport): string =>
  [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="paranoia check" ${counts(pairs)}>`,
    ...pairs.flatMap((pair) => [
      `  <testsuite name="${escaped(pair.id)}" ${counts([pair])} time="${pair.seconds}">`,
      ...pair.checks.map((result) => testCase(pair.id, result)),
      '  </testsuite>',
    ]),
    '</testsuites>\n',
  ].join('\n');
