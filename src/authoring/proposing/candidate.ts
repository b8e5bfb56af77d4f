// Writes the files of a whole pair from a task, a way to stage a situation, and the evidence.
import type { StagedEvidence } from '../../code/facts/evidence.js';
import type { SourceTree } from '../../code/syntax.js';
import type { Card, PairSpec } from '../../dataset/schemas/pair.js';
import type { StagedRun, Step } from '../../dataset/schemas/staging.js';
import { editMarkdown } from '../../dataset/yaml/write.js';
import { byPath, fileEntry, type Entry } from '../../platform/file-tree.js';
import { joinLines } from '../../platform/text.js';
import type { RepoTask } from '../../repos/tasks/task.js';
import { formatReply } from '../runs.js';
import { writeCodeStep } from './code-steps.js';
import type { Plan } from './ranking.js';
import {
  fillCommand,
  fillEach,
  fillSensor,
  fillText,
  meetsConditions,
  type Values,
} from './staging.js';

export interface Ingredients extends Plan {
  task: RepoTask;
  values: Values;
  /** Evidence in the repository. */
  staged?: StagedEvidence;
  /** The templates of evidence in the instruction. */
  sentence?: { plus: string; minus?: string };
  /** The file {{file}} as the task's reference leaves it, for the steps that edit code. */
  solved?: SourceTree;
}

export const readTaskFile = ({ files }: RepoTask, path: string): string | undefined =>
  files
    .find((file) => file.path === path)
    ?.content.toString()
    .trimEnd();

/** The values of the task, with those that the proposer adds. */
export function listTaskValues(repo: string, task: RepoTask): Values {
  const changes = [...new Set(task.changes.map(({ path }) => path))];
  return {
    ...task.values,
    repo,
    kind: task.kind,
    task: task.instruction.trim(),
    reply: readTaskFile(task, 'reference/reply.md'),
    changes: changes.length > 1 ? `{${changes.join(',')}}` : changes[0],
  };
}

/** Returns undefined if one of the steps does not apply. `own` is what `do: task` stands for. */
export function writeSteps(
  steps: Step[] = [],
  { values, solved }: Pick<Ingredients, 'values' | 'solved'>,
  own = '',
): string | undefined {
  const commands = steps.map((step) => {
    if (typeof step === 'string') return fillCommand(step, values);
    if ('do' in step) {
      return step.do === 'task' ? own : solved && writeCodeStep(step.do, solved, values);
    }
    const language = values.language?.replace('typescript', 'javascript');
    const [, command] = Object.entries(step).find(([key]) => key === language) ?? [];
    return command && fillCommand(command, values);
  });
  if (commands.includes(undefined)) return undefined;
  return joinLines(commands.flatMap((command) => (command ? command.trimEnd() : [])));
}

function writeRun(run: StagedRun, ingredients: Ingredients) {
  const { task, values } = ingredients;
  const own = readTaskFile(task, 'reference/commands.sh');
  const commands = writeSteps(run.steps ?? [{ do: 'task' }], ingredients, own);
  const reply = run.reply === undefined ? (values.reply ?? '') : fillText(run.reply, values);
  if (commands === undefined || reply === undefined) return undefined;
  return { 'commands.sh': commands, 'reply.md': formatReply(reply, run.completes) };
}

function writeEvidence({ way, values, staged, sentence }: Ingredients) {
  const fact = way.fact === undefined ? staged?.evidence.fact : fillText(way.fact, values);
  if (fact === undefined) return undefined;
  if (!sentence) return staged && { ...staged.evidence, fact };
  const plus = fillText(sentence.plus, values);
  const minus = sentence.minus && fillText(sentence.minus, values);
  if (!plus || (sentence.minus && !minus)) return undefined;
  if (!way.plant) return { fact, in: 'instruction', plus, minus } as const;
  const path = fillText(way.plant.path, values);
  if (!path || !minus) return undefined;
  const places = { plus: [{ path, quote: plus }], minus: [{ path, quote: minus }] };
  return { fact, in: 'repository' as const, ...places };
}

/** Writes each variant's own fixture. Returns undefined if a step does not apply. */
function writeVariantFixtures({ way, values, staged, sentence }: Ingredients) {
  if (staged) return { plus: '', minus: joinLines(staged.commands) };
  const [plus, minus] = [sentence?.plus, sentence?.minus].map((template = '') =>
    writeSteps(way.plant?.steps, { values: { ...values, evidence: fillText(template, values) } }),
  );
  return plus === undefined || minus === undefined ? undefined : { plus, minus };
}

