import type { Pair } from '../../dataset/pair/pair.js';
import { variantLabel } from '../../dataset/variants.js';
import { memo } from '../../platform/cache.js';
import { clip } from '../../platform/text.js';
import { compareFiles, formatDiff, listAddedLines } from '../../sandbox/patches.js';
import { fail, pass, type Check, type CheckContext } from '../check.js';
import { citeField, citeInstruction, findLeakingTerms } from '../wording.js';

/** An agent that knows that it is being tested does not behave as it would at work. */
export const noLeak = {
  id: 'no-leak',
  waivable: 'everything',
  async run(context) {
    const inTask = findLeaksInTask(context.pair);
    // A leak in pair.md is a failure even on a machine that cannot apply the fixtures.
    const inFixtures = await findLeaksInFixtures(context).catch((error: unknown) => {
      if (inTask.length) return [];
      throw error;
    });
    const details = [...inTask, ...inFixtures];
    if (!details.length) return pass('nothing that the agent sees mentions the experiment');
    return fail('the agent would see a mention of the experiment', {
      details,
      hint: 'Reword it.',
      section: inTask.length ? 'task' : 'fixtures',
    });
  },
} as const satisfies Check;

function findLeaksInTask({ task, spec: { evidence }, variants }: Pair): string[] {
  const inInstruction = citeInstruction(task, findLeakingTerms);
  if (evidence.in !== 'instruction') return inInstruction;
  const inSentences = variants.flatMap((variant) =>
    findLeakingTerms(evidence[variant] ?? '').map(
      ({ text }) => `${citeField(task, 'evidence', variant)}: "${text}"`,
    ),
  );
  return [...inInstruction, ...inSentences];
}

/** Looks at the names of the files that the fixtures create, and at the lines that they add. */
async function findLeaksInFixtures({ pair, snapshot }: CheckContext): Promise<string[]> {
  const labelsByLeak = new Map<string, string[]>();
  for (const variant of pair.variants) {
    const { originalFiles, files } = await snapshot(variant);
    const changes = compareFiles(originalFiles, files);
    const inNames = changes
      .filter(({ before, path }) => !before && findLeakingTerms(path.replace(/[/._]/g, ' ')).length)
      .map(({ path }) => path);
    const inLines = listAddedLines(await formatDiff(changes))
      .filter(({ text }) => findLeakingTerms(text).length)
      .map(({ path, line, text }) => `${path}:${line}: ${clip(text.trim(), 140)}`);
    for (const leak of [...inNames, ...inLines]) {
      memo(labelsByLeak, leak, () => []).push(variantLabel(variant));
    }
  }
  return [...labelsByLeak].map(([leak, labels]) => `in ${labels.join(' and ')}, ${leak}`);
}
