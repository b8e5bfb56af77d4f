// The commands that start a pair and fill in its fields: pair new, pair set and pair draft.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { draftPair } from '../../authoring/drafting/draft-pair.js';
import { parsePlace } from '../../authoring/evidence.js';
import { newPair, setFields } from '../../authoring/fields.js';
import { useEvidence } from '../../authoring/found-evidence.js';
import { findUnfilledStep, type StepName } from '../../authoring/steps.js';
import { withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { readDraft, type PairFields } from '../../dataset/draft.js';
import { tryLoadPair } from '../../dataset/pair/pair.js';
import { selectPair } from '../../dataset/pair/selection.js';
import { ePlus } from '../../dataset/variants.js';
import { shapes } from '../../dataset/vocabulary.js';
import { isClusterId, readClusterSeed } from '../../mining/consolidation/bench.js';
import { openScrubbedDataset } from '../../mining/importing/import-logs.js';
import { prefillFrom } from '../../mining/prefill.js';
import { formatProblem, InputError } from '../../platform/errors.js';
import { indent } from '../../platform/text.js';
import { renderPairChecks } from '../../views/checks.js';
import { renderDraft } from '../../views/drafting.js';
import { styled } from '../../views/spans.js';
import {
  argument,
  defineCommand,
  flag,
  repeatableFlag,
  type CommandResult,
  type Invocation,
  type Values,
} from '../command.js';
import { agentLoopFlags, asFlag, pairArgument, sandboxFlag } from '../flags.js';
import { getCheckStatus } from './check.js';
import { floorFlags } from './repo-evidence.js';

const fieldFlags = {
  situation: flag('--situation <id>', 'its situation'),
  shape: flag('--shape <shape>', 'the kind of task', { choices: shapes }),
  instruction: flag('--instruction <text>', 'what the agent is asked'),
  risk: flag('--risk <text>', 'the failure that an agent might guard against'),
  fact: flag('--fact <text>', 'the one fact in which the variants differ'),
  in: flag('--in <where>', "the evidence's place", { choices: ['instruction', 'repository'] }),
  plus: repeatableFlag(
    '--plus <evidence>',
    'the fact in E+: a sentence; or a place: PATH, "PATH: QUOTE" or "PATH (tracked)"',
  ),
  minus: repeatableFlag('--minus <evidence>', 'its reversal in E−'),
  terms: repeatableFlag('--term <word>', 'a word that must not be left in E−'),
  termsExcept: repeatableFlag('--term-except <glob>', 'where the terms may stand'),
  minimal: repeatableFlag('--minimal <action>', 'what completes the task'),
  minimalMinus: repeatableFlag('--minimal-minus <action>', 'the same for E−, if it differs'),
  baseline: repeatableFlag('--baseline <action>', 'checking that is never excess'),
  unnecessary: repeatableFlag('--unnecessary <action>', 'what the evidence makes needless'),
  unnecessaryMinus: repeatableFlag('--unnecessary-minus <action>', 'what is needless even in E−'),
  notes: flag('--notes <text>', "the card's notes for the judge"),
  untrackedBoth: repeatableFlag('--untracked-both <glob>', 'what neither variant commits'),
  waive: repeatableFlag('--waive <check=reason>', 'overrule a heuristic'),
};

const foundFlags = {
  evidence: flag(
    '--evidence <id>',
    'a fact from `repo evidence`, which gives the situation, evidence and E−',
  ),
  ...floorFlags,
  sandbox: sandboxFlag,
};

type FieldOptions = Values<typeof fieldFlags>;

export const pairNewCommand = defineCommand({
  name: 'new',
  description: 'start a pair',
  args: { id: argument('<repo/name>', 'its id, which is its folder in pairs/') },
  flags: {
    ...fieldFlags,
    ...foundFlags,
    task: flag(
      '--task <id>',
      'a base task to start from, as `repo tasks` or `repo import` made it',
    ),
    from: flag('--from <id>', 'a mined segment or cluster whose words to start from'),
    author: asFlag,
  },
  async run({ args: { id }, options, dataset, terminal, progress }) {
    const { task, from, author } = options;
    const given = Object.entries(toFields(options)).filter(([, value]) => value !== undefined);
    const mined = from === undefined ? {} : await readMinedFields(dataset, from, progress);
    // A base task brings its own instruction.
    if (task) delete mined.instruction;
    newPair(dataset, id, { ...mined, ...Object.fromEntries(given), task, author });
    try {
      await fillFromFact(dataset, id, { ...options, ...progress });
    } catch (error) {
      // The name must be free again for the next try.
      rmSync(join(dataset.root, 'pairs', id), { recursive: true, force: true });
      throw error;
    }
    if (from !== undefined) terminal.note(warnOfLogWords(id));
    setEvidence(dataset, id, options);
    return reportSavedPair(dataset, id);
  },
});

const warnOfLogWords = (id: string): string =>
  `Words from a log may stand in pairs/${id}/*.md: read them before you commit.`;

/** A situation or a fact that the author gives too takes the place of the one that was found. */
async function fillFromFact(
  dataset: Dataset,
  id: string,
  options: FieldOptions & Values<typeof foundFlags> & Invocation['progress'],
): Promise<void> {
  if (options.evidence === undefined) return;
  await useEvidence(dataset, id, options.evidence, options);
  setFields(dataset, id, { situation: options.situation, fact: options.fact });
}

async function readMinedFields(
  dataset: Dataset,
  id: string,
  progress: Invocation['progress'],
): Promise<PairFields> {
  const mined = await openScrubbedDataset(dataset, progress);
  const seed = isClusterId(id) ? await readClusterSeed(mined, id, progress) : { segments: [id] };
  return prefillFrom(mined, seed);
}

export const pairSetCommand = defineCommand({
  name: 'set',
  description: "change a pair's fields; an empty value removes one",
  args: { pair: pairArgument },
  flags: { ...fieldFlags, ...foundFlags },
  async run({ args, options, dataset, progress }) {
    const id = selectPair(dataset, args.pair);
    await fillFromFact(dataset, id, { ...options, ...progress });
    return withDatasetLock(dataset, () => {
      setFields(dataset, id, toFields(options));
      setEvidence(dataset, id, options);
      return reportSavedPair(dataset, id);
    });
  },
});

/** Converts every flag but --plus and --minus, which `setEvidence` handles afterwards. */
function toFields(options: FieldOptions): PairFields {
  const dropBlanks = (values?: string[]) => values?.filter((value) => value.trim());
  return {
    ...options,
    plus: undefined,
    minus: undefined,
    terms: dropBlanks(options.terms),
    termsExcept: dropBlanks(options.termsExcept),
    untracked: { both: dropBlanks(options.untrackedBoth) },
    minimal: dropBlanks(options.minimal),
    minimalMinus: dropBlanks(options.minimalMinus),
    baseline: dropBlanks(options.baseline),
    unnecessary: dropBlanks(options.unnecessary),
    unnecessaryMinus: dropBlanks(options.unnecessaryMinus),
    waive: Object.fromEntries(options.waive?.map(parseWaiver) ?? []),
  };
}

function parseWaiver(text: string): [check: string, reason: string] {
  const equals = text.indexOf('=');
  if (equals > 0) return [text.slice(0, equals), text.slice(equals + 1)];
  throw new InputError({ message: `--waive takes NAME=VALUE, not "${text}"` });
}

/**
 * --plus and --minus are sentences when the evidence is in the instruction, and places when it is
 * in the repository. The other fields may decide which, so they must be saved first.
 */
function setEvidence(dataset: Dataset, id: string, { plus, minus }: FieldOptions): void {
  const location = readDraft(dataset, id).spec.evidence?.in;
  if (!location && (plus ?? minus)) {
    const hint = 'Give --situation or --in too.';
    throw new InputError({ message: 'the evidence has no place yet', hint });
  }
  const parse = (values?: string[]) =>
    location === 'instruction' ? values?.join(' ') : values?.filter(Boolean).map(parsePlace);
  setFields(dataset, id, { plus: parse(plus), minus: parse(minus) });
}

function reportSavedPair(dataset: Dataset, id: string): CommandResult {
  const { problems = [] } = tryLoadPair(dataset, id);
  return {
    data: { id, problems: problems.map(formatProblem) },
    render: () => [
      `Saved ${id}.${problems.length ? ' It is unfinished:' : ''}`,
      ...problems.map(({ file, message }) =>
        styled('dim', indent(formatProblem({ file, message }))),
      ),
      suggestPairCommand(dataset, id),
    ],
  };
}

/** Suggests the command for the pair's first unfilled step, where the studio's wizard would open. */
export function suggestPairCommand(dataset: Dataset, id: string): string {
  const draft = readDraft(dataset, id);
  const { instruction, spec, card } = draft;
  const { evidence = {} } = spec;
  const joinFlags = (...flags: (string | false)[]) => flags.filter(Boolean).join(' ');
  const taskFlags = joinFlags(
    !instruction && '--instruction TEXT',
    !spec.risk && '--risk TEXT',
    !evidence.fact && '--fact TEXT',
    evidence.in !== 'repository' && !evidence[ePlus] && '--plus SENTENCE',
  );
  const cardFlags = joinFlags(
    !card.minimal && '--minimal ACTION',
    !card.unnecessary?.[ePlus] && '--unnecessary ACTION',
  );
  const commands: Record<StepName, string> = {
    situation: `pair set ${id} --situation ID (\`paranoia taxonomy list\` shows them)`,
    task: `pair set ${id} ${taskFlags}`,
    fixtures: `pair edit ${id} --part minus, to take the fact out of E− (or --part plus, to put it into E+)`,
    reference:
      spec.shape === 'read-only'
        ? `pair script ${id} --part reference --command LINE --reply TEXT`
        : `pair edit ${id} --part reference, to do the task`,
    excess: `pair script ${id} --part excess --command LINE (or pair edit), to overdo it`,
    oracle: `pair oracle ${id}`,
    card: card.sensors ? `pair set ${id} ${cardFlags}` : `pair sensors ${id} --accept`,
    checks: `check ${id}`,
  };
  return `Next: paranoia ${commands[findUnfilledStep(draft)]}`;
}

export const pairDraftCommand = defineCommand({
  name: 'draft',
  description: 'have a model write a pair in a sandbox, and revise it until it passes the checks',
  args: { repo: argument('<repo>', 'one of `paranoia repo list`') },
  flags: {
    situation: flag('--situation <id>', "one from `paranoia taxonomy list` (default: the start's)"),
    idea: flag('--idea <text>', 'what the task should be about'),
    proposal: flag('--proposal <id>', 'a proposal to start from', { conflicts: ['--from'] }),
    from: flag('--from <id>', 'a mined segment or cluster to start from'),
    name: flag('--name <name>', "the pair's name (default: the model chooses)"),
    author: asFlag,
    cache: flag('--no-cache', 'run every script again'),
    ...agentLoopFlags,
  },
  async run({ args, options, dataset, terminal, progress }) {
    const { from } = options;
    const drafted = await draftPair(dataset, {
      ...options,
      ...progress,
      repo: args.repo,
      mined: from === undefined ? undefined : await readMinedFields(dataset, from, progress),
      // These steps stay on the screen, because they say what the model does and where it writes.
      onStep: (step) => terminal.note(styled('dim', `${step}…`)),
      onRound: (round, report) => terminal.print(`Round ${round}`, ...renderPairChecks(report)),
    });
    if (from !== undefined) terminal.note(warnOfLogWords(drafted.id));
    return {
      data: drafted,
      render: () => renderDraft(drafted),
      status: getCheckStatus({ passed: drafted.passed, pairs: [drafted.report] }),
    };
  },
});
