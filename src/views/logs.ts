import type { Imported } from '../mining/importing/import-logs.js';
import type { SurveyedLog } from '../mining/importing/survey.js';
import { groupBy } from '../platform/collections.js';
import { plural } from '../platform/text.js';
import type { Line } from './spans.js';
import { marks, table } from './table.js';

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
      ? table(['format', 'files', 'sessions', 'prompts', 'tool calls'], rows, 1)
      : []),
  ];
}

export const surveyLines = (files: SurveyedLog[]): Line[] => [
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

export function importLines({ files, replaced, store }: Imported): Line[] {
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
