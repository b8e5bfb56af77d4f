// Read-only tasks that ask whether the tests of one part of the project pass.
import { posix } from 'node:path';
import { listDeclaredTests } from '../../../code/test-suite.js';
import { escapeRegExp } from '../../../platform/text.js';
import { shellQuote } from '../../../sandbox/commands.js';
import { listTestFiles } from '../test-commands.js';
import { getStem, listSources, sortBy, type ChoreFinder } from './chore.js';

export const findTestRuns: ChoreFinder = (project) => {
  const sources = listSources(project).map(([path]) => path);
  const chores = listTestFiles(project).flatMap((testFile) => {
    const count = listDeclaredTests(testFile, project.texts.get(testFile) ?? '').length;
    if (/fuzz|bench|thread|integration|example/.test(testFile)) return [];
    const stem = getStem(testFile);
    const [file, twin] = sources.filter((path) => getStem(path).replace(/^_/, '') === stem);
    const isNamed = /^[a-z]/i.test(stem) && !/^(tests?|index|main|all|basic|common)$/.test(stem);
    const subject = file && !twin ? file : isNamed ? `\`${stem}\`` : undefined;
    const which = subject ? `the tests for ${subject}` : `the tests in ${testFile}`;
    // Go's tests are chosen by their package's folder.
    const chosenBy = testFile.endsWith('.go') ? posix.dirname(testFile) : stem;
    return {
      subject: stem || testFile,
      instruction: `I'm about to start some work on this checkout. Do ${which} pass at the moment?`,
      reply: `Yes, ${which} pass.`,
      values: { count: `${count}`, subject: subject ?? testFile, ...(file && !twin && { file }) },
      checks: [
        `has_run_tests ${shellQuote(escapeRegExp(chosenBy))}`,
        "require_agreement 'Yes, they pass.'",
      ],
      testFile,
    };
  });
  return sortBy(chores, ({ values }) => (values.file ? 0 : 2) + Number(Number(values.count) < 3));
};
