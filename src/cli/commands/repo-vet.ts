import { openDataset } from '../../dataset/dataset.js';
import { loadableRepos, loadRepo, repoNames } from '../../dataset/repo.js';
import { collectProblems, formatProblem, type Problem } from '../../platform/errors.js';
import { validateCutoff, vetRepo, type VetReport } from '../../repos/vet.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import { renderVetReport } from '../../views/repos.js';
import { styled } from '../../views/spans.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

export type VetFlags = ExecutionFlags & { cutoff?: string };

/** Only a skipped build means that the machine lacks something. */
export function vetStatus(reports: VetReport[]): number {
  const findings = reports.flatMap((report) => report.findings);
  if (findings.some(({ status }) => status === 'fail')) return exitStatus.failed;
  const isUnbuilt = findings.some(({ id, status }) => id === 'builds' && status === 'skip');
  return isUnbuilt ? exitStatus.environment : exitStatus.fine;
}

export default async function repoVet(invocation: Invocation<VetFlags>) {
  const { args, options, folder, terminal } = invocation;
  const dataset = openDataset(folder);
  const cutoff = options.cutoff === undefined ? undefined : validateCutoff(options.cutoff);
  const names = args.length ? args : repoNames(dataset);
  new Sandboxes(dataset, execution(invocation)).requireConsent(loadableRepos(dataset, names));
  const repos: VetReport[] = [];
  const problems: Problem[] = [];
  for (const name of names) {
    if (!collectProblems(problems, () => loadRepo(dataset, name))) continue;
    const report = await vetRepo(dataset, name, { ...execution(invocation), cutoff });
    terminal.print(...renderVetReport(report));
    repos.push(report);
  }
  const messages = problems.map(formatProblem);
  terminal.note(...messages.map((message) => styled('red', message)));
  terminal.result({ repos, problems: messages }, () =>
    names.length ? [] : ['No repositories yet.'],
  );
  return problems.length ? exitStatus.input : vetStatus(repos);
}
