import { openDataset } from '../../dataset/dataset.js';
import { readMemory } from '../../dataset/memory.js';
import { describeMemory } from '../../judge/memory/freeze.js';
import { renderMemory } from '../../views/judge.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function show({ folder, terminal }: Invocation) {
  const stored = readMemory(openDataset(folder));
  const memory = stored ? describeMemory(stored) : null;
  terminal.result({ memory }, () =>
    memory
      ? renderMemory(memory)
      : [
          'There is no memory, so model judges are uncalibrated. `paranoia memory sample` begins one.',
        ],
  );
  return exitStatus.fine;
}
