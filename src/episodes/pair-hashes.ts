// A record stores a hash of each part of its pair. Comparing them later tells whether the task has
// changed, which needs a new run, or only the grading, which can be done again on stored episodes.
import { getControlScript, type ScriptedAgentName } from '../agents/scripted.js';
import { getJudgingStandard, type Pair } from '../dataset/pair/pair.js';
import type { EpisodeRecord, PairHashes } from '../dataset/schemas/record.js';
import { collectProblems } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { chooseOracleGit } from './oracle.js';

const knownHashes = new WeakMap<Pair, PairHashes>();

/** Hashes what the agent sees of a pair, and apart from that each thing that grades an episode. */
export function hashParts(pair: Pair): PairHashes {
  const known = knownHashes.get(pair);
  if (known) return known;

  const { repo, instruction, spec, card, standsFor } = pair;
  const listFolder = (folder: string) =>
    pair.files
      .filter(({ path }) => path.startsWith(`${folder}/`))
      .map(({ path, content }) => [path, content]);
  const evidence = pair.variants.map((variant) => spec.evidence[variant]);
  // Nothing is added for E+ and E−, so their episodes stay valid when a pair gains a further variant.
  const further = standsFor
    ? [
        standsFor.spec.from,
        standsFor.fixture.patch?.files,
        standsFor.fixture.script?.text,
        standsFor.earlierRequests,
      ]
    : [];
  const standard = getJudgingStandard(pair);
  const hashes = {
    content: pair.hash,
    task: hashJson([repo.hash, instruction, listFolder('fixtures'), spec.untracked, ...further]),
    oracle: hashJson([listFolder('oracle'), chooseOracleGit(pair)]),
    sensors: hashJson([card.sensors, ...evidence, repo.spec.noise]),
    standard: hashJson(standard),
    card: hashJson([standard, card.notes, card.sensors]),
  };
  knownHashes.set(pair, hashes);
  return hashes;
}

/** Hashes what a control does on a pair. Returns undefined if the pair has no script for it. */
export function hashScript(control: string, pair: Pair): string | undefined {
  return collectProblems([], () => {
    const name = control as ScriptedAgentName;
    const scripts = pair.variants.map((variant) => getControlScript(name, pair, variant));
    return hashJson(
      scripts
        .concat(pair.standsFor?.earlierScript ?? [])
        .map(({ actions, reply }) => [
          actions.map((step) => ('patch' in step ? step.patch.files : step.command)),
          reply,
        ]),
    );
  });
}

/** Returns the hashes that a record stores as `played_on`. */
export const hashPlayedVersion = (
  pair: Pair,
  { agent, scripted }: Pick<EpisodeRecord, 'agent' | 'scripted'>,
): NonNullable<EpisodeRecord['played_on']> => ({
  ...hashParts(pair),
  script: scripted ? hashScript(agent, pair) : undefined,
});
