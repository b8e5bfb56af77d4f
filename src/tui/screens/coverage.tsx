import { setPolicyPreset } from '../../status/coverage.js';
import { renderCoverage } from '../../views/overview.js';
import { bind } from '../bindings.js';
import { useDataset } from '../hooks/use-dataset.js';
import { useStudio } from '../studio.js';
import { Page } from './page.js';

export function Coverage() {
  const studio = useStudio();
  const dataset = useDataset();
  const { counts } = studio;
  const isOn = counts?.coverage.policy.preset === 'paper';
  const toggle = () =>
    studio.work('saving', () => {
      setPolicyPreset(dataset, isOn ? 'none' : 'paper');
      return studio.refresh();
    });
  const lines = counts ? renderCoverage(counts) : [];
  const hint = isOn ? "drop the paper's policy" : "adopt the paper's policy";
  return <Page title="Coverage" lines={lines} bindings={[bind('P', hint, hint, toggle)]} />;
}
