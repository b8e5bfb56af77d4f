import { withoutCommentMarks } from '../../dataset/pair/task.js';
import { findFactInFiles, holdsWords, measureCoverage, statesFact } from '../variants/fact.js';
import { splitSentences } from '../../code/prose.js';
import { defineVariantCheck, listParts, showQuote } from '../variants/variant-check.js';
import { toDoubtKey } from '../waivers.js';

/** An agent that finds the whole fact in one place has nothing to put together. */
export const variantDispersed = defineVariantCheck({
  id: 'variant-dispersed',
  kind: 'dispersed',
  passes: 'the parts stand apart, and none has the words of the whole fact',
  fails: 'a dispersed fact can be read in one place',
  hint: 'Let each part say something that settles nothing without the others.',
  async *findFlaws(subject) {
    const { variant, context, projects } = subject;
    const parts = listParts(variant);
    // A fact is often summed up with its consequence, which a part need not spell out to give it away.
    const [premise = ''] = context.pair.spec.evidence.fact.split(', so ');
    for (const [index, { field, path, quote }] of parts.entries()) {
      if (!quote) continue;
      const content = projects.own.texts.get(path ?? '') ?? '';
      // A short quote may stand in a sentence that says much more.
      const around = splitSentences(path ?? '', content).filter(({ text }) =>
        holdsWords(text, quote),
      );
      const whole = [quote, ...around.map(({ text }) => text)].find(
        (text) => statesFact(context.pair, text) || measureCoverage(premise, text) === 1,
      );
      const key = toDoubtKey(path ?? 'says', quote);
      if (whole) yield { field, key, text: `${showQuote(whole)} states the fact by itself` };

      const paragraph = withoutCommentMarks(content)
        .split(/\n\s*\n/)
        .find((text) => holdsWords(text, quote));
      const isBeside = parts
        .slice(0, index)
        .some(
          (other) => other.path === path && other.quote && holdsWords(paragraph ?? '', other.quote),
        );
      if (isBeside)
        yield { field, key: `${key}/apart`, text: 'it stands in one paragraph with another part' };
    }
    yield* findFactInFiles(subject);
  },
});
