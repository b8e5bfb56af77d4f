// The commands that add and remove a pair's further variants: pair vary and pair unvary.
import { parsePlace } from '../../authoring/evidence.js';
import { removeVariant, varyPair, type Varied } from '../../authoring/varying/vary-pair.js';
import { TrustError } from '../../dataset/consent.js';
import { selectPairs } from '../../dataset/pair/selection.js';
import { furtherKinds, variantNames } from '../../dataset/variants.js';
import { InputError } from '../../platform/errors.js';
import { renderWarning } from '../../views/blocks.js';
import { renderVaried } from '../../views/further.js';
import { argument, defineCommand, flag, repeatableFlag, required } from '../command.js';
import { agentLoopFlags, pairArgument } from '../flags.js';

export const pairVaryCommand = defineCommand({
  name: 'vary',
  description: 'propose a further variant for each pair, and check it',
  args: { patterns: argument('<pair...>', 'ids or globs') },
  flags: {
    kind: required(flag('--kind <kind>', 'how it gives the fact', { choices: furtherKinds })),
    name: flag('--name <name>', 'its name (default: the kind)'),
    says: flag('--says <sentence>', 'your own sentence for the fact'),
    request: flag('--request <text>', 'for earlier, your own first request'),
    places: repeatableFlag('--place <path[: text]>', 'where the fact, or a part of it, stands'),
    stale: flag('--stale <path: text>', 'for conflicting, the outdated statement'),
    governs: flag('--governs <path: text>', 'for conflicting, what shows that the fact holds'),
    from: flag('--from <variant>', 'start from its files as they are', { choices: variantNames }),
    keep: flag('--keep', 'keep it even if the checks find something, or it is unfinished'),
    template: flag('--template', 'ask no model', { conflicts: ['--model'] }),
    ...agentLoopFlags,
  },
  async run({ args, options, dataset, progress }) {
    const { places, stale, governs } = options;
    const words = {
      places: places?.map(parsePlace),
      stale: stale === undefined ? undefined : parsePlace(stale),
      governs: governs === undefined ? undefined : parsePlace(governs),
    };
    const ids = selectPairs(dataset, args.patterns);
    const variants: Varied[] = [];
    const refused: { id: string; reason: string }[] = [];
    for (const id of ids) {
      try {
        variants.push(await varyPair(dataset, id, { ...options, ...words, ...progress }));
      } catch (error) {
        if (ids.length === 1 || !(error instanceof InputError) || error instanceof TrustError) {
          throw error;
        }
        refused.push({ id, reason: error.message });
      }
    }
    const hasPassed = !refused.length && variants.every(({ status }) => status === 'passed');
    return {
      data: { variants, refused },
      render: () => [
        ...variants.flatMap((varied) => [...renderVaried(varied), '']),
        ...refused.map(({ id, reason }) => renderWarning(`${id} gets none: ${reason}`)),
      ],
      status: hasPassed ? 'fine' : 'failed',
    };
  },
});

export const pairUnvaryCommand = defineCommand({
  name: 'unvary',
  description: 'take a further variant out of a pair, and keep it under .paranoia/',
  args: { pair: pairArgument, name: argument('<name>', "the variant's name") },
  run({ args, dataset }) {
    const data = removeVariant(dataset, args.pair, args.name);
    return {
      data,
      render: () => [`${data.id} no longer has ${data.name}. It is in ${data.kept}.`],
    };
  },
});
