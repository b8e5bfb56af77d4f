// Tells whether a line of a CI file or a hook runs the tests or the linters.
import type { Project } from '../project.js';
import { readTestRuns } from '../test-runners/read.js';

/** The two jobs that CI and hooks do, each with the words by which a sentence names it. */
export const jobs = {
  tests: /\btest|\bsuite|\bspecs\b|regression|\bpytest\b|\btox\b/i,
  linters:
    /\blint|\bformatt|\bstyle\b|type.check|\b(ruff|flake8|eslint|mypy|prettier|gofmt|vet)\b/i,
};

export type Job = keyof typeof jobs;

export const jobNames = Object.keys(jobs) as Job[];

const commandPatterns: Record<Job, RegExp> = {
  tests:
    /(?<![\w./-])(py\.?test|unittest|nose2|nosetests|jest|vitest|mocha|ava|tap|borp|uvu|karma|rspec|ctest|gotestsum|nextest|trial|rake$|mvnw? .*(verify|package)|gradlew? (build|check)|npm (t|cit|it)\b|(tox|nox)(?!.* (-e|-s|--session)[ =]?["']?(?!py(?!lint|right|proj)|\$|test|3)\w))(?![\w./-])|\s(--)?(unit[-:]?)?tests?([:_-](?!types|lint)[\w:-]+)?(\s|["']?$)|(^|\/)(run[-_]?)?tests?(\.(sh|py|js))?(\s|$)|uses: .*\/workflows\/\S*(\bci\b|test)/,
  linters:
    /\b(ruff|flake8|pylint|mypy|pyright|black|isort|eslint|prettier|biome|standard$|xo|tsc|gofmt|go vet|golangci|staticcheck|clippy|rubocop|pre-commit(?!-config)|prek|lint(?![-.])|lint-staged|typecheck)\b/,
};

const settingOrSetup =
  /^(#|\/\/|\{|[\w-]+[>~]=|(?!(run|script|commands?|cmd|entry|bash|pwsh|uses|id|test_script)\b)[\w-]+ ?[:=]|(echo|cd|cp|rm|mv|mkdir|ls|cat|export|if|test|stage|git)\b)|\b(install|uninstall|add|sync|download)\b/;

/** The patterns know runners by name, even beside a CI variable. Tests are also followed into scripts. */
export function runsJob(project: Project, line: string, job: Job): boolean {
  return line
    .replace(/^[\s-]*((run|script|commands?|cmd):\s*|(sh|bat) (?=['"]))?/, '')
    .replace(/^(['"])(.*)\1$/, '$2')
    .split(/&&|;/)
    .map((command) => command.trim())
    .filter((command) => command && !settingOrSetup.test(command))
    .some(
      (command) =>
        commandPatterns[job].test(command) ||
        (job === 'tests' && readTestRuns(command, project).runs.length > 0),
    );
}
