import { openDataset } from '../../dataset/dataset.js';
import { importLogs } from '../../mining/importing/import-logs.js';
import { getSampleLogsFolder } from '../../mining/importing/log-files.js';
import { surveyLogs } from '../../mining/importing/survey.js';
import { readStoreState } from '../../mining/store/state.js';
import { InputError } from '../../platform/errors.js';
import { renderLogImport, renderLogPreview } from '../../views/mining.js';
import { execution, exitStatus, type Invocation } from '../invocation.js';

interface Flags {
  dryRun?: boolean;
  samples?: boolean;
  again?: boolean;
  jobs?: number;
}

const statusOf = ({ files }: { files: { format: string | null }[] }) =>
  files.some(({ format }) => format) ? exitStatus.fine : exitStatus.failed;

export default async function mineImport(invocation: Invocation<Flags>) {
  const { options, folder, terminal, signal } = invocation;
  const args = [...invocation.args, ...(options.samples ? [getSampleLogsFolder()] : [])];
  const dataset = options.dryRun ? undefined : openDataset(folder);
  if (!args.length && !(dataset && readStoreState(dataset))) {
    const hint = 'Name files or folders, as in `paranoia mine import logs/`, or try --samples.';
    throw new InputError({ message: 'no logs are named', hint });
  }
  if (!dataset) {
    const survey = await surveyLogs(args, {
      signal,
      onFile({ path }, done) {
        terminal.progress(`${done} ${path}`, { frequent: true });
      },
    });
    terminal.result(survey, () => renderLogPreview(survey.files));
    return statusOf(survey);
  }
  const imported = await importLogs(dataset, args, {
    ...execution(invocation),
    again: options.again,
    onProgress({ done, total }) {
      if (done % 20 === 1) terminal.progress(`${done} of ${total} files`, { frequent: true });
    },
  });
  terminal.result(imported, () => [
    ...renderLogImport(imported),
    ...(imported.store.segments ? ['Next: paranoia mine screen'] : []),
  ]);
  return args.length ? statusOf(imported) : exitStatus.fine;
}
