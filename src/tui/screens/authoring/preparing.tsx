// Adds repositories, and shows each as it sets itself up and is searched for proposals.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { repairRepo } from '../../../authoring/drafting/repair-recipe.js';
import { openEditor } from '../../../authoring/working-copy/edit-files.js';
import { requireConsent, type TrustError } from '../../../dataset/consent.js';
import { indent, plural, tail } from '../../../platform/text.js';
import { marks } from '../../../views/blocks.js';
import { renderRepair } from '../../../views/drafting.js';
import { clamp } from '../../../views/layout.js';
import { keepLines, styled, type Line } from '../../../views/spans.js';
import { fitColumn, useList, type Column } from '../../components/list.js';
import { ListScreen, openPage } from '../../components/screen.js';
import { useStudio } from '../../hooks.js';
import { bind, describeNextStep } from '../../keys.js';
import type { RepoWork } from '../../preparation.js';
import type { Studio } from '../../studio.js';
import { parseTypedPath } from '../../text-buffer.js';
import { chooseDrafter, startNewPair } from './new-pair.js';
import { Proposals, startPreparing } from './proposals.js';

/** Asks for sources, and starts on each. Resolves to whether any was given. */
async function askForSources(studio: Studio): Promise<boolean> {
  const text = await studio.ask(
    'Add, with spaces between: pypi:NAME  npm:NAME  a git URL  a folder',
  );
  if (!text?.trim()) return false;
  const isOneFolder = existsSync(parseTypedPath(text));
  const sources = isOneFolder ? [text] : (text.match(/'[^']*'|"[^"]*"|\S+/g) ?? []);
  for (const source of sources) studio.preparation.start('add', parseTypedPath(source));
  return true;
}

export async function addRepositories(studio: Studio): Promise<void> {
  if (await askForSources(studio)) studio.push(<Preparing />);
}

const getLabel = ({ name, from }: RepoWork) => name ?? basename(from);

function renderState({ name, state, step, proposals, failure }: RepoWork): Line {
  const found = plural(proposals, 'proposal');
  if (state === 'busy') return styled('yellow', `… ${proposals ? `${found}; ` : ''}${step}`);
  if (state === 'cancelled') return [marks.skip, ' cancelled'];
  if (!failure) return [proposals ? marks.pass : marks.warn, ` ${found}`];
  const stage = failure.stage === 'sandbox' ? 'failed' : `its ${failure.stage} failed`;
  return [marks.fail, ` ${name ? stage : 'not added'}`];
}

/** The way out comes before the output, so that a small terminal shows it. */
function renderFailure({ name, failure }: RepoWork): Line[] {
  if (!failure) return [];
  const { step, message, output, hint } = failure;
  return keepLines([
    styled('red', step ? `\`${step}\` ${message}` : message),
    output !== '' && indent(tail(output, 4)),
    hint !== '' && hint,
    name !== undefined &&
      styled('cyan', 'Here, e edits repo.yaml, s sets it up again, and d has a model repair it.'),
    '',
  ]);
}

export function Preparing() {
  const studio = useStudio();
  const { works } = studio.preparation;
  const busy = studio.preparation.listBusy();
  const list = useList(works, { initialIndex: works.indexOf(busy[0] as RepoWork) });
  const work = list.selected;
  const { name, failure } = work ?? {};
  const isBusy = work?.state === 'busy';
  const keys = [
    bind('enter P', 'proposals', 'go through the proposals', () => studio.push(<Proposals />)),
    isBusy && bind('esc', 'cancel', 'cancel the work on this repository', work.cancel),
    name !== undefined &&
      !isBusy && [
        bind('s', failure || work?.state === 'cancelled' ? 'retry' : '', 'set it up again', () =>
          startPreparing(studio, 'set up', name),
        ),
        bind('e', failure ? 'edit' : '', 'open its repo.yaml in your editor', () =>
          studio.suspend(() =>
            openEditor(studio.root, join(studio.root, 'pairs', name, 'repo.yaml')),
          ),
        ),
        failure && [
          bind('o', 'output', 'read all the output of the step that failed', () =>
            openPage(studio, `${name}: ${failure.step}`, [failure.output || failure.message]),
          ),
          bind('d', 'repair', 'have a model repair its recipe', () => repair(studio, name)),
        ],
      ],
    bind('a', 'add', 'add more repositories', () => askForSources(studio)),
    bind('n', 'new pair', 'write a pair on it by hand', () => startNewPair(studio, name)),
    isBusy && bind('q', 'back', 'go back, while the work goes on', () => studio.pop()),
  ];
  const columns: Column<RepoWork>[] = [
    { width: Math.min(fitColumn(works, getLabel), 24), cell: getLabel },
    { cell: renderState },
  ];
  const waiting = studio.counts?.proposals ?? 0;
  const next = { key: 'enter', text: `go through ${plural(waiting, 'proposal')}` };
  const lines = keepLines([
    !failure && waiting > 0 && describeNextStep(next),
    ...(work ? [...renderFailure(work), ...work.log] : []),
  ]);
  return (
    <ListScreen
      title="Adding repositories"
      heading={`${works.length - busy.length} of ${works.length} finished`}
      keys={keys}
      list={list}
      columns={columns}
      text={{
        title: work && getLabel(work),
        lines,
        subject: work,
        listSize: { width: 56, height: clamp(works.length + 2, 3, 8) },
      }}
    />
  );
}

async function repair(studio: Studio, name: string): Promise<void> {
  const model = await chooseDrafter(studio, 'Repair a recipe');
  const askForConsent = ({ reaches }: TrustError) =>
    studio
      .withConsent(() => requireConsent(reaches))
      .then(
        () => true,
        () => false,
      );
  const repaired = await studio.runJob('repairing the recipe', (job) =>
    repairRepo(studio.openDataset(), name, { ...job, model, askForConsent }),
  );
  if (!repaired) return;
  if (repaired.ok) await startPreparing(studio, 'propose', name);
  openPage(studio, `Repairing ${name}`, renderRepair(repaired));
}
