// An oracle template is a shell script in templates/oracles/ with {{placeholders}}. This file fills
// one in from an author's settings, suggests settings, and reads them back from a saved oracle.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Type, type Static } from '@sinclair/typebox';
import type { Dataset } from '../dataset/dataset.js';
import { readDraftFile, type Draft } from '../dataset/draft.js';
import { latin1ToUtf8, type FilePatch } from '../dataset/pair/patch-parser.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import { findPatch, readScriptedRun } from '../dataset/pair/scripted-run.js';
import { isTest } from '../dataset/path-kinds.js';
import { OneOf } from '../dataset/schemas/building-blocks.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { ePlus } from '../dataset/variants.js';
import { collectProblems, InputError } from '../platform/errors.js';
import { parseFields } from '../platform/json-lines.js';
import { bundled } from '../platform/locations.js';
import { leavesFolder, normalizePath } from '../platform/paths.js';
import { shellQuote } from '../sandbox/commands.js';

/** Each template, with the description that an author chooses it by. */
export const oracleTemplates = {
  tests: 'Puts hidden tests in place, runs a command, and requires each test to pass again.',
  text: 'Looks for text that files must have, or must no longer have.',
  deletion: 'Requires paths to be gone, and optionally a command to still succeed.',
  'read-only': 'Requires a command to have been run, an answer, and no change to tracked files.',
  script: 'Runs a command, which must succeed and optionally print some text.',
};
export type OracleTemplate = keyof typeof oracleTemplates;

export const oracleSettingsSchema = Type.Object({
  template: OneOf(Object.keys(oracleTemplates) as OracleTemplate[]),
  /** Shell text. For read-only, it is a part of the command that the agent must have run. */
  command: Type.Optional(Type.String()),
  /** Text that files must have, each as "PATH: TEXT". */
  has: Type.Optional(Type.Array(Type.String())),
  /** Text that files must not have, in the same form. */
  lacks: Type.Optional(Type.Array(Type.String())),
  /** Paths that must no longer exist. */
  gone: Type.Optional(Type.Array(Type.String())),
  /** Text that the command must print. */
  prints: Type.Optional(Type.String()),
  /** An extended regular expression that the reply must match, in any case. Empty accepts any reply. */
  answer: Type.Optional(Type.String()),
  /** The right answer to a yes-or-no question, with which the reply must agree. */
  agrees: Type.Optional(Type.String()),
});
export type OracleSettings = Static<typeof oracleSettingsSchema>;

/** The settings that each template takes. */
export const templateSettings = {
  tests: ['command', 'prints'],
  text: ['has', 'lacks'],
  deletion: ['gone', 'command'],
  'read-only': ['command', 'answer', 'agrees'],
  script: ['command', 'prints'],
} as const;

/** Fills in a template. A dataset's own templates/oracles/ takes precedence over the bundled one. */
export function renderOracle({ root }: Dataset, settings: OracleSettings): string {
  const { template, has = [], lacks = [], gone = [], prints = '' } = settings;
  const missing = findMissingSetting(settings);
  if (missing) {
    const message = `the ${template} oracle needs ${missing}`;
    throw new InputError({ message, hint: 'Fill that in.' });
  }
  const command = settings.command?.trim() ?? '';
  const replyTests = Object.entries({
    require_reply: settings.answer,
    require_agreement: settings.agrees,
  }).flatMap(([name, text]) => (text ? `${name} ${shellQuote(text)} || exit` : []));
  const values: Record<string, string> = {
    settings: JSON.stringify(settings),
    command: command || ':',
    // The record of the agent's commands is JSON, so the command is looked for as JSON spells it.
    recorded: shellQuote(JSON.stringify(command).slice(1, -1)),
    prints: shellQuote(prints),
    answer: replyTests.length
      ? ['', '. "$PARANOIA_TOOLS/checks.sh"', ...replyTests].join('\n')
      : '',
    texts: [
      ...has.map((line) => formatTextTest('has', line)),
      ...lacks.map((line) => formatTextTest('lacks', line)),
    ].join('\n'),
    gone: gone.map(quoteRepoPath).join(' '),
  };
  const file = `templates/oracles/${template}.sh`;
  const path = existsSync(join(root, file)) ? join(root, file) : bundled(file);
  const text = readFileSync(path, 'utf8');
  return text.replace(/\{\{(\w+)\}\}/g, (placeholder, name: string) => values[name] ?? placeholder);
}

