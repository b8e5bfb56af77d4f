import { describeReach, recordConsent, revokeConsent } from '../../dataset/consent.js';
import { locateDataset } from '../../dataset/dataset.js';
import { formatProblem } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { listReaches, type ReachList } from '../../trust/reaches.js';
import { styled, type Line } from '../../views/spans.js';
import { exitStatus, type Invocation } from '../invocation.js';

interface Flags {
  yes?: boolean;
  list?: boolean;
  revoke?: boolean;
}

function reachLines({ reaches }: ReachList): Line[] {
  return reaches.flatMap((reach): Line[] => {
    const [summary = '', ...details] = describeReach(reach);
    if (reach.trusted) return [styled('dim', `trusted      ${summary}`)];
    return [[styled('yellow', 'not trusted'), `  ${summary}`], ...details];
  });
}

export default async function trust({ options, folder, terminal, signal }: Invocation<Flags>) {
  if (options.revoke) {
    const root = locateDataset(folder);
    revokeConsent(root);
    terminal.result({ root, revoked: true }, () => [`Nothing in ${root} is trusted any longer.`]);
    return exitStatus.fine;
  }

  const list = listReaches(folder);
  const untrusted = list.reaches.filter(({ trusted }) => !trusted);
  terminal.print(...reachLines(list));
  terminal.note(...list.problems.map((problem) => styled('red', formatProblem(problem))));
  const finish = (status: number, message: string) => {
    terminal.result(list, () => [message]);
    return status;
  };
  if (!list.reaches.length) return finish(exitStatus.fine, 'Nothing here needs your consent.');
  if (!untrusted.length) return finish(exitStatus.fine, 'All of it is trusted.');

  const count = plural(untrusted.length, 'setting');
  if (options.list) return finish(exitStatus.failed, `Not trusted: ${count}.`);
  if (!options.yes && !terminal.isInteractive) {
    return finish(exitStatus.input, 'To allow all of this, run `paranoia trust --yes`.');
  }
  if (!options.yes && !(await terminal.confirm(`Trust ${count}?`, signal))) {
    return finish(exitStatus.failed, 'Nothing more is trusted.');
  }
  recordConsent(untrusted);
  for (const reach of untrusted) reach.trusted = true;
  return finish(exitStatus.fine, `Trusted ${count}. You are asked again about any that changes.`);
}
