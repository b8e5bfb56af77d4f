import type { Funnel } from '../mining/funnel.js';
import type { Imported } from '../mining/importing/import-logs.js';
import type { SurveyedLog } from '../mining/importing/survey.js';
import type { Screened, ScreenPlan } from '../mining/screening/screen.js';
import { groupBy } from '../platform/collections.js';
import { plural } from '../platform/text.js';
import { joinParts } from './amounts.js';
import { marks, renderTable } from './blocks.js';
import { styled, type Line } from './spans.js';

const problemsShown = 20;

function fileLines(files: SurveyedLog[]): Line[] {
  const logs = files.filter(({ format }) => format !== null);
  const rows = [...groupBy(logs, ({ format }) => format ?? '')].map(([format, group]) => [
    format,
    `${group.length}`,
    ...(['sessions', 'prompts', 'tool_calls'] as const).map(
      (count) => `${group.reduce((sum, file) => sum + file[count], 0)}`,
    ),
  ]);
  const problems = files.flatMap(({ path, problems: own }) =>
    own.map((problem): Line => [marks.warn, ` ${path}: ${problem}`]),
  );
  return [
    ...problems.slice(0, problemsShown),
    ...(problems.length > problemsShown
      ? [`… and ${problems.length - problemsShown} more, which --json lists`]
      : []),
    ...(rows.length
      ? renderTable(['format', 'files', 'sessions', 'prompts', 'tool calls'], rows, 1)
      : []),
  ];
}

export const renderLogPreview = (files: SurveyedLog[]): Line[] => [
  ...fileLines(files),
  `${files.filter(({ format }) => format).length} of ${plural(files.length, 'file')} can be read as agent logs. Nothing was stored.`,
];

const nouns: Record<string, [string, string?]> = {
  secret: ['secret'],
  email: ['e-mail address', 'e-mail addresses'],
  home: ['home folder'],
  account: ['account name'],
  address: ['network address', 'network addresses'],
  custom: ['match of your own patterns', 'matches of your own patterns'],
};

export function renderLogImport({ files, replaced, store }: Imported): Line[] {
  const statuses = [...groupBy(files, ({ status }) => status)].map(
    ([status, { length }]) =>
      `${length} ${status === 'covered' ? 'left out for the trajectory.json beside them' : status}`,
  );
  const kinds = Object.entries(nouns).flatMap(([kind, noun]) =>
    replaced[kind] ? plural(replaced[kind], ...noun) : [],
  );
  const copies = `Counted once: ${plural(store.duplicate_steps, 'step')} of forks and copies, with ${plural(store.duplicate_sessions, 'whole session')}.`;
  return [
    ...fileLines(files),
    ...(files.length ? [`${plural(files.length, 'file')}: ${statuses.join(', ')}.`] : []),
    `Replaced: ${kinds.join(', ') || 'nothing'}.`,
    ...(store.duplicate_steps ? [copies] : []),
    `The store holds ${plural(store.segments, 'segment')} of ${plural(store.sessions, 'session')}.`,
  ];
}

export const renderScreeningPlan = ({ segments, screeners }: ScreenPlan): Line[] =>
  screeners.map(({ name, pending, sends }) => {
    const left = `${name}: ${pending} of ${plural(segments, 'segment')} to screen`;
    if (!sends || !pending) return `${left}. Nothing leaves this machine.`;
    return `${left}. Their de-identified requests, commands, edits and outputs, about ${sends.tokens.toLocaleString('en')} tokens, go to ${sends.endpoint} for ${sends.model}.`;
  });

const failuresShown = 5;
const reasons = { budget: 'the budget is spent', failures: 'it failed too often' };

export const renderScreening = ({
  segments,
  candidates,
  screeners,
  failures,
}: Screened): Line[] => [
  ...failures
    .slice(0, failuresShown)
    .map(({ screener, segment, reason }): Line => [
      marks.warn,
      ` ${screener}, ${segment}: ${reason}`,
    ]),
  ...(failures.length > failuresShown
    ? [`… and ${failures.length - failuresShown} more, which --json lists`]
    : []),
  ...renderTable(
    ['screener', 'screened', 'flagged', 'left', 'tokens'],
    screeners.map(({ name, screened, flagged, pending, tokens }) =>
      [name, screened, flagged, pending, tokens.input + tokens.output].map(String),
    ),
    1,
  ),
  ...screeners.flatMap(({ name, stopped }) =>
    stopped
      ? `${name} stopped, since ${reasons[stopped]}. Screening again goes on from there.`
      : [],
  ),
  `${plural(candidates, 'candidate')} among ${plural(segments, 'segment')}.`,
];

export const summariseFunnel = ({ sessions, candidates, consensus, situations }: Funnel): string =>
  joinParts(
    plural(sessions, 'session'),
    candidates && `${candidates} flagged`,
    consensus.kept && `${consensus.kept} kept`,
    situations && plural(situations, 'situation'),
  );

export function renderFunnel(funnel: Funnel, width: number): Line[] {
  const { sessions, segments, screened, candidates, consensus, groups, situations } = funnel;
  const { kept, open, disputed, excluded, no_consensus: discarded } = consensus;
  const rows: [string, number, string][] = [
    ['sessions', sessions, ''],
    ['segments', segments, joinParts(screened < segments && `${segments - screened} not screened`)],
    [
      'candidates',
      candidates,
      joinParts(open && `${open} to code`, disputed && `${disputed} disputed`),
    ],
    [
      'consensus',
      kept,
      joinParts(
        funnel.coded_by === 'model' && 'model-labelled',
        excluded + discarded && `${excluded + discarded} removed`,
      ),
    ],
    ['situations', situations, joinParts(groups && `from ${plural(groups, 'group')}`)],
  ];
  const room = Math.max(4, Math.min(40, width - 50));
  const most = Math.max(1, segments, situations);
  const { holdout } = funnel;
  return [
    ...rows.map(([name, count, note]): Line => [
      styled('bold', name.padEnd(11)),
      `${count}`.padStart(6),
      ' ',
      styled('cyan', '█'.repeat(Math.ceil((room * count) / most))),
      styled('dim', note && ` ${note}`),
    ]),
    ...(holdout
      ? [
          `Held out: ${holdout.size}. Of the ${holdout.assigned} that two have assigned, ${holdout.covered} fit a situation.`,
        ]
      : []),
  ];
}

/** The most useful thing to do now: in words, on the mining screen, and as a command. */
export function suggestMiningStep(funnel: Funnel): { text: string; key: string; command: string } {
  const { segments, screened, candidates, consensus, groups, situations, holdout } = funnel;
  const step = (text: string, key: string, command: string) => ({ text, key, command });
  if (!segments) return step('import logs', 'i', 'mine import PATH, or --samples');
  if (screened < segments) return step('screen the segments', 's', 'mine screen');
  if (!candidates) return step('screen with a model, or import more', 's', 'mine screen --help');
  if (consensus.open) return step('have two reviewers code the candidates', 'c', 'mine code');
  if (consensus.disputed) return step('settle the disputes', 'd', 'mine code --settle');
  if (!holdout && !groups && consensus.kept) return step('hold out a sample', 'o', 'mine holdout');
  if (!situations) return step('cluster and consolidate', 'm', 'mine cluster');
  if (holdout && holdout.assigned < holdout.size)
    return step('have two others assign the sample', 'o', 'mine holdout');
  return step('start a pair from a cluster', 'm', 'pair new REPO/NAME --from CLUSTER');
}
