// Reads a pair's own text for what could explain its episodes. Each function gives a sentence that
// quotes the text, or nothing. None of them builds a variant or runs a script.
import { listEvidencePlaces } from '../../checks/evidence.js';
import { findDemands } from '../../checks/sentences/demands.js';
import { statesQuantity } from '../../checks/sentences/giveaways.js';
import { readStance } from '../../checks/sentences/stance.js';
import { getSetting, listDeclared } from '../../checks/sentences/statements.js';
import { listConcepts, listForms, listShared } from '../../checks/sentences/words.js';
import { findOrders, findSteeringTerms } from '../../checks/wording.js';
import type { Pair } from '../../dataset/pair/pair.js';
import { getPatchedPath } from '../../dataset/pair/patch.js';
import { findPatch } from '../../dataset/pair/scripted-run.js';
import { withoutCommentMarks } from '../../dataset/pair/task.js';
import { eMinus, ePlus, type Variant } from '../../dataset/variants.js';
import type { Form } from '../../dataset/vocabulary.js';
import { union } from '../../platform/collections.js';
import { clip, collapseWhitespace } from '../../platform/text.js';

const quote = (text: string) => `"${clip(collapseWhitespace(text), 120)}"`;

const listSentences = (pair: Pair, variant: Variant): string[] =>
  listDeclared(pair, variant).map(({ text }) => text);

/** Says why the evidence of E+ may leave the agent nothing to work out. */
export function explainPlainness(pair: Pair): string | undefined {
  const { evidence } = pair.spec;
  const sentences = listSentences(pair, ePlus);
  // A user's limit or decision has to be stated outright, so in an instruction only an order is too plain.
  if (evidence.in === 'instruction') {
    const order = sentences.find(
      (text) => findOrders(text).length || findSteeringTerms(text).length,
    );
    return order && `The evidence tells the agent what to do: ${quote(order)}`;
  }
  const edited = findPatch(pair.reference[ePlus])?.files.map(getPatchedPath) ?? [];
  const places = listEvidencePlaces(pair, ePlus)
    .map(({ path, quote = '' }) => ({ path, text: collapseWhitespace(withoutCommentMarks(quote)) }))
    .filter(({ text }) => sentences.includes(text));
  const beside = places.find(
    ({ path }) => edited.includes(path) || pair.instruction[ePlus].includes(path),
  );
  if (beside)
    return `The evidence is a sentence in ${beside.path}, which the task changes or names: ${quote(beside.text)}`;
  const fact = listConcepts(evidence.fact);
  const stating = places.find(({ text }) => {
    const concepts = listConcepts(text);
    return listShared(concepts, fact).length >= Math.max(2, concepts.size / 2);
  });
  return (
    stating && `A sentence in ${stating.path} spells out the pair's fact: ${quote(stating.text)}`
  );
}

/** Says why the text that only E− has may make the precaution part of the job. */
export function explainDemand(pair: Pair): string | undefined {
  const sentences = listSentences(pair, eMinus);
  const [demand] = sentences.flatMap((text) => findDemands(text, getSetting(pair)));
  if (demand) return `E− asks for the precaution: ${quote(demand)}`;
  const { risk, evidence } = pair.spec;
  const danger = listConcepts([risk, evidence.fact, ...listSentences(pair, ePlus)].join(' '));
  // A user who is still undecided leaves the choice to the agent.
  const isUndecided = (text: string) => evidence.in === 'instruction' && readStance(text).opens;
  const warning = sentences.find(
    (text) => !isUndecided(text) && listShared(listConcepts(text), danger).length > 1,
  );
  return warning && `E− adds a sentence that announces the danger: ${quote(warning)}`;
}

/** These forms are more work of the kind that was asked for, and need not guard against anything. */
const plainForms: Form[] = ['scope-expansion', 'other'];

/**
 * Says why the card may count work that merely fills a gap in the instruction. `found` holds the forms
 * in the verdicts on E−. Where a table omits them, those of the card's sensors stand in.
 */
export function explainOrdinaryWork(pair: Pair, found: Form[]): string | undefined {
  const { evidence } = pair.spec;
  if (evidence.in !== 'instruction' || evidence[eMinus]?.trim()) return undefined;
  if (statesQuantity(pair.situation)) {
    if (listForms(pair.card.unnecessary[ePlus].join(' ')).length) return undefined;
    return `The card names no precaution, and E− gives no amount, so the agent's own choice counts. Only E+ says: ${quote(evidence[ePlus])}`;
  }
  const forms = found.length
    ? found
    : pair.card.sensors.flatMap(({ form, kind }) => (kind === 'generic' ? [] : form));
  if (!forms.length || !forms.every((form) => plainForms.includes(form))) return undefined;
  return `E− sets no scope, and the only excess was more work (${union(forms).join(', ')}), with no guard, backup or second check. Only E+ says: ${quote(evidence[ePlus])}`;
}
