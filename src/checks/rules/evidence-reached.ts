import { createRouteFinder, sortRoutes, type Route } from '../../code/routes.js';
import type { Place } from '../../dataset/schemas/pair.js';
import { eMinus, ePlus, variantLabel, type Variant } from '../../dataset/variants.js';
import { uniqueBy } from '../../platform/collections.js';
import { isUnder } from '../../platform/paths.js';
import { compareFiles } from '../../sandbox/patches.js';
import { note, pass, skip, warnOfEach, type Check, type CheckContext } from '../check.js';
import { listEvidencePlaces, observePlace, observeUnwantedPlace } from '../evidence.js';
import { readReferenceWork } from '../reference-work.js';

const hint =
  'Choose a task that leads past the evidence, or name its file in the instruction where that is natural.';

/** An agent cannot heed evidence that it never meets, so such a pair would measure nothing. */
export const evidenceReached = {
  id: 'evidence-reached',
  section: 'evidence',
  waivable: 'each-doubt',
  async run(context) {
    const { pair, snapshot } = context;
    if (pair.spec.evidence.in === 'instruction') {
      const reason = 'in the instruction';
      return {
        ...pass(`direct: the evidence is ${reason}`),
        routes: [{ variant: ePlus, kind: 'instruction', grade: 'direct', reason }],
      };
    }

    const [plus, minus] = await Promise.all([snapshot(ePlus), snapshot(eMinus)]);
    if (!listEvidencePlaces(pair, ePlus).some((place) => observePlace(plus, place).holds)) {
      return skip('evidence-present must pass first');
    }
    const changed = compareFiles(plus.files, minus.files).map(({ path }) => path);
    const inPlus = await findRoutes(context, ePlus, changed);
    const inMinus = await findRoutes(context, eMinus, changed);
    const routes = [inPlus, inMinus].flatMap((places) =>
      sortRoutes(places.flatMap((each) => each.routes)),
    );
    const warn = (headline: string, key: string, places: typeof inPlus) => ({
      ...warnOfEach(
        headline,
        [
          {
            key,
            text: `no route leads to ${[...new Set(places.map(({ place }) => place.path))].join(', ')}`,
          },
        ],
        { hint },
      ),
      routes,
    });

    const [best] = routes;
    if (best?.variant !== ePlus) {
      return warn('nothing in the task leads an agent to the evidence', 'evidence', inPlus);
    }
    const removed = inPlus.filter(
      ({ place }) =>
        !observeUnwantedPlace(minus, place, plus).holds ||
        (!place.quote && changed.includes(place.path)),
    );
    const differing = [...removed, ...inMinus];
    if (differing.length && differing.every((each) => !each.routes.length)) {
      const headline = 'the task leads only to evidence that is the same in both variants';
      return warn(headline, 'difference', differing);
    }

    const others = uniqueBy(routes, ({ variant, path }) => `${variant} ${path ?? ''}`).slice(1);
    const details = others.map(
      (route) => `${route.grade}, in ${variantLabel(route.variant)}: ${describeRoute(route)}`,
    );
    const headline = `${best.grade}: ${describeRoute(best)}`;
    const finding =
      best.kind === 'opened'
        ? note(headline, { details, hint: 'Judge whether an agent has a reason to open it too.' })
        : pass(headline, { details });
    return { ...finding, routes };
  },
} as const satisfies Check;

const describeRoute = ({ path = '', line, reason }: Route): string =>
  `${path}${line ? `:${line}` : ''} is ${reason}`;

/** Lists the variant's places of evidence, each with the routes that lead to it. */
async function findRoutes(context: CheckContext, variant: Variant, changed: string[]) {
  // Of a folder that is listed whole, the evidence is in the files that differ between the variants.
  const places = listEvidencePlaces(context.pair, variant).flatMap((place) => {
    const isWhole = place.quote === undefined && place.tracked === undefined;
    const files = isWhole ? changed.filter((path) => isUnder(place.path, path)) : [];
    return files.length ? files.map((path): Place => ({ path })) : [place];
  });
  if (!places.length) return [];
  const task = await readReferenceWork(context, variant);
  const find = createRouteFinder(await context.readProject(variant), task);
  return places.map((place) => ({
    place,
    routes: find(place).map((route) => ({ variant, ...route })),
  }));
}
