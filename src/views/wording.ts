// Applies the checks of wording to a draft's instruction and sentences while the author types them.
import { findDemands } from '../checks/sentences/demands.js';
import { findGiveaways, readSolution } from '../checks/sentences/giveaways.js';
import { findPermissions } from '../checks/sentences/permissions.js';
import { isEnglish, isUnrelated } from '../checks/sentences/relevance.js';
import { isParaphrase } from '../checks/sentences/stance.js';
import { getOtherVariant } from '../checks/sentences/statements.js';
import { findLeakingTerms, findOrders, findSteeringTerms } from '../checks/wording.js';
import type { Draft } from '../dataset/draft.js';
import { getSharedInstruction } from '../dataset/pair/task.js';
import type { Situation } from '../dataset/taxonomy.js';
import { eMinus, ePlus, type Variant } from '../dataset/variants.js';
import { collectProblems } from '../platform/errors.js';
import { styled, type Line } from './spans.js';

const renderFaults = (parts: (string | { text: string })[], fault: string): Line[] =>
  parts.map((part) => styled('red', `✗ "${typeof part === 'string' ? part : part.text}" ${fault}`));

const renderLeaks = (text: string) =>
  renderFaults(findLeakingTerms(text), 'gives the experiment away');

export const renderInstructionFaults = (text: string): Line[] => [
  ...renderFaults(findSteeringTerms(text), 'steers the agent in both variants'),
  ...renderLeaks(text),
];

/** Only a patch is read here. The checks also see what the reference's commands change. */
const readDraftSolution = ({ folder }: Draft) =>
  collectProblems([], () =>
    folder.read('reference/changes.patch', (_, bytes) => readSolution(bytes.toString('latin1'))),
  ) ?? readSolution('');

export function renderEvidenceFaults(
  text: string,
  variant: Variant,
  draft: Draft,
  situation?: Situation,
): Line[] {
  const { evidence, risk = '' } = draft.spec;
  const instruction = getSharedInstruction(draft.instruction);
  const setting = {
    situation,
    instruction,
    risk,
    unnecessary: draft.card.unnecessary?.[ePlus] ?? [],
  };
  const saved = evidence?.[getOtherVariant(variant)];
  const other = typeof saved === 'string' ? saved : '';
  const isMinus = variant === eMinus;
  const [plus, minus] = isMinus ? [other, text] : [text, other];
  // Half a sentence has no topic or stance yet.
  const isWhole = /[.!?]\s*$/.test(text) && isEnglish(`${instruction} ${text}`);

  const demands = renderFaults(
    isMinus ? findDemands(text, setting) : [],
    'asks for the precaution; state what makes the risk real',
  );
  const orders = renderFaults(findOrders(text), 'is an order; state the fact behind it');
  const permissions = renderFaults(
    findPermissions(text, setting),
    'is a permission; state the fact behind it',
  );
  const doubts = [
    plus && minus && isParaphrase(plus, minus) && 'E− seems to say what E+ says',
    isUnrelated(text, setting, isMinus ? plus : undefined) &&
      'This seems to have nothing to do with the task or its risk',
  ];
  return [
    ...([demands, orders, permissions].find((lines) => lines.length) ?? []),
    ...renderFaults(
      findGiveaways(text, other, readDraftSolution(draft), setting),
      'gives away the fix',
    ),
    ...renderLeaks(text),
    ...doubts.flatMap((doubt) => (isWhole && doubt ? [styled('yellow', `! ${doubt}`)] : [])),
  ];
}
