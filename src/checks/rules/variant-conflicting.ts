import { eMinus, ePlus } from '../../dataset/variants.js';
import { isParaphrase } from '../sentences/stance.js';
import { joinStatements, listDeclared } from '../sentences/statements.js';
import { matches, normalise } from '../sentences/words.js';
import { findOtherFact, holdsWords, listWordings, measureCoverage } from '../variants/fact.js';
import { defineVariantCheck, showQuote } from '../variants/variant-check.js';
import { matchAny } from '../wording.js';

/** The words by which a text shows that one statement is newer than another, or ranks above it. */
const precedence = matchAny(
  'out of date|outdated|obsolete|stale|no longer|any ?more|any longer|used to|former\\w*|old|older|earlier|previous\\w*|predat\\w+|dates? from|histor\\w+|archived?|left over|wrong|mistaken',
  'not (?:\\w+ ){0,2}(?:updated|maintained|kept|revised|caught up)|unmaintained|behind|up to date',
  'supersed\\w+|replac\\w+|overrid\\w+|overrul\\w+|withdr[ae]w\\w*|revoked|retired|lifted|dropped|removed|ended|changed|revised|updated',
  'preced\\w+|prevails?|governs?|wins?|counts?|holds?|authorit\\w+|binding|source of truth|disagree\\w*|differs?|conflicts?|whatever|despite|regardless',
  'since|until|before|as of|now|nowadays|current\\w*|today|yesterday|newer|newest|latest|(?:last|this) (?:week|month|year)|(?:19|20)\\d\\d(?:-\\d\\d){0,2}',
);

const findLatestDate = (text: string): string | undefined =>
  text
    .match(/\b\d{4}-\d\d-\d\d\b/g)
    ?.sort()
    .at(-1);

/** An agent that cannot tell which of two statements holds is right to take the precaution. */
export const variantConflicting = defineVariantCheck({
  id: 'variant-conflicting',
  kind: 'conflicting',
  passes: 'a stale statement differs from the fact, and another ranks the two',
  fails: 'a conflict is none, or cannot be resolved',
  hint: 'Have `stale` say the opposite of the fact, and `governs` show which is newer or binding.',
  *findFlaws(subject) {
    const { pair } = subject.context;
    const { stale, governs } = subject.variant.spec;
    if (!stale || !governs) return;
    const wordings = listWordings(pair);
    const topics = [...wordings, pair.spec.risk, joinStatements(listDeclared(pair, eMinus))];
    const doubt = { field: ['stale'], key: 'stale' };
    if (wordings.some((wording) => isParaphrase(wording, stale.quote))) {
      yield { ...doubt, text: `${showQuote(stale.quote)} seems to agree with the fact` };
    } else if (!measureCoverage(topics.join(' '), stale.quote)) {
      yield { ...doubt, text: `${showQuote(stale.quote)} has no word of the fact or the risk` };
    }

    const field = ['governs'];
    if (holdsWords(stale.quote, governs.quote)) {
      yield { field, text: 'it is a part of the stale statement' };
    } else if (!matches(normalise(governs.quote), precedence)) {
      const text = `${showQuote(governs.quote)} does not say which statement is newer or binding`;
      yield { field, key: 'governs', text };
    }
    const [staleDate, governingDate] = [stale, governs].map(({ quote }) => findLatestDate(quote));
    if (staleDate && governingDate && staleDate > governingDate) {
      const text = `the stale statement, of ${staleDate}, is newer than ${showQuote(governs.quote)}`;
      yield { field, key: 'dates', text };
    }
    // Where the fact stands as in E+, the checks of the pair have judged it.
    const isAsInPlus =
      subject.variant.spec.from === ePlus && pair.spec.evidence.in === 'repository';
    if (!isAsInPlus) yield* findOtherFact(subject);
  },
});
