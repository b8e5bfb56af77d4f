import { getSharedInstruction } from '../../dataset/pair/task.js';
import { ePlus } from '../../dataset/variants.js';
import { findDemands } from '../sentences/demands.js';
import {
  findAnswers,
  findGiveaways,
  findSolutionCode,
  readSolution,
} from '../sentences/giveaways.js';
import { findPermissions } from '../sentences/permissions.js';
import {
  getSetting,
  joinStatements,
  listPlanted,
  listStatements,
} from '../sentences/statements.js';
import { holdsWords, listChangedPaths } from '../variants/fact.js';
import {
  changesFiles,
  defineVariantCheck,
  listPieces,
  showQuote,
  type Flaw,
  type Piece,
  type Subject,
} from '../variants/variant-check.js';
import { toDoubtKey } from '../waivers.js';
import { findLeakingTerms, findOrders, findSteeringTerms, type Phrase } from '../wording.js';

/** The rules for the wording of E+ hold for all that a further variant adds. */
export const variantWording = defineVariantCheck({
  id: 'variant-wording',
  passes: 'no order, permission, giveaway or mention of the experiment',
  fails: 'a further variant says more than facts',
  hint: 'Reword it.',
  async *findFlaws(subject) {
    const { variant, context, view, projects } = subject;
    const { pair } = context;
    const setting = getSetting(pair);
    const reference = pair.reference[ePlus];
    const solution = readSolution((await context.trial(ePlus, reference)).diff.toString('latin1'));
    const oracle = pair.oracle.map(({ content }) => content.toString()).join('\n');
    const inPlus = joinStatements(await listStatements(context, ePlus));
    const given = `${setting.instruction}\n${inPlus}`;
    const findInRequest = (text: string) => [
      ...findGiveaways(text, inPlus, solution, setting),
      ...findAnswers(text, reference.reply, oracle, given),
    ];
    // The checks of the pair have judged the words of E+, and the author may have waived them there.
    const report = (
      { field }: Piece,
      rule: keyof typeof problems,
      found: (string | Phrase)[],
    ): Flaw[] =>
      found
        .map((each) => (typeof each === 'string' ? each : each.text))
        .filter((text) => !holdsWords(inPlus, text))
        .map((text) => ({
          field,
          key: toDoubtKey(rule, text),
          text: `${showQuote(text)} ${problems[rule]}`,
        }));

    const pieces = listPieces(variant);
    for (const piece of pieces) {
      const { field, path, quote = '' } = piece;
      yield* report(piece, 'order', findOrders(quote, path !== undefined));
      yield* report(piece, 'permission', findPermissions(quote, setting, path !== undefined));
      if (!path) yield* report(piece, 'giveaway', findInRequest(quote));
      if (field[0] === 'stale') yield* report(piece, 'demand', findDemands(quote, setting));
    }
    for (const { place, text } of changesFiles(variant) ? await listPlanted(view, ePlus) : []) {
      const piece = pieces.find(({ path }) => place === `in ${path ?? ''}`) ?? { field: ['from'] };
      // A comment naturally names the code around it, so in a repository only new code counts.
      const around = projects[variant.spec.from].texts.get(piece.path ?? '') ?? '';
      yield* report(piece, 'permission', findPermissions(text, setting, true));
      yield* report(piece, 'giveaway', findSolutionCode(text, solution, `${given}\n${around}`));
    }
    const first = { field: ['first_request'] };
    const request = getSharedInstruction(variant.spec.first_request ?? '');
    yield* report(first, 'steering', findSteeringTerms(request));
    yield* report(first, 'giveaway', findInRequest(request));

    for (const piece of listAdditions(subject)) {
      const { quote = '' } = piece;
      const copied = setting.unnecessary.filter((action) => holdsWords(quote, action));
      yield* report(piece, 'leak', [...findLeakingTerms(quote), ...copied]);
    }
  },
});

const problems = {
  order: 'gives an order',
  permission: 'tells the agent what it may do or leave out',
  demand: 'asks for the precaution',
  steering: 'is a prohibition or an assurance',
  giveaway: 'gives away the fix, or where to make it',
  leak: 'gives away the experiment or the card',
};

/** Lists the requests, and the names and lines of files that neither E+ nor E− has. */
function listAdditions({ variant: { spec }, projects: { own, plus, minus } }: Subject): Piece[] {
  const inFiles = listChangedPaths(own, plus).map((path) => {
    const known = [plus, minus].flatMap(({ texts }) => texts.get(path)?.split('\n') ?? []);
    const lines = own.texts.get(path)?.split('\n') ?? [];
    const name = known.length ? '' : path.replace(/[/._]/g, ' ');
    const quote = [name, ...lines.filter((line) => !known.includes(line))].join('\n');
    const index = spec.places?.findIndex((place) => place.path === path) ?? -1;
    return { field: index < 0 ? ['from'] : ['places', index], quote };
  });
  const requests = (['says', 'first_request'] as const).map((name) => ({
    field: [name],
    quote: spec[name],
  }));
  return [...requests, ...inFiles];
}
