// Sets a pair's two projects side by side: what was edited, and which facts stand in each of them.
import type { Place } from '../../dataset/schemas/pair.js';
import type { Project } from '../project.js';
import { listEdits, type Edit } from './edits.js';
import { factKinds, surveyFacts, topics, type FoundFact } from './kinds.js';

/** What a pair's author says of its fact. */
export interface Claim {
  situation: string;
  fact: string;
  terms: string[];
  /** The places of the evidence in E+, and those of its reversal in E−. */
  places: Place[];
  reversals: Place[];
}

export interface Contrast {
  claim: Claim;
  /** The project of E+, and that of E−. */
  before: Project;
  after: Project;
  edits: Edit[];
  /** The facts of the situation's kinds. */
  factsBefore: FoundFact[];
  factsAfter: FoundFact[];
}

/** `paths` names the files that differ. A dataset's own situation gets the kinds that its fact names. */
export async function contrastProjects(
  claim: Claim,
  before: Project,
  after: Project,
  paths: string[],
): Promise<Contrast> {
  const kinds = factKinds.filter(({ situation }) =>
    claim.situation in topics
      ? situation === claim.situation
      : paths.length && topics[situation]?.words.test(claim.fact),
  );
  const factsBefore = await surveyFacts(before, kinds);
  const factsAfter = await surveyFacts(after, kinds);
  return { claim, before, after, edits: listEdits(before, after, paths), factsBefore, factsAfter };
}
