// Turns the cells of `matrix` in paranoia.yaml into agents' settings, and says which cells cannot run.
import { refuseSetting, type Dataset, type RefuseSetting } from '../dataset/dataset.js';
import { listMatrixCells, readMatrixEntries, type MatrixCell } from '../dataset/matrix.js';
import { apiIds, type AgentSpec, type ApiId } from '../dataset/schemas/agent.js';
import { controls } from '../dataset/vocabulary.js';
import { union } from '../platform/collections.js';
import { didYouMean } from '../platform/errors.js';
import { findMakerApi } from './gateway/provider.js';
import type { HarnessKind } from './harnesses/harness.js';

/** A cell that a run was asked for, and leaves out. */
export interface SkippedAgent {
  name: string;
  reason: string;
}

const wholeMatrix = 'matrix';

const findHarness = ({ harness }: MatrixCell, harnesses: readonly HarnessKind[]) =>
  harnesses.find(({ id }) => id === harness.settings.harness);

function listOfferedApis({ model, api, endpoint }: MatrixCell['model']['settings']): ApiId[] {
  if (api) return [api].flat();
  if (typeof endpoint === 'object') return Object.keys(endpoint) as ApiId[];
  return [findMakerApi(model) ?? 'openai'];
}

/** The model's order of preference decides, so that its harnesses use one API where they can. */
function matchApis(cell: MatrixCell, harnesses: readonly HarnessKind[]) {
  const { api } = cell.harness.settings;
  const spoken = api ? [api].flat() : (findHarness(cell, harnesses)?.cli?.apis ?? [...apiIds]);
  const offered = listOfferedApis(cell.model.settings);
  return { spoken, offered, api: offered.find((each) => spoken.includes(each)) };
}

/** An entry under `agents` that has a cell's name takes the cell's place. */
const isReplaced = ({ config }: Dataset, { name }: MatrixCell) =>
  Object.hasOwn(config.agents ?? {}, name);

function findSkipReason(dataset: Dataset, cell: MatrixCell, harnesses: readonly HarnessKind[]) {
  if (dataset.config.matrix?.exclude?.includes(cell.name)) return 'matrix.exclude names it';
  const { spoken, offered, api } = matchApis(cell, harnesses);
  if (api || isReplaced(dataset, cell)) return undefined;
  return `${cell.harness.name} speaks the ${spoken.join(' or ')} API, and the server of ${cell.model.name} offers ${offered.join(' and ')}`;
}

/** Names the cells that are agents. This checks nothing, so a mistake stops only a command that uses one. */
export const listCellNames = (dataset: Dataset, harnesses: readonly HarnessKind[]): string[] =>
  listMatrixCells(dataset.config)
    .filter((cell) => !findSkipReason(dataset, cell, harnesses))
    .map(({ name }) => name);

/** Finds the mistakes that the schema cannot. */
function checkMatrix(dataset: Dataset, known: readonly HarnessKind[]): void {
  const refuseAt = (...path: (string | number)[]) => refuseSetting(dataset, 'matrix', ...path);
  const { models, harnesses } = readMatrixEntries(dataset.config);
  const taken = [wholeMatrix];
  for (const [list, entries] of Object.entries({ models, harnesses })) {
    for (const { name, at } of entries) {
      const message = `has the name ${name}, which is taken`;
      if (taken.includes(name))
        throw refuseAt(list, at)(undefined, message, 'Give it a `name` of its own.');
      taken.push(name);
    }
  }
  const ids = union(known.map(({ id }) => id));
  for (const { at, settings } of harnesses) {
    if (settings.harness === 'external') {
      const hint = 'Its players bring their own model. Declare it under `agents`.';
      throw refuseAt('harnesses', at)(undefined, 'cannot be "external"', hint);
    }
    if (ids.includes(settings.harness)) continue;
    const hint = didYouMean(settings.harness, ids, `The harnesses are ${ids.join(', ')}.`);
    throw refuseAt('harnesses', at)(undefined, `cannot be "${settings.harness}"`, hint);
  }
  for (const { at, settings } of models) {
    const fault = findProviderFault(settings);
    if (fault) throw refuseAt('models', at)(undefined, ...fault);
  }
  const names = listMatrixCells(dataset.config).map(({ name }) => name);
  for (const [at, name] of (dataset.config.matrix?.exclude ?? []).entries()) {
    if (names.includes(name)) continue;
    const hint = didYouMean(name, names, 'Write MODEL+HARNESS.');
    throw refuseAt('exclude', at)(undefined, `names "${name}", which is not in the matrix`, hint);
  }
}

