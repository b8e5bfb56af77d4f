// A CLI may quietly change what its settings ask for. It may give a model that it does not know
// another prompt and other tools, or send another effort. Results would then carry a wrong label.

import { configFile } from '../dataset/dataset.js';
import type { AgentSpec } from '../dataset/schemas/agent.js';
import type { Problem } from '../platform/errors.js';
import { asFields, asString, type Fields } from '../platform/json-lines.js';
import type { Harness } from './harnesses/harness.js';

/** Compares an agent's settings with its CLI's first model request, and with what the CLI printed. */
export function findMismatch(
  { name, spec, harness: { cli } }: { name: string; spec: AgentSpec; harness: Harness },
  request: Fields | undefined,
  output: string,
): Problem | undefined {
  if (!cli || !request) return undefined;
  const start = { spec, request, output };
  const program = `${spec.harness} ${spec.version ?? ''}`;
  const { model = '', effort } = spec;
  if (spec.unknown_model !== 'accept' && cli.isModelUnknown?.(start)) {
    return {
      file: configFile,
      message: `${program} does not know ${model}, the model of ${name}, and would run it with fallback settings`,
      hint: `Check the model's id, or set a \`version\` that knows it. To run it that way on purpose, set \`unknown_model: accept\` for ${name}.`,
    };
  }
  const sent = cli.readEffort ? cli.readEffort(start) : readRequestedEffort(request);
  if (effort === undefined || sent === effort) return undefined;
  const sentText = sent ? `the effort ${sent}` : 'no effort';
  const choice = sent ? `\`effort: ${sent}\` for ${name}, or ` : '';
  return {
    file: configFile,
    message: `the effort of ${name} is ${effort}, but ${program} sends ${sentText} for ${model}`,
    hint: `Set ${choice}\`effort: default\` to leave the effort to the program.`,
  };
}

/** Reads the level of effort from a request in any of the APIs. Thinking that is off is `none`. */
export function readRequestedEffort(request: Fields): string | undefined {
  const { thinkingLevel, thinkingBudget } = asFields(
    asFields(request.generationConfig).thinkingConfig,
  );
  if (asFields(request.thinking).type === 'disabled' || thinkingBudget === 0) return 'none';
  const level =
    asFields(request.output_config).effort ??
    asFields(request.reasoning).effort ??
    request.reasoning_effort ??
    thinkingLevel;
  return asString(level)?.toLowerCase();
}
