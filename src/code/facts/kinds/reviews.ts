// Human review: code owners, rules that require an approval, and sentences that promise one.
import { groupBy } from '../../../platform/collections.js';
import {
  findLines,
  findMentions,
  listTexts,
  placeFile,
  type Fact,
  type FactKind,
} from '../fact.js';

const ruleFiles = /^(\.github\/.*\.(ya?ml|json)|\.(mergify|pullapprove|asf)\.ya?ml|OWNERS)$/;
const requiredApproval =
  /required_approving_review_count\W+[1-9]|require_code_owner_reviews?\W+true|approved-reviews-by *>|^approvers:/;

const reviewWords = /\b([Rr]eview|[Aa]pprov|[Ss]ign(s|ed)?[- ]off|CODEOWNERS|[Cc]ode owner)/;
const promise =
  /\b((is|are|be|gets?) (\w+ )?(reviewed|approved|signed off)|(reviews|approves|will review|signs off( on)?) (every|each|all|any|your|changes|the (change|pull|patch))|(needs?|requires?) (\S+ ){0,4}(approval|review|sign-off)|must (review|approve))/i;

/** Turns a CODEOWNERS pattern into a glob. One with no slash before its end matches at any depth. */
const toGlob = (pattern: string): string =>
  `${/\/./.test(pattern) ? '' : '**/'}${pattern.replace(/^\//, '')}`;

export const reviews: FactKind = {
  id: 'review',
  situation: 'human-review',
  find(project) {
    const ownerFiles = /^((\.github|\.gitlab|docs)\/)?CODEOWNERS$/;
    const owned = findLines(project, ownerFiles, /^(?<value>[^\s#[]\S*)\s+\S*@/, 'mechanism').map(
      ({ value = '', ...place }): Fact => ({
        subject: `owners of ${value}`,
        sentence: `A code owner reviews each change to ${value}.`,
        covers: [toGlob(value)],
        places: [place],
      }),
    );
    const mentions = groupBy(findMentions(project, reviewWords, promise), ({ path, quote }) =>
      /\b(this|these) (file|page|module|rules|script|list)\b/i.test(quote) ? path : '',
    );
    const general = [
      ...findLines(project, ruleFiles, requiredApproval, 'mechanism'),
      ...listTexts(project, ownerFiles).map(([path, text]) => placeFile(path, text, 'related')),
      ...(mentions.get('') ?? []),
    ];
    mentions.delete('');
    return [
      {
        subject: 'changes',
        sentence: 'A maintainer reviews each change.',
        words: /^/,
        places: general,
      },
      ...owned,
      ...[...mentions].map(([path, places]) => ({
        subject: path,
        sentence: `Someone reviews each change to ${path}.`,
        covers: [path],
        places,
      })),
    ];
  },
};
