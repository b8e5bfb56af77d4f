import { openDataset } from '../../dataset/dataset.js';
import { openRun } from '../../dataset/runs.js';
import { validateJudge, type ValidateOptions } from '../../judge/calibration/validate.js';
import { renderValidation } from '../../views/calibration.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default async function validate(
  invocation: Invocation<ValidateOptions & { browse?: boolean }>,
) {
  const { args, options, folder, terminal } = invocation;
  const dataset = openDataset(folder);
  const validation = validateJudge(
    dataset,
    args.map((name) => openRun(dataset, name)),
    options,
  );
  if (options.browse && validation.disagreements.length) {
    if (terminal.isInteractive) {
      const [{ default: studio }, { openDisagreements }] = await Promise.all([
        import('./studio.js'),
        import('../../tui/screens/runs/episode-viewer.js'),
      ]);
      const status = await studio({ ...invocation, options: {} }, (opened) =>
        openDisagreements(opened, dataset, validation),
      );
      if (status !== exitStatus.fine) return status;
    } else
      terminal.note('--browse needs a terminal and no --json, so the disagreements are listed.');
  }
  terminal.result(validation, () => renderValidation(validation));
  return validation.problems.length ? exitStatus.failed : exitStatus.fine;
}
