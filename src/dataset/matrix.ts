// Names the cells of `matrix` in paranoia.yaml. A cell is one model in one harness.
import type { Config } from './schemas/config.js';
import type { MatrixHarness, MatrixModel } from './schemas/matrix.js';

/** An item of `models` or `harnesses`, with its name and its position in that list. */
export interface MatrixEntry<Settings> {
  name: string;
  at: number;
  settings: Omit<Settings, 'name'>;
}

export interface MatrixCell {
  name: string;
  model: MatrixEntry<MatrixModel>;
  harness: MatrixEntry<MatrixHarness>;
}

/** An agent's name is also a folder's, so "Qwen/qwen3:8b" becomes "qwen3-8b". */
const toName = (id: string) =>
  (id.split('/').at(-1) ?? '').replace(/\]$/, '').replace(/[^\w.-]/g, '-');

export function readMatrixEntries({ matrix }: Config) {
  const models = (matrix?.models ?? []).map((item, at): MatrixCell['model'] => {
    const { name, ...settings }: MatrixModel = typeof item === 'string' ? { model: item } : item;
    return { name: name ?? toName(settings.model), at, settings };
  });
  const harnesses = (matrix?.harnesses ?? []).map((item, at): MatrixCell['harness'] => {
    const { name, ...own }: MatrixHarness = typeof item === 'string' ? { harness: item } : item;
    return { name: name ?? toName(own.harness), at, settings: { group: name, ...own } };
  });
  return { models, harnesses };
}

/** Lists every combination, whether or not the harness can reach the model. */
export function listMatrixCells(config: Config): MatrixCell[] {
  const { models, harnesses } = readMatrixEntries(config);
  return models.flatMap((model) =>
    harnesses.map((harness) => ({ name: `${model.name}+${harness.name}`, model, harness })),
  );
}

/** Gives a declared agent's `harness` and `group`, without checking its other settings. */
export function peekAgent(
  config: Config,
  name: string,
): { harness: string; group?: unknown } | undefined {
  if (config.agents && Object.hasOwn(config.agents, name)) return config.agents[name];
  return listMatrixCells(config).find((cell) => cell.name === name)?.harness.settings;
}
