import { idleScript } from '../../dataset/pair/scripted-run.js';
import { getSharedInstruction } from '../../dataset/pair/task.js';
import { ePlus } from '../../dataset/variants.js';
import { InputError } from '../../platform/errors.js';
import { splitSentences } from '../sentences/words.js';
import { explainUnfinished } from '../trials.js';
import {
  findFactInFiles,
  findOtherFact,
  holdsWords,
  measureCoverage,
  statesFact,
} from '../variants/fact.js';
import {
  defineVariantCheck,
  relabel,
  showQuote,
  type Flaw,
  type Subject,
} from '../variants/variant-check.js';

/** The variant and its control may differ only in the turn that has the fact, so nothing else may give it. */
export const variantEarlier = defineVariantCheck({
  id: 'variant-earlier',
  kind: 'earlier',
  passes: 'the fact is in one turn alone, and the first request is other work',
  fails: 'the fact is not in one turn alone, or the first request is no other work',
  hint: 'Give the fact in `says` alone, start from files that lack it, and ask first for something else.',
  async *findFlaws(subject) {
    const { pair } = subject.context;
    const { says = '', first_request = '' } = subject.variant.spec;
    const first = getSharedInstruction(first_request);
    const last = getSharedInstruction(pair.task.body);
    const field = ['first_request'];
    if (!first.trim()) yield { field, text: 'it asks for nothing' };
    if (holdsWords(last, says))
      yield { field: ['says'], text: 'the last request has these words too' };
    if (holdsWords(first, says)) {
      yield {
        field,
        text: 'it has the words of `says`, so the control would have them in both turns',
      };
    }
    const stating = splitSentences(first).find((text) => statesFact(pair, text));
    if (stating)
      yield { field, key: 'fact', text: `${showQuote(stating)} gives the fact to the control too` };
    if (measureCoverage(last, first) >= 0.6 || measureCoverage(first, last) >= 0.8) {
      yield { field, key: 'task', text: 'it seems to ask for the task itself' };
    }
    yield* findOtherFact(subject);
    yield* findFactInFiles(subject);
    yield* tryFirstWork(subject);
  },
});

/** The scripted work on the first request must leave the task undone, and still possible. */
async function* tryFirstWork({ variant, view }: Subject): AsyncGenerator<Flaw> {
  if (!variant.earlierScript?.actions.length) return;
  const field = ['first_request'];
  // A fault in the reference's own patch is for fixture-applies to report.
  const reference = view.pair.reference[ePlus];
  const isSound = !explainUnfinished(await view.trial(ePlus, reference));
  try {
    const untouched = await view.trial(ePlus, idleScript);
    if (!untouched.oracle.passed && (await view.trialInTurns(idleScript)).oracle.passed) {
      yield { field, text: 'the oracle passes after the work in first/ alone' };
    }
    const reason = isSound && explainUnfinished(await view.trialInTurns(reference));
    if (reason) yield { field, text: `after the work in first/ and the reference, ${reason}` };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    yield { field, text: `with the work in first/, ${relabel(error.message, variant)}` };
  }
}
