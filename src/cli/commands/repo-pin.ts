import { movePin } from '../../authoring/working-copy/move-pin.js';
import { openDataset } from '../../dataset/dataset.js';
import { renderRebasedPatches } from '../../views/repos.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

export default async function repoPin(invocation: Invocation<ExecutionFlags>) {
  const {
    args: [name = '', to = ''],
    folder,
    terminal,
  } = invocation;
  const patches = await movePin(openDataset(folder), name, to, execution(invocation));
  terminal.result({ name, patches }, () => renderRebasedPatches(patches));
  return patches.some(({ status }) => status === 'conflict') ? exitStatus.failed : exitStatus.fine;
}
