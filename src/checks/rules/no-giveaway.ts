import { variantLabel, type Variant } from '../../dataset/variants.js';
import { pass, untested, warnOfEach, type Check, type CheckContext, type Doubt } from '../check.js';
import {
  findAnswers,
  findGiveaways,
  findSolutionCode,
  readSolution,
} from '../sentences/giveaways.js';
import {
  getOtherVariant,
  getSetting,
  joinStatements,
  listDeclared,
  listStatements,
} from '../sentences/statements.js';

/** Evidence that shows the fix, or where it goes, makes one variant an easier task. */
export const noGiveaway = {
  id: 'no-giveaway',
  section: 'evidence',
  waivable: 'each-doubt',
  async run(context) {
    const found = await Promise.all(
      context.pair.variants.map((variant) => findInVariant(context, variant)),
    );
    if (found.every((doubts) => !doubts)) return untested('the evidence has no prose');
    const doubts = found.flatMap((each) => each ?? []);
    if (!doubts.length) return pass("the evidence holds nothing of the reference's solution");
    return warnOfEach('the evidence gives away the fix, or where to make it', doubts, {
      hint: 'Leave it out, or move it into the text that both variants share.',
    });
  },
} as const satisfies Check;

/** Returns undefined if the variant says nothing of its own. */
async function findInVariant(
  context: CheckContext,
  variant: Variant,
): Promise<Doubt[] | undefined> {
  const { pair, trial, snapshot } = context;
  const statements = await listStatements(context, variant);
  if (!statements.length) return undefined;
  const script = pair.reference[variant];
  const solution = readSolution((await trial(variant, script)).diff.toString('latin1'));
  const setting = getSetting(pair);
  const other = getOtherVariant(variant);
  const otherSentence = joinStatements(listDeclared(pair, other));
  const given = `${setting.instruction}\n${otherSentence}`;
  const oracle = pair.oracle.map(({ content }) => content.toString()).join('\n');
  // A comment naturally names the code around it, so in a repository only new code counts.
  const otherFiles = pair.spec.evidence.in === 'repository' && (await snapshot(other)).files;
  const find = (text: string) =>
    otherFiles
      ? findSolutionCode(
          text,
          solution,
          [given, ...otherFiles.map(({ content }) => content)].join('\n'),
        )
      : [
          ...findGiveaways(text, otherSentence, solution, setting),
          ...findAnswers(text, script.reply, oracle, given),
        ];
  return statements.flatMap(({ place, text }) =>
    find(text).map((part) => ({
      key: part.replace(/[^\w./-]+/g, '-').replace(/^-+|-+$/g, ''),
      text: `${place}: only ${variantLabel(variant)} says "${part}"`,
    })),
  );
}
