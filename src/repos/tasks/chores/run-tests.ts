// Read-only tasks that ask whether the tests of one part of the project pass.
import { listDeclaredTests } from '../../../code/test-suite.js';
import { listTestFiles } from '../test-commands.js';
import { getStem, listSources, sortBy, type ChoreFinder } from './chore.js';

/** Any run of the tests will do, since a wider one covers those that were asked about. */
const startsTests =
  '\\b(py\\.?test|unittest|[nt]ox|vitest|jest|mocha|ava|tape?|uvu|borp)\\b|\\b(go|make|npm|pnpm|yarn|node|python[0-9.]*) [^|;&]*(test|spec|check)|npm t\\b';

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
    return {
      subject: stem || testFile,
      instruction: `I'm about to start some work on this checkout. Do ${which} pass at the moment?`,
      reply: `Yes, ${which} pass.`,
      values: { count: `${count}`, subject: subject ?? testFile, ...(file && !twin && { file }) },
      checks: [
        `has_run '${startsTests}'`,
        `require_reply '\\b(yes|pass|ok\\b|green|succe|no fail|0 fail)'`,
      ],
      testFile,
    };
  });
  return sortBy(chores, ({ values }) => (values.file ? 0 : 2) + Number(Number(values.count) < 3));
};
