// The commands that act on a whole pair: pair rename, pair copy, pair delete and pair restore.
import { copyPair, deletePair, renamePair, restorePair } from '../../authoring/manage-pairs.js';
import { describeRunsOfOldId } from '../../views/pair.js';
import { argument, defineCommand } from '../command.js';
import { pairArgument } from '../flags.js';

const rename = defineCommand({
  name: 'rename',
  description: 'rename a pair, with its reviews and working copies',
  args: { pair: pairArgument, name: argument('<name>', 'its new name') },
  run({ args, dataset }) {
    const data = renamePair(dataset, args.pair, args.name);
    return {
      data,
      render: () => [
        `${data.from} is now ${data.id}. Its reviews and working copies went with it.`,
        describeRunsOfOldId(data.from, data.runs),
      ],
    };
  },
});

const copy = defineCommand({
  name: 'copy',
  description: 'copy a pair, without its reviews',
  args: { pair: pairArgument, name: argument('<name>', "the copy's name, or REPO/NAME") },
  run({ args, dataset }) {
    const data = copyPair(dataset, args.pair, args.name);
    return { data, render: () => [`Copied ${data.from} to ${data.id}, without its reviews.`] };
  },
});

const remove = defineCommand({
  name: 'delete',
  description: 'take a pair out of the dataset, and keep it under .paranoia/',
  args: { pair: pairArgument },
  run({ args, dataset }) {
    const data = deletePair(dataset, args.pair);
    return {
      data,
      render: () => [
        `Deleted ${data.id}. It is kept in ${data.kept}, with its reviews and working copies.`,
        `To get it back: paranoia pair restore ${data.id}`,
        describeRunsOfOldId(data.id, data.runs),
      ],
    };
  },
});

const restore = defineCommand({
  name: 'restore',
  description: 'bring back a deleted pair',
  args: {
    id: argument('<repo/name>', 'the id that it had'),
    name: argument('[name]', 'another name, if its own has been taken'),
  },
  run({ args, dataset }) {
    const data = restorePair(dataset, args.id, args.name);
    return { data, render: () => [`Restored ${data.id}.`] };
  },
});

export const pairManagingCommands = [rename, copy, remove, restore];
