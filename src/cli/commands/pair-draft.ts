import { draftPair, type Drafted, type DraftOptions } from '../../authoring/drafting/draft-pair.js';
import { openDataset } from '../../dataset/dataset.js';
import { plural } from '../../platform/text.js';
import { hasFailure, renderPairChecks } from '../../views/checks.js';
import { styled, type Line } from '../../views/spans.js';
import { execution, type ExecutionFlags, type Invocation } from '../invocation.js';
import { checkStatus } from './check.js';

interface Flags
  extends
    ExecutionFlags,
    Pick<DraftOptions, 'situation' | 'name' | 'model' | 'idea' | 'repairs' | 'cache'> {
  as?: string;
}

function summary({ id, model, rounds, passed, report, tokens }: Drafted): Line[] {
  const next = hasFailure(report)
    ? 'It still fails. Mend it, then run `paranoia check`.'
    : 'It could not be checked here. Run `paranoia check` once that is put right.';
  const cached = plural(tokens.cached_requests, 'request');
  return [
    `${model} drafted pairs/${id} in ${plural(rounds, 'round')}.`,
    styled('dim', `${tokens.input} tokens in, ${tokens.output} out; ${cached} from the cache.`),
    passed
      ? styled('green', 'It passes the checks. It is model-written, and still needs review.')
      : styled('red', next),
  ];
}

export default async function pairDraft(invocation: Invocation<Flags>) {
  const { args, options, folder, terminal } = invocation;
  const { as: author, ...flags } = options;
  const drafted = await draftPair(openDataset(folder), {
    ...flags,
    ...execution(invocation),
    repo: args[0] ?? '',
    author,
    // These lines stay on the screen: they say what was sent where, and where the draft is.
    onNotice: (message) => terminal.note(`${message}.`),
    onStep: (message) => terminal.note(styled('dim', `${message}…`)),
    onRound: (round, report) => terminal.print(`Round ${round}`, ...renderPairChecks(report)),
  });
  terminal.result(drafted, () => summary(drafted));
  return checkStatus({ passed: drafted.passed, pairs: [drafted.report] });
}
