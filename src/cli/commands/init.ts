import { resolve } from 'node:path';
import { initDataset, type InitOptions } from '../../dataset/init.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default async function init({ args, options, folder, terminal }: Invocation<InitOptions>) {
  const made = await initDataset(resolve(folder ?? '.', args[0] ?? '.'), options);
  terminal.result(made, () => [
    `Made the dataset ${made.name} in ${made.root}`,
    `Next, in that folder: paranoia${(options.examples ?? options.starter) ? ' check' : ''}`,
  ]);
  return exitStatus.fine;
}
