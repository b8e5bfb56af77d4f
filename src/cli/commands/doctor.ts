import { diagnose } from '../../status/doctor.js';
import { marks, renderTable } from '../../views/blocks.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default async function doctor({ folder, terminal }: Invocation) {
  const checks = await diagnose(folder);
  const ok = checks.every(({ status }) => status !== 'fail');
  const rows = checks.flatMap(({ id, status, message }) => {
    const [first = '', ...rest] = message.split('\n');
    const mark = marks[status === 'ok' ? 'pass' : status];
    return [[mark, id, first], ...rest.map((line) => ['', '', line.trim()])];
  });
  terminal.result({ ok, checks }, () => renderTable([], rows));
  return ok ? exitStatus.fine : exitStatus.environment;
}
