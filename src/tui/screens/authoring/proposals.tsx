// Goes through the proposals as they arrive, to accept, edit or reject each.
import { useMemo, useRef } from 'react';
import { compareLoadedPair, type Comparison } from '../../../authoring/inspect.js';
import {
  acceptProposal,
  listProposals,
  loadProposal,
  rejectProposal,
  type Proposal,
} from '../../../authoring/proposing/proposals.js';
import type { Pair } from '../../../dataset/pair/pair.js';
import { loadRepo, repoNames } from '../../../dataset/repo.js';
import { treatments } from '../../../dataset/vocabulary.js';
import { union } from '../../../platform/collections.js';
import { plural } from '../../../platform/text.js';
import { Sandboxes } from '../../../sandbox/sandboxes.js';
import { describeLoadedPair } from '../../../status/pairs.js';
import { clamp } from '../../../views/layout.js';
import { renderTreatmentCoverage } from '../../../views/overview.js';
import { renderCard, renderPairDetails } from '../../../views/pair.js';
import { styled, type Line } from '../../../views/spans.js';
import { renderDifference } from '../../../views/variants.js';
import { Rows, Split, StyledText, TextPanel, useIsWide } from '../../components/layout.js';
import { List, useList, type Column } from '../../components/list.js';
import { pickName } from '../../components/picker.js';
import { openPage, Screen } from '../../components/screen.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { tryReading, useStudio, useTask } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { startPilot } from '../runs/pilot.js';
import { openWizard } from '../wizard/wizard.js';
import { chooseDrafter, runDraft, startNewPair } from './new-pair.js';

/** Consent is asked here, since work in the background must never put a question under the user's keys. */
export async function startPreparing(studio: Studio, action: 'set up' | 'propose', name: string) {
  const dataset = studio.openDataset();
  const sandboxes = new Sandboxes(dataset, { sandbox: studio.sandbox });
  await studio.withConsent(() => sandboxes.requireConsent([loadRepo(dataset, name)]));
  studio.preparation.start(action, name);
}

/** Lists the proposals in the order in which they arrived, so that none moves under the cursor. */
function useProposals(): Proposal[] {
  const studio = useStudio();
  const order = useRef<string[]>([]);
  return useMemo(() => {
    const proposals = listProposals(studio.openDataset());
    order.current = union([...order.current, ...proposals.map(({ id }) => id)]);
    return proposals.sort((a, b) => order.current.indexOf(a.id) - order.current.indexOf(b.id));
  }, [studio.filesVersion, studio.counts?.proposals]);
}

const columns: Column<Proposal>[] = [
  { cell: ({ id }) => id },
  { width: 10, cell: ({ treatment }) => styled('dim', treatment) },
];

function renderProposal({ fact, reasons }: Proposal, pair: Pair, difference: Line[]): Line[] {
  const label = (text: string) => styled('bold', text.padEnd(6));
  return [
    [label('Task'), pair.instruction.plus],
    [label('Fact'), fact],
    [label('Risk'), pair.spec.risk],
    '',
    ...difference,
    '',
    [label('Chosen'), ` because ${reasons.join('; ')}.`],
    ...renderCard(pair.card, pair.variants),
  ];
}

