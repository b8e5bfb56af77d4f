// Reads a model judge's entry under `judges` in paranoia.yaml.

import { alwaysThinks } from '../agents/harnesses/claude-code.js';
import { toDeclaredAgent, type DeclaredAgent } from '../agents/settings.js';
import type { AnnotatorKind } from '../annotation/annotator.js';
import {
  checkName,
  configFile,
  readConfigEntry,
  refuseSetting,
  type Dataset,
} from '../dataset/dataset.js';
import { readMemory } from '../dataset/memory.js';
import {
  defaultIdleSeconds,
  judgeDefaults,
  judgeSchema,
  type JudgeSpec,
} from '../dataset/schemas/agent.js';
import type { JudgeSetup, Memory } from '../dataset/schemas/judging.js';
import { chooseModel, type Model } from '../models/model.js';
import { union } from '../platform/collections.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { loadJudgePrompts, type JudgePrompts } from './model/prompt.js';

/** People or models outside this process, who take their cases at a desk. */
export interface OutsideEngine {
  kind: AnnotatorKind;
  idleSeconds: number;
}

/** A model judge's settings, with their defaults filled in and its prompts and memory loaded. */
export interface JudgeSettings extends Readonly<typeof judgeDefaults> {
  name: string;
  /** Exactly one is set: the chat model of the built-in tool loop, an agent CLI, or outside judges. */
  engine: { model?: Model; cli?: DeclaredAgent; outside?: OutsideEngine };
  prompts: JudgePrompts;
  memory?: Memory;
  showsSensors: boolean;
  setup: JudgeSetup;
}

/**
 * Raise this number after changing how episodes are presented to judges, so that old and new
 * verdicts never mix. Every run must then be judged again.
 */
const presentationVersion = 2;

/** Matches OpenAI's models that refuse the effort `none`. */
const alwaysReasons = /^(o\d|gpt-5(-|$)|gpt-(?!6-sol|6-luna|6\.1-terra)[6-9])/;

export const listJudgeNames = (dataset?: Dataset): string[] =>
  union(['rules'], Object.keys(dataset?.config.judges ?? {}));

export const outsideKinds = ['model', 'person'] as const;

/** Names the outside judge that needs no entry in paranoia.yaml. Pass it as the option `judge`. */
export const toOutsideJudgeName = (kind: AnnotatorKind): string => `outside-${kind}`;

export function chooseJudge(
  dataset: Dataset,
  name: string,
  { showsSensors = true } = {},
): JudgeSettings {
  const names = listJudgeNames(dataset);
  const kind = outsideKinds.find((each) => toOutsideJudgeName(each) === name);
  if (!names.includes(name) && !kind) {
    const hint = `The judges are ${names.join(', ')}. Declare others under \`judges\` in ${configFile}.`;
    const message = `unknown judge "${name}"`;
    throw new InputError({ message, hint: didYouMean(name, names, hint) });
  }
  checkName(name, 'judge');
  const { spec, refuse } = names.includes(name)
    ? readConfigEntry(dataset, ['judges', name], judgeSchema)
    : {
        spec: { harness: 'external' as const, judged_by: kind },
        refuse: refuseSetting(dataset, 'judges', name),
      };
  const {
    harness = 'built-in',
    model,
    memory: usesMemory = true,
    corrections,
    turns,
    page_chars,
    seconds,
    ...otherSettings
  }: JudgeSpec & typeof judgeDefaults = { ...judgeDefaults, ...spec };
  const { judged_by, idle_seconds, ...cliSettings } = otherSettings;

  let engine: JudgeSettings['engine'];
  if (harness === 'external') {
    const [cliKey] = Object.keys(cliSettings);
    if (cliKey) throw refuse(cliKey, 'is for a CLI', 'Remove it.');
    if (!judged_by) throw refuse('harness', 'needs `judged_by`', 'Set it to person or model.');
    engine = { outside: { kind: judged_by, idleSeconds: idle_seconds ?? defaultIdleSeconds } };
  } else if (judged_by ?? idle_seconds) {
    throw refuse(
      judged_by ? 'judged_by' : 'idle_seconds',
      'is for `harness: external`',
      'Remove it.',
    );
  } else if (model === undefined) {
    throw refuse(undefined, 'needs `model`', 'Name the model that judges.');
  } else if (harness === 'built-in') {
    const [cliKey] = Object.keys(cliSettings);
    const hint = 'A built-in judge takes such settings from its entry of `models`.';
    if (cliKey) throw refuse(cliKey, 'is for a CLI', hint);
    engine = { model: chooseModel(dataset, model) };
  } else {
    // Reasoning is off by default, as it is for the paper's judge, or else as low as it can be.
    const effort = alwaysReasons.test(model) || alwaysThinks.test(model) ? 'low' : 'none';
    const agentSpec = { effort, ...cliSettings, harness, model };
    engine = { cli: toDeclaredAgent(dataset.root, name, agentSpec, refuse) };
  }

  const identity = identifyEngine(engine, model ?? 'unknown');
  const prompts = loadJudgePrompts(dataset);
  const memory = usesMemory ? readMemory(dataset) : undefined;
  const inputs = [harness, identity, prompts.hash, memory?.hash, showsSensors, page_chars];
  const setup: JudgeSetup = {
    fingerprint: hashJson([presentationVersion, ...inputs]),
    harness,
    model: identity.model,
    outside: judged_by,
    memory: memory
      ? { hash: memory.hash, labelled_by: memory.labelled_by, encoder: memory.encoder }
      : null,
  };
  const limits = { corrections, turns, page_chars, seconds };
  return { name, engine, prompts, memory, showsSensors, setup, ...limits };
}

/** Picks the settings of an engine that can change a verdict. They go into the fingerprint. */
function identifyEngine(engine: JudgeSettings['engine'], modelId: string) {
  if (engine.model) {
    const { model, url, provider, sampling } = engine.model;
    return { model, url, provider, sampling };
  }
  if (!engine.cli) return { model: modelId, kind: engine.outside?.kind };
  const { version, effort, context, max_output } = engine.cli.spec;
  const url = engine.cli.provider?.endpoint;
  return { model: modelId, url, version, effort, context, max_output };
}
