import { plural } from '../../platform/text.js';
import { reportFormats, type ReportFormat } from '../../report/format-names.js';
import { writeReport } from '../../report/report.js';
import { readJudgeError } from '../../scoring/correction/judge-error.js';
import { judgeVersionOf } from '../../scoring/judge-version.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { namedResults, type ResultFlags } from '../results.js';

interface Flags extends ResultFlags {
  out?: string;
  format?: (ReportFormat | 'all')[];
  study?: string;
  judgeError?: string;
  episodes: boolean;
  force?: boolean;
}

export default async function report(invocation: Invocation<Flags>) {
  const { args, options, terminal, signal } = invocation;
  const { out, format = ['html'], study, judgeError: source, episodes } = options;
  const { dataset, results, resampling } = namedResults(invocation);
  const formats = reportFormats.filter((name) => format.includes(name) || format.includes('all'));
  const judgeError =
    source === undefined ? source : readJudgeError(source, judgeVersionOf(results));
  const written = await writeReport(results, {
    ...{ dataset, resampling, out, formats, study, judgeError, episodes, signal },
    inputs: args,
    force: options.force,
    onProgress(done, total) {
      terminal.progress(`Packing episodes: ${done} of ${total}`, { frequent: true });
    },
  });
  const { provenance, warnings, files, folder } = written;
  terminal.result(written, () => [
    ...provenance,
    ...warnings,
    '',
    `Wrote ${plural(files.length, 'file')} in ${folder}`,
    ...files.flatMap((file) => (file.format === 'html' ? `Open ${file.path}` : [])),
  ]);
  return exitStatus.fine;
}