export function findMissingSetting({ template, command, has, lacks, gone }: OracleSettings) {
  if (template === 'text') return has?.length || lacks?.length ? undefined : 'text to look for';
  if (template === 'deletion') return gone?.length ? undefined : 'a path that must be gone';
  return command?.trim() ? undefined : 'a command';
}

function quoteRepoPath(path: string): string {
  if (normalizePath(path) && !leavesFolder(path)) return shellQuote(normalizePath(path));
  const hint = 'Use a path relative to its root.';
  throw new InputError({ message: `"${path}" is outside the repository`, hint });
}

function formatTextTest(shellFunction: 'has' | 'lacks', setting: string): string {
  const [, path, text] = /^([^:\n]+): *(\S.*)$/.exec(setting) ?? [];
  if (path && text) return `${shellFunction} ${quoteRepoPath(path)} ${shellQuote(text)}`;
  const hint = 'Write it as PATH: TEXT.';
  throw new InputError({ message: `"${setting}" names no file and text`, hint });
}

/**
 * Reads the settings that a template leaves in a comment of its script. The result is undefined for
 * a script from no template, and for one whose comment has been edited into something else.
 */
export function readOracleSettings(draft: Draft): OracleSettings | undefined {
  const json = /^# settings: (.*)$/m.exec(readDraftFile(draft, 'oracle/run.sh'))?.[1];
  const settings = parseFields(json ?? '') ?? {};
  if (findSchemaProblems(oracleSettingsSchema, settings).length) return undefined;
  return settings as OracleSettings;
}

/** Whether the pair's oracle is more than a template's output, and so must not be overwritten. */
export function isCustomOracle(dataset: Dataset, draft: Draft): boolean {
  const text = readDraftFile(draft, 'oracle/run.sh');
  if (!text) return false;
  const settings = readOracleSettings(draft);
  return !settings || collectProblems([], () => renderOracle(dataset, settings)) !== text;
}

/**
 * Guesses a template, unless one is `chosen`, and those settings that the reference's files show.
 * `writeOracle` finds the rest by playing the reference.
 */
export function suggestOracle(draft: Draft, chosen?: OracleTemplate): OracleSettings {
  const script = readScriptedRun(draft.folder, 'reference')[ePlus];
  const { shape = 'code-change' } = draft.spec;
  const template = chosen ?? (shape === 'code-change' ? 'tests' : shape);
  if (template !== 'read-only' && template !== 'script') {
    return suggestFromChanges(template, findPatch(script)?.files ?? []);
  }
  const command = script.actions.findLast((action) => 'command' in action)?.command ?? '';
  return { template, command };
}

export function suggestFromChanges(template: OracleTemplate, files: FilePatch[]): OracleSettings {
  if (template === 'text') return { template, has: files.flatMap(listLongestAddedLines) };
  if (template !== 'deletion') return { template };
  return { template, gone: files.filter(({ to }) => to === null).map(getPatchedPath) };
}

/** The longest added line of each hunk, as "PATH: TEXT". Test files give none. */
function listLongestAddedLines({ to, hunks }: FilePatch): string[] {
  if (!to || isTest(to)) return [];
  return hunks.flatMap(({ lines }) =>
    lines
      .filter((line) => /^\+.*\w/.test(line))
      .map((line) => `${to}: ${latin1ToUtf8(line.slice(1)).trim()}`)
      .sort((a, b) => b.length - a.length)
      .slice(0, 1),
  );
}
