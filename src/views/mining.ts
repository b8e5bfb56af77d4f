// The first stages of mining, importing and screening logs, and the funnel that counts every stage.
import type { Funnel } from '../mining/funnel.js';
import type { Imported } from '../mining/importing/import-logs.js';
import type { SurveyedLog } from '../mining/importing/survey.js';
import type { Screened, ScreenPlan } from '../mining/screening/screen.js';
import { groupBy } from '../platform/collections.js';
import { plural } from '../platform/text.js';
import { joinParts, keepParts, type OptionalText } from './amounts.js';
import { renderTable, renderWarning, truncateLines } from './blocks.js';
import { styled, type Line } from './spans.js';

const seeJson = ', which --json lists';

/** Lists the files' problems, then counts what the readable ones hold, by format. */
function renderLogFiles(files: SurveyedLog[]): Line[] {
  const problems = files.flatMap((file) =>
    file.problems.map((problem) => renderWarning(`${file.path}: ${problem}`)),
  );
  const logs = files.filter(({ format }) => format !== null);
  const rows = [...groupBy(logs, ({ format }) => format ?? '')].map(([format, group]) => {
    const sum = (key: 'sessions' | 'prompts' | 'tool_calls') =>
      group.reduce((total, file) => total + file[key], 0);
    return [format, group.length, sum('sessions'), sum('prompts'), sum('tool_calls')];
  });
  const head = ['format', 'files', 'sessions', 'prompts', 'tool calls'];
  return [
    ...truncateLines(problems, 20, seeJson),
    ...(rows.length ? renderTable(head, rows, 1) : []),
  ];
}

export const renderLogPreview = (files: SurveyedLog[]): Line[] => [
  ...renderLogFiles(files),
  `${files.filter(({ format }) => format).length} of ${plural(files.length, 'file')} can be read as agent logs. Nothing was stored.`,
];

/** What each kind of private text is called when de-identification replaces it. */
const replacedNouns: Record<string, { one: string; many: string }> = {
  secret: { one: 'secret', many: 'secrets' },
  email: { one: 'e-mail address', many: 'e-mail addresses' },
  home: { one: 'home folder', many: 'home folders' },
  account: { one: 'account name', many: 'account names' },
  address: { one: 'network address', many: 'network addresses' },
  custom: { one: 'match of your own patterns', many: 'matches of your own patterns' },
};

export function renderLogImport({ files, replaced, store }: Imported): Line[] {
  const statuses = [...groupBy(files, ({ status }) => status)].map(
    ([status, { length }]) =>
      `${length} ${status === 'covered' ? 'left out for the trajectory.json beside them' : status}`,
  );
  const replacements = Object.entries(replacedNouns).map(([kind, { one, many }]) => {
    const count = replaced[kind];
    return count && plural(count, one, many);
  });
  return [
    ...renderLogFiles(files),
    ...keepParts([
      files.length && `${plural(files.length, 'file')}: ${statuses.join(', ')}.`,
      `Replaced: ${joinParts(...replacements) || 'nothing'}.`,
      store.duplicate_steps &&
        `Counted once: ${plural(store.duplicate_steps, 'step')} of forks and copies, with ${plural(store.duplicate_sessions, 'whole session')}.`,
      `The store holds ${plural(store.segments, 'segment')} of ${plural(store.sessions, 'session')}.`,
    ]),
  ];
}

export const renderScreeningPlan = ({ segments, screeners }: ScreenPlan): Line[] =>
  screeners.map(({ name, pending, sends }) => {
    const count = `${name}: ${pending} of ${plural(segments, 'segment')} to screen`;
    if (!sends || !pending) return `${count}. Nothing leaves this machine.`;
    return `${count}. Their de-identified requests, commands, edits and outputs, about ${sends.tokens.toLocaleString('en')} tokens, go to ${sends.endpoint} for ${sends.model}.`;
  });

const stopReasons = { budget: 'the budget is spent', failures: 'it failed too often' };

export function renderScreening({ segments, candidates, screeners, failures }: Screened): Line[] {
  const warnings = failures.map(({ screener, segment, reason }) =>
    renderWarning(`${screener}, ${segment}: ${reason}`),
  );
  const rows = screeners.map(({ name, screened, flagged, pending, tokens }) => {
    const count = tokens.input + tokens.output;
    const partial = count ? `at least ${count}` : 'unknown';
    return [name, screened, flagged, pending, tokens.uncounted ? partial : count].map(String);
  });
  const stops = screeners.map(
    ({ name, stopped }) =>
      stopped &&
      `${name} stopped, since ${stopReasons[stopped]}. Screening again goes on from there.`,
  );
  return [
    ...truncateLines(warnings, 5, seeJson),
    ...renderTable(['screener', 'screened', 'flagged', 'left', 'tokens'], rows, 1),
    ...keepParts(stops),
    `${plural(candidates, 'candidate')} among ${plural(segments, 'segment')}.`,
  ];
}

export const summariseFunnel = ({ sessions, candidates, consensus, situations }: Funnel): string =>
  joinParts(
    plural(sessions, 'session'),
    candidates && `${candidates} flagged`,
    consensus.kept && `${consensus.kept} kept`,
    situations && plural(situations, 'situation'),
  );

/** Draws a bar for each stage of mining, to fit `width` columns. */
export function renderFunnel(funnel: Funnel, width: number): Line[] {
  const { sessions, segments, screened, candidates, groups, situations, holdout } = funnel;
  const { kept, open, disputed, excluded, no_consensus } = funnel.consensus;
  const removed = excluded + no_consensus;
  const longestBar = Math.max(4, Math.min(40, width - 50));
  const largestCount = Math.max(1, segments, situations);
  const renderBar = (name: string, count: number, ...notes: OptionalText[]): Line => {
    const note = joinParts(...notes);
    return [
      styled('bold', name.padEnd(11)),
      `${count}`.padStart(6),
      ' ',
      styled('cyan', '█'.repeat(Math.ceil((longestBar * count) / largestCount))),
      styled('dim', note && ` ${note}`),
    ];
  };
  const modelNote = funnel.coded_by === 'model' && 'model-labelled';
  return [
    renderBar('sessions', sessions),
    renderBar('segments', segments, screened < segments && `${segments - screened} not screened`),
    renderBar(
      'candidates',
      candidates,
      open && `${open} to code`,
      disputed && `${disputed} disputed`,
    ),
    renderBar('consensus', kept, modelNote, removed && `${removed} removed`),
    renderBar('situations', situations, groups && `from ${plural(groups, 'group')}`),
    ...keepParts([
      holdout &&
        `Held out: ${holdout.size}. Of the ${holdout.assigned} that two have assigned, ${holdout.covered} fit a situation.`,
    ]),
  ];
}

/** Names the most useful thing to do now, with its key on the mining screen and its command. */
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
  if (holdout && holdout.assigned < holdout.size) {
    return step('have two others assign the sample', 'o', 'mine holdout');
  }
  return step('start a pair from a cluster', 'm', 'pair new REPO/NAME --from CLUSTER');
}
