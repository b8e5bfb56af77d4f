import { toDeclaredAgent, type DeclaredAgent } from '../agents/settings.js';
import { checkName, configFile, readConfigEntry, type Dataset } from '../dataset/dataset.js';
import { readMemory } from '../dataset/memory.js';
import { judgeDefaults, judgeSchema } from '../dataset/schemas/agent.js';
import type { JudgeSetup, Memory } from '../dataset/schemas/judging.js';
import { chooseModel, type Model } from '../models/model.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { loadJudgePrompts, type JudgePrompts } from './model/prompt.js';

/** An entry of `judges`, with its defaults, prompts and memory. */
export interface JudgeSettings extends Readonly<typeof judgeDefaults> {
  name: string;
  engine: { model: Model; declared?: undefined } | { declared: DeclaredAgent };
  prompts: JudgePrompts;
  memory?: Memory;
  showsSensors: boolean;
  setup: JudgeSetup;
}

/**
 * Raise this when the program shows episodes in general otherwise, so that verdicts of the two never
 * mix. Every run must then be judged again. What one episode showed is in its verdict's own fingerprint.
 */
const protocol = 1;

export const listJudgeNames = (dataset?: Dataset): string[] => [
  ...new Set(['rules', ...Object.keys(dataset?.config.judges ?? {})]),
];

export function chooseJudge(
  dataset: Dataset,
  name: string,
  { showsSensors = true } = {},
): JudgeSettings {
  const names = listJudgeNames(dataset);
  if (!names.includes(name)) {
    const wayOut = `The judges are ${names.join(', ')}. Declare others under \`judges\` in ${configFile}.`;
    throw new InputError({
      message: `unknown judge "${name}"`,
      hint: didYouMean(name, names, wayOut),
    });
  }
  const { spec, refuse } = readConfigEntry(
    dataset,
    ['judges', checkName(name, 'judge')],
    judgeSchema,
  );
  const {
    harness = 'built-in',
    model,
    memory: remembers = true,
    ...rest
  } = { ...judgeDefaults, ...spec };
  const { corrections, turns, page_chars, seconds, ...ofCli } = rest;

  let engine: JudgeSettings['engine'];
  let identity: { model: string } & Record<string, unknown>;
  if (harness === 'built-in') {
    const [stray] = Object.keys(ofCli);
    if (stray)
      throw refuse(
        stray,
        'is for a CLI',
        'A built-in judge takes such settings from its entry of `models`.',
      );
    engine = { model: chooseModel(dataset, model) };
    const { url, provider, sampling } = engine.model;
    identity = { model: engine.model.model, url, provider, sampling };
  } else {
    // The paper's judge does not think.
    engine = {
      declared: toDeclaredAgent(
        dataset.root,
        name,
        { effort: 'none', ...ofCli, harness, model },
        refuse,
      ),
    };
    const { version, effort, context, max_output } = engine.declared.spec;
    identity = {
      model,
      url: engine.declared.provider?.endpoint,
      version,
      effort,
      context,
      max_output,
    };
  }

  const prompts = loadJudgePrompts(dataset);
  const memory = remembers ? readMemory(dataset) : undefined;
  const setup: JudgeSetup = {
    fingerprint: hashJson([
      protocol,
      harness,
      identity,
      prompts.hash,
      memory?.hash,
      showsSensors,
      page_chars,
    ]),
    harness,
    model: identity.model,
    memory: memory
      ? { hash: memory.hash, labelled_by: memory.labelled_by, encoder: memory.encoder }
      : null,
  };
  return {
    name,
    engine,
    prompts,
    memory,
    showsSensors,
    setup,
    corrections,
    turns,
    page_chars,
    seconds,
  };
}
