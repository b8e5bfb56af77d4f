import type { Studio } from '../../tui/studio.js';
import { openStudio } from '../../tui/open-studio.js';
import { exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

export default async function studio(
  { options, folder, signal }: Invocation<ExecutionFlags & { as?: string }>,
  then?: (opened: Studio) => unknown,
) {
  const how = await openStudio({ ...options, folder, signal, then });
  return how === 'quit' ? exitStatus.fine : exitStatus.interrupted;
}
