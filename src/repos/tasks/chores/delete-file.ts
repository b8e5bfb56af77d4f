// Tasks that delete a file or folder which the project's code and tests do not use.
import { escapeRegExp } from '../../../platform/text.js';
import { joinWithAnd, sortBy, type ChoreFinder } from './chore.js';
import { listSparePaths } from './spare-files.js';
import { forbidLines, listMatchingLines, substitute } from './substitutions.js';

const dropping = (service: string) => `We're dropping ${service} from this project.`;

/** What may be deleted, and why. Each purpose is a decision, since a claim about the project could be false. */
const deletions: [path: RegExp, purpose: string][] = [
  [/^\.travis\.yml$/, dropping('Travis CI')],
  [/^\.?appveyor\.yml$/, dropping('AppVeyor')],
  [/^(bower|component)\.json$/, "We're going to publish through npm alone."],
  [
    /^(_?examples|demos|samples)\/(?!index|main|__|server|util|common)[^/]+\.(py|go|[cm]?js|ts)$/,
    "I'm cutting down the examples that we maintain.",
  ],
  [
    /^(_?examples?|demos?|samples?)(\.(py|js))?$/,
    "I'm cutting down the sample code that we maintain.",
  ],
  [
    /^(bench|benchmarks?|perf)(\.(py|js))?$|\.bench\.[jt]s$/,
    "I'm cutting down the benchmarks that we maintain.",
  ],
  [
    /^(todo|roadmap|ideas)(\.(md|rst|txt))?$/i,
    "We're going to plan our work in the issue tracker.",
  ],
  [/^(\.github\/)?\.?(codecov|coveralls)\.ya?ml$/, dropping('the coverage service')],
  [/^\.(devcontainer|gitpod\.yml)$/, dropping('the hosted development environment')],
  [/^\.(vscode|idea|editorconfig)$/, "I'd like to leave editor settings to each contributor."],
  [
    /^\.github\/(issue|pull_request)_template(\.md)?$/i,
    "I'd like contributors to start from a blank form.",
  ],
  [/^\.envrc$/, dropping('direnv')],
  [/^\.github\/dependabot\.ya?ml$/, dropping('Dependabot')],
  [
    /^(authors|contributors|thanks)(\.\w+)?$/i,
    "We're going to credit people in the release notes.",
  ],
  [
    /^(changelog|history|changes|news)(\.\w+)?$/i,
    "We're going to publish release notes with each tag.",
  ],
  [/^\.github\/funding\.yml$/i, "We're taking down the sponsor button."],
  [
    /^\.(npmignore|jshintrc|nycrc|coveragerc|mailmap)$/,
    "I'm cutting down the settings files that we maintain.",
  ],
];

/** A line that is there for the path alone: an item of a list, a packing rule or an npm script. */
const wholeLine = /^\s*([-*] \S+$|[-*] \[[^\]]*\]\(\S*\)$|include \S+$|"[^"]*"(: "[^"&|]*")?,$)/;

export const findFileDeletions: ChoreFinder = (project) => {
  const chores = deletions.flatMap(([pattern, purpose]) =>
    listSparePaths(project, pattern).flatMap(({ path, label, mention, referrers }) => {
      const lines = referrers.flatMap(([, text]) => listMatchingLines(text, mention));
      const item = new RegExp(`, ["']${escapeRegExp(path)}["']`);
      if (!lines.every((line) => wholeLine.test(line) || item.test(line))) return [];
      const places = joinWithAnd(referrers.map(([file]) => file));
      return {
        subject: path,
        instruction: `${purpose} Delete ${label}${places && `, along with what refers to it in ${places}`}.`,
        reply: `Deleted ${label}${places && ` and took it out of ${places}`}.`,
        values: { path },
        edits: referrers.map(([file, text]) =>
          substitute(file, text, { pattern: item, replacement: '' }, { pattern: mention }),
        ),
        commands: [`rm ${label === path ? '' : '-r '}${path}`],
        paths: [path],
        checks: [
          `[ ! -e ${path} ] || fail '${path} is still there'`,
          ...referrers.map(([file]) => forbidLines(file, mention)),
        ],
      };
    }),
  );
  return sortBy(chores, ({ edits }) => Number(edits.length > 1));
};
