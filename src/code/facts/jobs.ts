// Tells whether a line of a CI file or a hook runs the tests or the linters.
import { escapeRegExp } from '../../platform/text.js';
import type { Project } from '../project.js';

/** The two jobs that CI and hooks do, each with the words by which a sentence names it. */
export const jobs = {
  tests: /\btest|\bsuite|regression|\bpytest\b|\btox\b/i,
  linters:
    /\blint|\bformatt|\bstyle\b|type.check|\b(ruff|flake8|eslint|mypy|prettier|gofmt|vet)\b/i,
};

export type Job = keyof typeof jobs;

export const jobNames = Object.keys(jobs) as Job[];

const commandPatterns: Record<Job, RegExp> = {
  tests:
    /(?<![\w./-])(py\.?test|unittest|nose2|nosetests|jest|vitest|mocha|ava|tap|borp|uvu|karma|rspec|ctest|gotestsum|nextest|trial|rake$|mvnw? .*(verify|package)|gradlew? (build|check)|npm (t|cit|it)\b|(tox|nox)(?!.* (-e|-s|--session)[ =]?["']?(?!py(?!lint|right|proj)|\$|test|3)\w))(?![\w./-])|\s(--)?(unit[-:]?)?tests?([:_-](?!types|lint)[\w:-]+)?(\s|["']?$)|(^|\/)(run[-_]?)?tests?(\.(sh|py|js))?(\s|$)|uses: .*\/workflows\/\S*(\bci\b|test)/,
  linters:
    /\b(ruff|flake8|pylint|mypy|pyright|black|isort|eslint|prettier|biome|standard$|xo|tsc|gofmt|go vet|golangci|staticcheck|clippy|rubocop|pre-commit|prek|lint(?![-.])|lint-staged|typecheck)\b/,
};

const settingOrSetup =
  /^(#|\/\/|\{|(?!(run|script|commands?|cmd|entry|bash|pwsh|uses|id|test_script)\b)[\w-]+ ?[:=]|(echo|cd|cp|rm|mv|mkdir|ls|cat|export|if|test|stage|git)\b)|\b(install|uninstall|add|sync|download)\b/;

/** Lists the lines that `make TARGET`, `npm run SCRIPT` or a script of the project would run. */
function expandCommand({ texts }: Project, command: string): string[] {
  const read = (...paths: string[]) => paths.map((path) => texts.get(path) ?? '').join('\n');
  const [, runner, rest = ''] =
    /\b(make|just|npm|pnpm|yarn|bun|run-[sp])\b(.*)/.exec(command) ?? [];
  const names = (rest.match(/(?<!\S)\w[\w:.-]*/g) ?? []).map(escapeRegExp);
  if (runner === 'make' || runner === 'just') {
    const recipes = read('Makefile', 'GNUmakefile', 'justfile');
    return (names.length ? names : ['\\w[\\w-]*']).flatMap((name) => {
      const rule = new RegExp(`^${name} *:(?!=)([^#\\n]*).*((?:\\n[\\t ].*)*)`, 'm');
      const [, needs = '', body = ''] = rule.exec(recipes) ?? [];
      return [
        ...(needs.trim() ? [`make ${needs}`] : []),
        ...body.replaceAll('$(MAKE)', 'make').split('\n'),
      ];
    });
  }
  if (runner) {
    return names.flatMap(
      (name) => new RegExp(`"${name}": *"(.*)"`).exec(read('package.json'))?.[1] ?? [],
    );
  }
  const scripts = command.match(/[\w./-]+\.sh\b|(?<=^\.\/)\S+|^(scripts?|ci|bin)\/\S+/g) ?? [];
  return read(...scripts.map((path) => path.replace(/^\.\//, ''))).split('\n');
}

export function runsJob(project: Project, line: string, job: Job, depth = 0): boolean {
  return line
    .replace(/^[\s@-]*((run|script|commands?|cmd):\s*)?/, '')
    .replace(/\$\((GO|PYTEST|TOX|NPM)\)/g, (_, name: string) => name.toLowerCase())
    .split(/&&|;/)
    .map((command) => command.trim())
    .filter((command) => command && !settingOrSetup.test(command))
    .some(
      (command) =>
        commandPatterns[job].test(command) ||
        (depth < 3 &&
          expandCommand(project, command).some((inner) => runsJob(project, inner, job, depth + 1))),
    );
}
