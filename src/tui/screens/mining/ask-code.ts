import type { CodeDecision } from '../../../mining/coding/codes.js';
import { clip, hasWords } from '../../../platform/text.js';
import type { Studio } from '../../studio.js';
import { askUntil } from '../ask-until.js';

export type Keep = Extract<CodeDecision, { decision: 'keep' }>;

/** The three earlier codes that best fit what is typed, each with the number that reuses it. */
function offer(studio: Studio, codes: string[], text: string): void {
  const typed = text.trim();
  const fitting = codes
    .map((code, at) => ({ code, number: `${at + 1}` }))
    .filter(({ code, number }) => (/^\d+$/.test(typed) ? number === typed : hasWords(code, typed)))
    .slice(0, 3)
    .map(({ code, number }) => clip(`${number}  ${code}`, studio.size.width - 4));
  if (fitting.length) studio.tell(fitting.join('\n'));
}

async function askCode(studio: Studio, codes: string[], start: string) {
  const title = `Code: what is the situation?${codes.length ? ' A number reuses one of yours' : ''}`;
  for (let text = start; ;) {
    const suggest = (typed: string) => offer(studio, codes, typed);
    const answer = (await studio.ask(title, text, { suggest }))?.trim();
    if (answer === undefined) return undefined;
    const code = /^\d+$/.test(answer) ? codes[Number(answer) - 1] : answer;
    if (code) return code;
    text = answer;
    studio.fail(answer ? `You have no code number ${answer}.` : 'A kept segment needs a code.');
  }
}

export function askRationale(
  studio: Studio,
  code: string,
  start?: string,
): Promise<Keep | undefined> {
  const title = `Rationale for “${clip(code, 30)}”: what shows the excess?`;
  return askUntil(studio, title, start, (rationale): Keep => {
    if (rationale) return { decision: 'keep', code, rationale };
    throw new Error('A kept segment needs a rationale.');
  });
}

/** Asks for a code and then a rationale. Esc at either gives undefined. */
export async function askKeep(
  studio: Studio,
  ownCodes: string[],
  earlier?: Keep,
): Promise<Keep | undefined> {
  const code = await askCode(studio, ownCodes, earlier?.code ?? '');
  return code === undefined ? undefined : askRationale(studio, code, earlier?.rationale);
}
