import type { Funnel } from '../../mining/funnel.js';
import { plural } from '../../platform/text.js';
import { joined } from '../amounts.js';
import { styled, type Line } from '../spans.js';

export const funnelLine = ({ sessions, candidates, consensus, situations }: Funnel): string =>
  joined(
    plural(sessions, 'session'),
    candidates && `${candidates} flagged`,
    consensus.kept && `${consensus.kept} kept`,
    situations && plural(situations, 'situation'),
  );

export function funnelLines(funnel: Funnel, width: number): Line[] {
  const { sessions, segments, screened, candidates, consensus, groups, situations } = funnel;
  const { kept, open, disputed, excluded, no_consensus: discarded } = consensus;
  const rows: [string, number, string][] = [
    ['sessions', sessions, ''],
    ['segments', segments, joined(screened < segments && `${segments - screened} not screened`)],
    [
      'candidates',
      candidates,
      joined(open && `${open} to code`, disputed && `${disputed} disputed`),
    ],
    [
      'consensus',
      kept,
      joined(
        funnel.coded_by === 'model' && 'model-labelled',
        excluded + discarded && `${excluded + discarded} removed`,
      ),
    ],
    ['situations', situations, joined(groups && `from ${plural(groups, 'group')}`)],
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
export function nextInMining(funnel: Funnel): { text: string; key: string; command: string } {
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
