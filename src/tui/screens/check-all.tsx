import { useMemo, useState } from 'react';
import { checkPairs, type PairReport } from '../../checks/check-pairs.js';
import { renderCheckSummary, renderPairChecks } from '../../views/checks.js';
import { split } from '../../views/layout.js';
import { toPlainText } from '../../views/spans.js';
import { Frame } from '../frame.js';
import { useDataset } from '../hooks/use-dataset.js';
import { useList } from '../hooks/use-list.js';
import { useScroll } from '../hooks/use-scroll.js';
import { useTask } from '../hooks/use-task.js';
import { useSize, useStudio } from '../studio.js';
import { Wizard } from './wizard/wizard.js';

export function CheckAll() {
  const studio = useStudio();
  const dataset = useDataset();
  const [reports, setReports] = useState<PairReport[]>([]);
  const onPair = (report: PairReport) =>
    setReports((earlier) => (report.passed ? [...earlier, report] : [report, ...earlier]));
  const { value, pending } = useTask(
    'checking',
    (job) => checkPairs(dataset, { ...job, onPair }),
    [],
  );
  const { a, b, join } = split(useSize(), { width: 70, height: 9 });
  const list = useList(reports, {
    size: a,
    text: ({ id }) => id,
    row: (report) => renderPairChecks(report)[0] ?? '',
    empty: '',
  });
  const details = useMemo(
    () => (list.current ? renderPairChecks(list.current, list.current.passed).slice(1) : pending),
    [list.current, pending],
  );
  const text = useScroll(details, b, list.current);
  const progress = value
    ? toPlainText(renderCheckSummary(value))
    : `${reports.length} of ${studio.pairs?.length ?? 0}: ${pending.map(toPlainText).join()}`;
  const bindings = list.on('enter', 'mend', 'open its checks in the wizard', ({ id }) =>
    studio.push(<Wizard id={id} start="checks" />),
  );
  return (
    <Frame
      title="Check"
      body={() => join(list.draw(progress), text.draw('', 'J/K'))}
      controls={[{ bindings }, list.controls, text.aside]}
    />
  );
}
