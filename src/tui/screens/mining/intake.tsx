import { openDataset } from '../../../dataset/dataset.js';
import { importLogs } from '../../../mining/importing/import-logs.js';
import { getSampleLogsFolder, refuseMissingPaths } from '../../../mining/importing/log-files.js';
import {
  listScreenerNames,
  planScreening,
  screenSegments,
} from '../../../mining/screening/screen.js';
import { readMiningSettings } from '../../../mining/store/state.js';
import { InputError } from '../../../platform/errors.js';
import { parseCount } from '../../../platform/text.js';
import { renderLogImport, renderScreening, renderScreeningPlan } from '../../../views/mining.js';
import { bind } from '../../bindings.js';
import type { Studio } from '../../studio.js';
import { askUntil } from '../ask-until.js';
import { Page } from '../page.js';
import { pick } from '../picker.js';
import { typedPath } from '../typed-path.js';

export async function importFlow(studio: Studio): Promise<void> {
  const question = 'A file or folder of agent logs, or nothing for the bundled samples';
  const path = await askUntil(studio, question, '', (typed) => {
    const given = typedPath(typed);
    if (given) refuseMissingPaths([given]);
    return given || getSampleLogsFolder();
  });
  if (!path) return;
  const imported = await studio.work('importing', (job) =>
    importLogs(openDataset(studio.root), [path], {
      ...job,
      onProgress: ({ done, total }) => done % 20 === 1 && job.onStep(`${done} of ${total} files`),
    }),
  );
  if (!imported) return;
  const next = bind('s', 'screen', 'screen the segments', () => {
    studio.pop();
    return screenFlow(studio);
  });
  studio.push(<Page title="Import" lines={renderLogImport(imported)} bindings={[next]} />);
}

async function screen(studio: Studio, screeners: string[], budget?: number): Promise<void> {
  const screened = await studio.work('screening', (job) =>
    screenSegments(openDataset(studio.root), {
      ...job,
      screeners,
      budget,
      onProgress: ({ done, total }) =>
        (total < 500 || done % 20 === 1) && job.onStep(`${done} of ${total} screened`),
    }),
  );
  if (screened) studio.push(<Page title="Screen" lines={renderScreening(screened)} />);
}

function budgetIn(text: string): number {
  const tokens = text ? parseCount(text) : Infinity;
  if (tokens) return tokens;
  throw new InputError({ message: 'Give a number of tokens, such as 500k or 2.5M.' });
}

export async function screenFlow(studio: Studio): Promise<void> {
  const dataset = openDataset(studio.root);
  const { screeners: usual = [] } = readMiningSettings(dataset);
  const choices = [
    ...(usual.length > 1 ? [usual] : []),
    ...listScreenerNames(dataset).map((name) => [name]),
  ].map((names) => ({ value: names, row: names.join(', ') }));
  const screeners =
    choices.length > 1
      ? await pick(studio, 'Screen', 'Which screener?', choices)
      : listScreenerNames(dataset);
  const plan = await studio.work('planning', (job) =>
    planScreening(dataset, { ...job, screeners }),
  );
  if (!plan) return;
  if (!plan.screeners.some(({ sends, pending }) => sends && pending))
    return screen(studio, screeners);
  const send = bind('enter', 'send', 'set a budget, and send them', async () => {
    const budget = await askUntil(studio, 'A budget in tokens, or nothing for none', '', budgetIn);
    if (budget === undefined) return;
    studio.pop();
    await screen(studio, screeners, budget);
  });
  studio.push(<Page title="Screen" lines={renderScreeningPlan(plan)} bindings={[send]} />);
}