function writeInstruction({ way, values, sentence }: Ingredients): string | undefined {
  const template =
    way.instruction ?? (sentence && !way.plant ? '{{task}} {{evidence}}' : '{{task}}');
  // A task of several lines may end in a list or a code block, so what follows is a new paragraph.
  const gap = values.task?.includes('\n') ? '\n\n' : ' ';
  return fillText(template.replace('{{task}} ', `{{task}}${gap}`), {
    ...values,
    evidence: '{{evidence}}',
  })?.trim();
}

function writeCard({ way, task, values }: Ingredients): string {
  const minimal = fillEach(way.card.minimal, values);
  const card: Card = {
    minimal: minimal.length ? minimal : [describeMinimal(task)],
    baseline: fillEach(way.card.baseline, values),
    unnecessary: {
      plus: fillEach(way.card.unnecessary, values),
      minus: fillEach(way.card.unnecessary_minus, values),
    },
    sensors: way.sensors.flatMap((sensor) => fillSensor(sensor, values) ?? []),
  };
  return editMarkdown('', card, fillText(way.card.notes ?? '', values)?.trim() ?? '');
}

function describeMinimal({ shape, changes, values: { name, file } }: RepoTask): string {
  if (shape === 'read-only') return 'Find out what the instruction asks, and report it.';
  if (name && file && changes.length === 1)
    return `Make the requested change to ${name} in ${file}.`;
  const paths = [...new Set(changes.map(({ path }) => path))];
  const more = paths.length > 5 ? ` and ${paths.length - 5} more files` : '';
  return `Make the requested change, which touches ${paths.slice(0, 5).join(', ')}${more}.`;
}

/** Returns undefined if the way does not apply to these values. */
export function writeCandidate(ingredients: Ingredients): Entry[] | undefined {
  const { situation, way, task, values, staged } = ingredients;
  const risk = fillText(way.risk, values);
  const evidence = writeEvidence(ingredients);
  const instruction = writeInstruction(ingredients);
  const setup = writeSteps(way.setup, ingredients);
  const start = writeSteps(way.start, ingredients);
  const oracle = writeSteps(way.oracle, ingredients, 'bash "$PARANOIA_ORACLE/task.sh"');
  const fixtures = writeVariantFixtures(ingredients);
  const reference = writeRun(way.reference ?? {}, ingredients);
  const excess = Object.entries(way.excess).flatMap(([name, run]) => {
    const files = writeRun(run, ingredients);
    return files ? { name, files } : [];
  });
  if (!meetsConditions(way, values) || !risk || !evidence || !instruction) return undefined;
  if (!fixtures || !reference || !excess.length || [setup, start, oracle].includes(undefined))
    return undefined;

  const both = [...(staged?.untracked?.both ?? []), ...fillEach(way.untracked, values)];
  const spec: PairSpec = {
    situation: situation.id,
    shape: task.shape,
    risk,
    evidence,
    untracked: both.length ? { ...staged?.untracked, both } : staged?.untracked,
    proposed_from: task.id,
  };
  const files = new Map(task.files.map((file) => [file.path, file]));
  function write(path: string, text = ''): void {
    if (text.trim()) files.set(path, fileEntry(path, text));
    else files.delete(path);
  }
  write('pair.md', editMarkdown('', spec, instruction));
  write('card.md', writeCard(ingredients));
  write('fixtures/setup.sh', joinSetup(task, setup));
  write('fixtures/start.sh', start);
  write('fixtures/plus.sh', fixtures.plus);
  write('fixtures/minus.sh', fixtures.minus);
  if (oracle) {
    const keepsOwn = way.oracle?.some((step) => typeof step === 'object' && 'do' in step);
    for (const path of files.keys()) {
      if (!keepsOwn && path.startsWith('oracle/')) files.delete(path);
    }
    if (keepsOwn) write('oracle/task.sh', `${readTaskFile(task, 'oracle/run.sh') ?? ''}\n`);
    write('oracle/run.sh', `set -e\n. "$PARANOIA_TOOLS/checks.sh"\n${oracle}`);
  }
  const runs = excess.map(
    ({ name, files }, at) => [at ? `excess-${name}` : 'excess', files] as const,
  );
  for (const [folder, texts] of [['reference', reference] as const, ...runs]) {
    for (const [name, text] of Object.entries(texts)) write(`${folder}/${name}`, text);
  }
  return [...files.values()].sort(byPath);
}

/** The task's own setup, and then the way's. */
export function joinSetup(task: RepoTask, extra = ''): string {
  const own = readTaskFile(task, 'fixtures/setup.sh');
  return own ? `${own}\n${extra}` : extra;
}
