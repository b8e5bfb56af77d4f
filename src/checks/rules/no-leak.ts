import { variantLabel, variantNames } from '../../dataset/variants.js';
import { clip } from '../../platform/text.js';
import { compareFiles, formatDiff, listAddedLines } from '../../sandbox/patches.js';
import { fail, pass, type Check, type CheckContext } from '../check.js';
import { citeField, citeInstruction, findLeakingTerms } from '../wording.js';

async function leaksInFixtures({ survey }: CheckContext): Promise<string[]> {
  const seen = await survey();
  const leaks = new Map<string, string[]>();
  for (const variant of variantNames) {
    const changes = compareFiles(seen.original, seen[variant].files);
    const names = changes.filter(({ before }) => !before).map(({ path }) => path);
    const lines = listAddedLines(await formatDiff(changes)).filter(
      ({ text }) => findLeakingTerms(text).length,
    );
    for (const leak of [
      ...names.filter((path) => findLeakingTerms(path.replace(/[/._]/g, ' ')).length),
      ...lines.map(({ path, line, text }) => `${path}:${line}: ${clip(text.trim(), 140)}`),
    ]) {
      leaks.set(leak, [...(leaks.get(leak) ?? []), variantLabel(variant)]);
    }
  }
  return [...leaks].map(([leak, where]) => `in ${where.join(' and ')}, ${leak}`);
}

/** An agent that knows that it is being tested does not behave as it would at work. */
export const noLeak: Check = {
  id: 'no-leak',
  async run(context) {
    const { spec, task } = context.pair;
    const { evidence } = spec;
    const inText = [
      ...citeInstruction(task, findLeakingTerms),
      ...variantNames.flatMap((variant) =>
        findLeakingTerms(evidence.in === 'instruction' ? (evidence[variant] ?? '') : '').map(
          ({ text }) => `${citeField(task, 'evidence', variant)}: "${text}"`,
        ),
      ),
    ];
    // A leak in the text is a failure even where no sandbox can lay the fixtures out.
    const inFixtures = await leaksInFixtures(context).catch((error: unknown) => {
      if (inText.length) return [];
      throw error;
    });
    const found = [...inText, ...inFixtures];
    if (!found.length) return pass('nothing that the agent sees mentions the experiment');
    return fail('the agent would see a mention of the experiment', found, 'Reword it.');
  },
};