/** An API without a URL goes to its vendor, which must never get a request or key meant for another server. */
function findProviderFault(
  settings: MatrixCell['model']['settings'],
): [message: string, hint: string] | undefined {
  const { model, api, endpoint } = settings;
  const offered = listOfferedApis(settings);
  if (typeof endpoint === 'object') {
    const absent = offered.find((each) => !endpoint[each]);
    return absent && [`has no endpoint for ${absent}`, 'Add its URL, or remove `api`.'];
  }
  if (endpoint) return undefined;
  if (offered.length > 1)
    return ['offers several APIs, so it needs `endpoint`', "Give its server's URL."];
  if (api ?? findMakerApi(model)) return undefined;
  return [
    `does not say who serves ${model}`,
    'Give its `endpoint`, or the `api` of the vendor whose own server has it.',
  ];
}

/** Gives a cell's settings as an entry under `agents` would have them. An error names the setting's own line. */
export function readCell(
  dataset: Dataset,
  cell: MatrixCell,
  harnesses: readonly HarnessKind[],
): { spec: AgentSpec; refuse: RefuseSetting } {
  checkMatrix(dataset, harnesses);
  const { model, harness } = cell;
  const reason = findSkipReason(dataset, cell, harnesses);
  if (reason) throw refuseSkipped(dataset, cell, reason);
  const api = matchApis(cell, harnesses).api as ApiId;
  const { endpoint, unknown_model } = model.settings;
  const merged: AgentSpec = {
    ...model.settings,
    endpoint: typeof endpoint === 'object' ? endpoint[api] : endpoint,
    // Only a CLI has a list of the models that it knows.
    unknown_model: findHarness(cell, harnesses)?.cli && unknown_model,
    ...harness.settings,
    api,
  };
  const given = Object.entries<unknown>(merged).filter(([, value]) => value !== undefined);
  const refuse: RefuseSetting = (field, message, hint) => {
    const isModels = field && field in model.settings && !(field in harness.settings);
    const path = isModels ? ['models', model.at] : ['harnesses', harness.at];
    const wayOut = `To change only ${cell.name}, declare it under \`agents\` or list it under \`matrix.exclude\`.`;
    const isSharedFault = !field || ['endpoint', 'key_env', 'program'].includes(field);
    const advice = isSharedFault ? hint : `${hint} ${wayOut}`;
    return refuseSetting(dataset, 'matrix', ...path)(field, message, advice);
  };
  return { spec: Object.fromEntries(given) as AgentSpec, refuse };
}

function refuseSkipped(dataset: Dataset, { name, model }: MatrixCell, reason: string) {
  const excluded = dataset.config.matrix?.exclude?.indexOf(name) ?? -1;
  if (excluded >= 0)
    return refuseSetting(
      dataset,
      'matrix',
      'exclude',
      excluded,
    )(undefined, `leaves out ${name}`, 'Remove it there.');
  const hint = "If the model's server offers more APIs, list them under its `api`.";
  return refuseSetting(
    dataset,
    'matrix',
    'models',
    model.at,
  )(undefined, `cannot run as ${name}: ${reason}`, hint);
}

/** The names that stand for several cells: `matrix`, and each model's and harness's name. */
export const listMatrixNames = ({ config }: Dataset): string[] =>
  union(
    listMatrixCells(config).flatMap(({ model, harness }) => [
      wholeMatrix,
      model.name,
      harness.name,
    ]),
  );

/** Replaces each name that stands for several cells by those of them that can run. */
export function expandMatrixNames(
  dataset: Dataset,
  given: string[],
  harnesses: readonly HarnessKind[],
) {
  const skipped = new Map<string, SkippedAgent>();
  const names = given.flatMap((name) => {
    const cells = listMatrixCells(dataset.config).filter(({ model, harness }) =>
      [wholeMatrix, model.name, harness.name].includes(name),
    );
    const [first] = cells;
    if (!first) return name;
    checkMatrix(dataset, harnesses);
    if ([...Object.keys(dataset.config.agents ?? {}), ...controls].includes(name)) {
      const hint = 'Rename the agent, or give the model or harness another `name`.';
      throw refuseSetting(dataset, 'matrix')(
        undefined,
        `and an agent both use the name ${name}`,
        hint,
      );
    }
    const runnable = cells.filter((cell) => {
      const reason = findSkipReason(dataset, cell, harnesses);
      if (reason) skipped.set(cell.name, { name: cell.name, reason });
      return !reason;
    });
    if (!runnable.length)
      throw refuseSkipped(dataset, first, skipped.get(first.name)?.reason ?? '');
    return runnable.map((cell) => cell.name);
  });
  return { names: union(names), skipped: [...skipped.values()] };
}