export function Proposals() {
  const studio = useStudio();
  const { counts } = studio;
  const isWide = useIsWide();
  const proposals = useProposals();
  const list = useList(proposals, {
    searchText: ({ id, treatment, situation }) => `${id} ${treatment} ${situation}`,
  });
  const { selected } = list;
  const { value: pair, errorLines } = useMemo(
    () => tryReading(() => selected && loadProposal(studio.openDataset(), selected.id)),
    [selected?.id],
  );
  const compared = useTask<Comparison | undefined>(
    'laying out the variants',
    async (job) => pair && compareLoadedPair(studio.openDataset(), pair, job),
    [pair],
  );
  const scroll = useScroll(selected?.id);
  const justAccepted = useRef<string[]>([]).current;
  const busy = studio.preparation.listBusy();

  function report(message: string): void {
    studio.markFilesChanged();
    studio.recount();
    studio.showMessage(message);
  }
  function accept({ id }: Proposal): string {
    const accepted = acceptProposal(studio.openDataset(), id, { author: studio.user });
    justAccepted.push(accepted);
    report(`Accepted ${accepted}. It still needs its reviews.`);
    return accepted;
  }
  const keys = [
    list.bind('a', 'accept', 'make it a pair of the dataset', accept),
    list.bind('e', 'edit', 'accept it, and edit it in the wizard', (proposal) =>
      openWizard(studio, accept(proposal), 'task'),
    ),
    list.bind('x', 'reject', 'reject it for good', ({ id }) =>
      report(`Rejected ${rejectProposal(studio.openDataset(), id)}.`),
    ),
    justAccepted.length > 0 &&
      bind(
        'P',
        `pilot ${justAccepted.length}`,
        'try those that you accepted on a real player',
        () => startPilot(studio, [...justAccepted]),
      ),
    selected &&
      bind('space', 'read on', 'a page down in its text', () => scroll.move(scroll.getPageSize())),
    bind('p', 'propose', 'search a repository for more proposals', () => askForMore(studio)),
    bind('n', 'new pair', 'write a pair by hand', () => startNewPair(studio)),
    pair &&
      bind('enter', '', 'see all of it, with its fixtures and runs', () =>
        openPage(studio, pair.id, renderPairDetails(describeLoadedPair(pair))),
      ),
    list.bind('d', '', 'accept it, and have a model revise it', (proposal) =>
      revise(studio, proposal),
    ),
    list.keys,
    scroll.secondPaneKeys,
  ];

  function renderText(width: number): Line[] {
    if (!selected) return describeSearches(studio);
    if (!pair) return errorLines;
    const { value, status } = compared;
    return renderProposal(
      selected,
      pair,
      value?.id === pair.id ? renderDifference(value, width) : status,
    );
  }
  const pairCounts = treatments.map((name) => `${counts?.treatments[name] ?? '…'} ${name}`);
  return (
    <Screen title="Proposals" keys={keys}>
      <Split width={50} height={clamp(proposals.length, 1, 4) + (list.filterLine ? 4 : 3)}>
        <Rows sizes={[isWide ? treatments.length + 2 : 1, 'fill']}>
          {isWide ? (
            <TextPanel title="Coverage" lines={counts ? renderTreatmentCoverage(counts) : []} />
          ) : (
            <StyledText line={[styled('bold', ' Pairs '), ` ${pairCounts.join(' · ')}`]} />
          )}
          <List
            list={list}
            title={
              busy.length
                ? `More are coming from ${plural(busy.length, 'repository', 'repositories')}`
                : ''
            }
            columns={columns}
            empty="No proposal waits."
          />
        </Rows>
        <ScrollView scroll={scroll} title={selected?.situation} lines={renderText} isSecondPane />
      </Split>
    </Screen>
  );
}

function describeSearches({ preparation }: Studio): Line[] {
  const lines = preparation.works.map(({ name, from, state, step, proposals, failure }) => {
    const result = state === 'done' ? `the search found ${plural(proposals, 'proposal')}` : state;
    return styled(
      'dim',
      `${name ?? from}: ${state === 'busy' ? `${step}…` : (failure?.message ?? result)}`,
    );
  });
  return [...lines, 'Press p to search a repository for proposals, or n to write a pair by hand.'];
}

async function askForMore(studio: Studio): Promise<void> {
  const names = repoNames(studio.openDataset());
  if (!names.length) throw new Error('Add a repository first, with a on the home screen.');
  const name = await pickName(studio, 'Proposals', 'Search which repository?', names);
  await startPreparing(studio, 'propose', name);
}

async function revise(studio: Studio, { id, repo }: Proposal): Promise<void> {
  const model = await chooseDrafter(studio, 'Revise a proposal');
  const idea = await studio.ask('What should the model change, besides the wording?');
  if (idea === undefined) return;
  await runDraft(studio, { repo, proposal: id, model, idea });
}
