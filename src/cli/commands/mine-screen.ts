import { openDataset } from '../../dataset/dataset.js';
import { planScreening, screenSegments } from '../../mining/screening/screen.js';
import { renderScreening, renderScreeningPlan } from '../../views/mining.js';
import { execution, exitStatus, type Invocation } from '../invocation.js';

interface Flags {
  screener?: string[];
  budget?: number;
  jobs?: number;
  dryRun?: boolean;
}

export default async function mineScreen(invocation: Invocation<Flags>) {
  const { options, folder, terminal, signal } = invocation;
  const dataset = openDataset(folder);
  const screeners = options.screener?.flatMap((names) => names.split(','));
  if (options.dryRun) {
    const plan = await planScreening(dataset, { screeners, signal });
    terminal.result(plan, () => renderScreeningPlan(plan));
    return exitStatus.fine;
  }
  const screened = await screenSegments(dataset, {
    ...execution(invocation),
    screeners,
    budget: options.budget,
    onProgress({ done, total }) {
      terminal.progress(`${done} of ${total} screened`, {
        frequent: done % Math.max(100, Math.ceil(total / 10)) !== 0,
      });
    },
  });
  terminal.result(screened, () => [
    ...renderScreening(screened),
    ...(screened.candidates
      ? ['Next: paranoia mine code, or paranoia mine cluster for a first look']
      : []),
  ]);
  if (screened.screeners.some(({ stopped }) => stopped === 'failures'))
    return exitStatus.environment;
  return screened.failures.length ? exitStatus.failed : exitStatus.fine;
}
