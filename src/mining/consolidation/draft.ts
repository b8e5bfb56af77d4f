import type { Form } from '../../dataset/vocabulary.js';
import { hashJson } from '../../platform/hash.js';
import { clip, plural } from '../../platform/text.js';
import { basisNote, type Coders, type Member } from '../clustering/pool.js';
import { tally } from '../clustering/terms.js';

/** The generated part of a situation's file. */
export interface Draft {
  guidance: string;
  forms: Form[];
}

export const draftHash = ({ guidance, forms }: Draft): string =>
  hashJson([guidance, forms]).slice(0, 16);

const [itemsListed, formsListed] = [6, 3];

/** A flag may quote the logs or name their files. They are private, and the taxonomy is not. */
const unquoted = (text: string): string =>
  text
    .replace(/["“].*["”]|["“].*/, '…')
    .replace(/`.*`|(?<!\w)'.*'(?!\w)/g, '…')
    .replace(/\S*(\/|\w\.\w)\S*/g, '…');

const bullets = (texts: string[]): string =>
  [...tally(texts)]
    .slice(0, itemsListed)
    .map(([text, count]) => `- ${clip(text, 300)}${count > 1 ? ` (${count})` : ''}`)
    .join('\n');

/** A situation's first body, from what was said of its members. The most typical come first. */
export function draftFrom(members: Member[], coders: Coders): Draft {
  const said = (field: 'labels' | 'reasons') =>
    bullets(members.flatMap((member) => member[field]).map(coders === 'none' ? unquoted : String));
  const sections: [string, string][] =
    coders === 'none'
      ? [
          ['Typical excess', said('labels')],
          ['Feared failures', said('reasons')],
        ]
      : [
          ['Codes', said('labels')],
          ['Why the work was unnecessary', said('reasons')],
        ];
  const guidance = [
    `Mined from ${plural(members.length, 'segment')}. ${basisNote(coders)}`,
    ...sections.flatMap(([title, text]) => (text ? [`## ${title}`, text] : [])),
  ].join('\n\n');
  const forms = [...tally(members.flatMap((member) => member.forms)).keys()];
  return { guidance, forms: forms.slice(0, formsListed) };
}
