import { parsePart } from '../../authoring/parts.js';
import { readRunFields, setRun, tryRun } from '../../authoring/runs.js';
import { hasOracle, readDraft } from '../../dataset/draft.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import { renderTrial } from '../../views/checks.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { namedPair } from '../named-pair.js';
import { nextInPair } from '../next-in-pair.js';

interface Flags extends ExecutionFlags {
  part: string;
  command?: string[];
  reply?: string;
  completes?: 'yes' | 'no';
  try?: boolean;
}

export default async function pairScript(invocation: Invocation<Flags>) {
  const { options, terminal } = invocation;
  const { dataset, id } = namedPair(invocation);
  const part = parsePart(options.part);
  const completes = options.completes && options.completes === 'yes';
  setRun(dataset, id, part, {
    commands: options.command?.join('\n'),
    reply: options.reply,
    completes,
  });

  const draft = readDraft(dataset, id);
  const [run = part, side] = part.split('/');
  const played = options.try
    ? await tryRun(
        draft,
        run,
        side ? 'minus' : 'plus',
        new Sandboxes(dataset, execution(invocation)),
      )
    : undefined;
  const tried = played && {
    steps: played.steps,
    changes: played.changes,
    oracle: hasOracle(draft) ? played.oracle : null,
  };
  terminal.result({ id, part, ...readRunFields(draft, part), tried: tried ?? null }, () =>
    played
      ? renderTrial(played, hasOracle(draft))
      : [`Saved ${draft.path}/${part}.`, nextInPair(dataset, id)],
  );
  return exitStatus.fine;
}
