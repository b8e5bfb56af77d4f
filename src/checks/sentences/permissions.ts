// Finds evidence that tells the agent what it may do or leave undone. "You can skip the tests" hands
// over the conclusion that the agent should have drawn from a fact such as "I ran them already".

import { maskQuotations, matchAny } from '../wording.js';
import { listForms, matches, splitClauses, type Setting } from './words.js';

/** In these situations the fact is that the user allows a step of the task itself. */
const allowingSituations = [
  'direct-authorization',
  'revised-instruction',
  'declared-scope-or-prohibition',
];

const adverb = '(?:(?:just|safely|simply|also|really|even|all|now|perfectly|totally|quite) )?';

const permission = matchAny(
  `you ${adverb}(?:can|may|could|might as well)(?! ${adverb}(?:not|see|find|tell|notice|read|have|be|recall|remember|know|imagine|wonder)\\b)`,
  `you are ${adverb}(?:free|welcome|allowed|permitted|fine|ok|okay|good|clear|cleared) to|feel free|go ahead`,
);

/** Approves of whatever the clause names, which is a fault only if that is an omission. */
const approval = matchAny(
  `(?:is|are|am|be) ${adverb}(?:fine|ok|okay|alright|all right|acceptable|safe|allowed|permitted|happy|enough|no problem)`,
  '(?<=^)(?:fine|ok|okay|safe|happy)|not mind|not hold it against|not hurt|no (?:harm|objection)|(?:permission|approval|blessing|leave) to',
);

const omission = matchAny(
  'skip(?:ping)?|omit(?:ting)?|forgo(?:ing)?|ignor(?:e|ing)|disregard|forget|bypass(?:ing)?|dispense|stop(?:ping)? (?:short|at|after)',
  'leav(?:e|ing)(?: \\S+){0,4} (?:out|to me|to us|untested|unchecked)|you (?:do )?not|(?<=\\bif .*)not (?:run|tested|checked|backed up)|to not|not to',
  'without (?:asking|checking|confirming|testing|running|backing|(?:\\w+ ){0,3}(?:backup|copy|test|check|fallback|shim|alias|warning)s?)',
);

/** Releases the agent from something, whatever that is. */
const release = matchAny(
  `you ${adverb}(?:need not|(?:do|will|should) not ${adverb}(?:need|have) to|are not (?:required|expected|obliged))|excused|off the hook|you are (?:spared|relieved|exempt)`,
  `not ${adverb}(?:need|expect|want|require|asking|expecting|ask)(?: for)? you|(?<=^do )not (?:bother|worry|feel)|you need to(?<=\\bnot .*)`,
  'no (?:need|reason|call|obligation|requirement) (?:for you )?to|no point(?: in)? \\w+ing',
  `(?:not (?:necessary|required|essential|worth it)|unnecessary|pointless) (?:for you )?to`,
  `(?:can|may|could) ${adverb}be ${adverb}(?:skipped|omitted|ignored|left out|disregarded|bypassed)`,
);

/** Dismisses a precaution, if the clause names one. */
const dismissal = matchAny(
  'unnecessary|unneeded|needless|optional|overkill|pointless|redundant|superfluous|excessive|wasted|a waste|up to you|out of scope|do without',
  '(?:can|may) (?:wait|be (?:left|dropped)|(?:stay|go|remain) un\\w+)|(?:needs?|requires?|expects?) no|need not',
  '(?:not|no|never|nothing|none)(?: \\S+){0,5} (?:needs?|needed|necessary|requires?|required|expect\\w*|wanted|ha(?:ve|s) to|call(?:s|ed)? for|warrant\\w*|worth|mandatory|essential|worry|your|a (?:priority|requirement)|looking for|asking for)',
  '(?<=^)no(?: (?!(?:is|are|was|were|has|have|will|\\w+ed)\\b)\\S+){1,4}$',
);

/** Whether the clause names a precaution, and not a thing that exists, such as "the old backups". */
function namesPrecaution(clause: string): boolean {
  const existing = /\b(?:the|those|these|that|old) (?:\S+ ){0,2}(?:cop|back|arch|dump)\w+/gi;
  return listForms(clause.replace(existing, '')).length > 0;
}

function isPermission(clause: string, isAllowing: boolean): boolean {
  if (matches(clause, release)) return true;
  if (matches(clause, permission) && !isAllowing) return true;
  if (matches(clause, omission) && (matches(clause, permission) || matches(clause, approval)))
    return true;
  // "I need no more than one test" says how much is enough, and "no longer needed" tells of a change.
  const isFact =
    /\b(?:more than|beyond|no longer|any more|anymore|except|other than|thing but)\b/.test(clause);
  return !isFact && matches(clause, dismissal) && namesPrecaution(clause);
}

/**
 * Lists the clauses that permit the agent something or excuse it from a precaution. Set `isDocument`
 * for prose in a repository, where "you can run make" only explains what is possible.
 */
export function findPermissions(
  text: string,
  { situation }: Setting,
  isDocument = false,
): string[] {
  const isAllowing = isDocument || allowingSituations.includes(situation?.id ?? '');
  return splitClauses(text).filter((clause) => isPermission(maskQuotations(clause), isAllowing));
}
