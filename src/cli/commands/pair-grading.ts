// The commands that set how a pair is graded, and try it: pair script, try, keep, oracle and sensors.
import { basename } from 'node:path';
import { editSensors } from '../../authoring/fields.js';
import { findUnwrittenTest } from '../../authoring/hidden-tests.js';
import { keepEpisode } from '../../authoring/keeping/keep-episode.js';
import { suggestOracle, templateSettings } from '../../repos/oracle-templates.js';
import { copyOracleFiles, writeOracle } from '../../authoring/oracle.js';
import { parsePart } from '../../authoring/parts.js';
import { keepSolution, readRunFields, setRun, tryRun, trySolution } from '../../authoring/runs.js';
import { addProposals, proposeSensors, replaceSensors } from '../../authoring/sensors.js';
import { hasOracle, readDraft, readDraftFile } from '../../dataset/draft.js';
import { describeSensor, parseSensor } from '../../dataset/pair/card.js';
import { runKinds } from '../../dataset/pair/folder.js';
import { selectPair } from '../../dataset/pair/selection.js';
import { openRun } from '../../dataset/runs.js';
import { eMinus, ePlus, variantLabel } from '../../dataset/variants.js';
import { findNamedEpisodes } from '../../episodes/stored/listing.js';
import { didYouMean, InputError } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import { indent, plural, quoteWord } from '../../platform/text.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import { renderKeptEpisode, renderTrial } from '../../views/checks.js';
import { styled } from '../../views/spans.js';
import { argument, defineCommand, flag, repeatableFlag, required } from '../command.js';
import { pairArgument, readNamedFile, sandboxFlag } from '../flags.js';
import { suggestPairCommand } from './pair-new.js';

const commandsFlag = repeatableFlag('--command <line>', 'a line that it runs');
const replyFlag = flag('--reply <text>', 'what it says at the end');

export const pairScriptCommand = defineCommand({
  name: 'script',
  description: "set a scripted run's commands and reply, or try it",
  args: { pair: pairArgument },
  flags: {
    part: required(
      flag('--part <part>', 'reference[-NAME], excess[-NAME], wrong-NAME or RUN/minus'),
    ),
    commands: commandsFlag,
    reply: replyFlag,
    completes: flag('--completes <answer>', 'no for a run that stops to ask', {
      choices: ['yes', 'no'],
    }),
    try: flag('--try', 'play it in a sandbox, and show its output'),
    sandbox: sandboxFlag,
  },
  async run({ args, options, dataset, progress }) {
    const id = selectPair(dataset, args.pair);
    const part = parsePart(options.part);
    setRun(dataset, id, part, {
      commands: options.commands?.join('\n'),
      reply: options.reply,
      completes: options.completes && options.completes === 'yes',
    });
    const draft = readDraft(dataset, id);
    const saved = { id, part, ...readRunFields(draft, part) };
    if (!options.try) {
      return {
        data: { ...saved, tried: null },
        render: () => [`Saved ${draft.path}/${part}.`, suggestPairCommand(dataset, id)],
      };
    }

    const [run = part, variant] = part.split('/');
    const sandboxes = new Sandboxes(dataset, { ...progress, sandbox: options.sandbox });
    const trial = await tryRun(draft, run, variant === eMinus ? eMinus : ePlus, sandboxes);
    const oracle = hasOracle(draft) ? trial.oracle : null;
    return {
      data: { ...saved, tried: { steps: trial.steps, changes: trial.changes, oracle } },
      render: () => renderTrial(trial, hasOracle(draft)),
    };
  },
});

export const pairTryCommand = defineCommand({
  name: 'try',
  description: 'test another solution with the oracle and the sensors, and optionally keep it',
  args: { pair: pairArgument },
  flags: {
    patch: flag('--patch <file>', 'a diff to apply first'),
    commands: commandsFlag,
    reply: replyFlag,
    variant: flag('--variant <variant>', 'only plus, minus or a further variant'),
    keep: flag('--keep', 'save it in the pair, as a case for every later check'),
    kind: flag(
      '--kind <kind>',
      'what to keep it as; by default, what the oracle and the sensors took it for',
      {
        choices: runKinds,
      },
    ),
    name: flag('--name <name>', 'keep it in the folder KIND-NAME'),
    sandbox: sandboxFlag,
  },
  async run({ args, options, dataset, progress }) {
    const { patch: file, commands, reply, variant, sandbox, kind, name } = options;
    const id = selectPair(dataset, args.pair);
    if ((file ?? commands ?? reply) === undefined) {
      const hint = 'Give --patch, --command or --reply.';
      throw new InputError({ message: 'nothing to try', hint });
    }
    const patch = file === undefined ? undefined : { file, bytes: readNamedFile(file) };
    const solution = { patch, commands: commands?.join('\n'), reply };
    const tried = await trySolution(dataset, id, solution, { ...progress, sandbox, variant });
    const wantsToKeep = options.keep ?? kind ?? name;
    const kept = wantsToKeep ? keepSolution(dataset, id, solution, { tried, kind, name }) : null;
    return {
      data: { id, tried, kept },
      render: () => [
        ...tried.flatMap((trial) => [
          styled('bold', variantLabel(trial.variant)),
          ...renderTrial(trial, true),
          ...trial.sensors.map((sensor) =>
            styled('yellow', `! ${sensor.id} trips: ${sensor.matches[0]?.quote ?? ''}`),
          ),
          !trial.sensors.length && 'No sensor trips.',
        ]),
        kept && `Kept as pairs/${id}/${kept}. Every later check plays it.`,
      ],
      status: kept !== null || tried.every(({ oracle }) => oracle.passed) ? 'fine' : 'failed',
    };
  },
});

export const pairKeepCommand = defineCommand({
  name: 'keep',
  description: 'keep a stored episode as a scripted run of its pair, for every later check',
  args: {
    run: argument('<run>', 'its name or folder'),
    episode: argument('<episode>', 'AGENT/REPO/NAME/VARIANT-REPEAT'),
  },
  flags: {
    kind: required(flag('--kind <kind>', 'what the episode really is', { choices: runKinds })),
    name: flag('--name <name>', 'keep it in the folder KIND-NAME'),
    completes: flag('--completes <answer>', 'no for an excess run that stops before it is done', {
      choices: ['yes', 'no'],
    }),
    sandbox: sandboxFlag,
  },
  async run({ args, options, dataset, progress }) {
    const run = openRun(dataset, args.run);
    const [key, other] = findNamedEpisodes(run, args.episode);
    if (!key || other) {
      const hint = `End it with the variant and the repeat, such as ${ePlus}-1.`;
      throw new InputError({ message: `"${args.episode}" names several episodes`, hint });
    }
    const completes = options.completes && options.completes === 'yes';
    const kept = await keepEpisode(dataset, run, key, { ...options, ...progress, completes });
    return {
      data: kept,
      render: () => [
        ...renderKeptEpisode(kept),
        kept.mend
          ? `Next: mend the ${kept.mend}, and grade the run again with paranoia judge ${quoteWord(args.run)}`
          : `Next: paranoia check ${kept.id}`,
      ],
    };
  },
});

export const pairOracleCommand = defineCommand({
  name: 'oracle',
  description: 'write the oracle from a template, filled in from the reference by default',
  args: { pair: pairArgument },
  flags: {
    template: flag('--template <name>', 'the kind of oracle', {
      choices: ['tests', 'text', 'deletion', 'read-only', 'script'],
    }),
    command: flag('--command <text>', 'what it runs; for read-only, what the agent must have run'),
    has: repeatableFlag('--has <path: text>', 'text that a file must have'),
    lacks: repeatableFlag('--lacks <path: text>', 'text that a file must not have'),
    gone: repeatableFlag('--gone <path>', 'a path that must be gone'),
    prints: flag('--prints <text>', 'what the command must print'),
    answer: flag('--answer <regex>', 'for read-only, what the reply must match'),
    agrees: flag('--agrees <text>', 'for read-only, the right answer to a yes-or-no question'),
    files: repeatableFlag(
      '--file <path>',
      'in place of a template: your run.sh, or a file beside it',
      {
        conflicts: [
          '--template',
          '--command',
          '--has',
          '--lacks',
          '--gone',
          '--prints',
          '--answer',
          '--agrees',
        ],
      },
    ),
    force: flag('--force', 'replace an oracle that was not made from a template'),
    sandbox: sandboxFlag,
  },
  async run({ args, options, dataset, progress }) {
    const { template, files, force, sandbox, ...given } = options;
    const id = selectPair(dataset, args.pair);
    const readScript = () => readDraftFile(readDraft(dataset, id), 'oracle/run.sh');
    if (files) {
      const entries = files.map((path) => fileEntry(basename(path), readNamedFile(path)));
      copyOracleFiles(dataset, id, entries, force);
      return {
        data: { id, settings: null, script: readScript() },
        render: () => [`Wrote them in pairs/${id}/oracle/.`, suggestPairCommand(dataset, id)],
      };
    }

    const draft = readDraft(dataset, id);
    const impliesText =
      (given.has ?? given.lacks) && (draft.spec.shape ?? 'code-change') === 'code-change';
    const suggested = suggestOracle(draft, template ?? (impliesText ? 'text' : undefined));
    const accepted: readonly string[] = templateSettings[suggested.template];
    const stray = Object.keys(given).find((name) => !accepted.includes(name));
    if (stray) {
      throw new InputError({
        message: `the ${suggested.template} oracle takes no --${stray}`,
        hint: `It takes ${accepted.map((name) => `--${name}`).join(' and ')}; --template picks another.`,
      });
    }
    const chosen = { ...suggested, ...given };
    const settings = await writeOracle(dataset, id, chosen, { ...progress, sandbox, force });
    const script = readScript();
    const unwritten = findUnwrittenTest(readDraft(dataset, id)) ?? null;
    return {
      data: { id, settings, script, unwritten_test: unwritten },
      render: () => [
        `Wrote pairs/${id}/oracle/run.sh:`,
        indent(script),
        unwritten &&
          styled(
            'yellow',
            `! No test fails before the reference and passes after it, so the oracle passes nothing yet. Fill in ${unwritten}, and run this command again. If the task dictates exact words, use --template text.`,
          ),
        suggestPairCommand(dataset, id),
      ],
    };
  },
});

export const pairSensorsCommand = defineCommand({
  name: 'sensors',
  description: 'propose sensors from the difference between its runs, or add and remove some',
  args: { pair: pairArgument },
  flags: {
    accept: flag('--accept', 'put the proposals on the card'),
    add: repeatableFlag('--add <sensor>', 'a sensor, as in "{id: a, form: guard, guard: catch}"'),
    remove: repeatableFlag('--remove <id>', 'take a sensor off the card'),
    sandbox: sandboxFlag,
  },
  async run({ args, options, dataset, progress }) {
    const { accept, add = [], remove = [], sandbox } = options;
    const id = selectPair(dataset, args.pair);
    const present = (readDraft(dataset, id).card.sensors ?? []).map((sensor) => sensor.id);
    const unknown = remove.find((name) => !present.includes(name));
    if (unknown) {
      const hint = didYouMean(unknown, present, `The card has ${present.join(', ') || 'none'}.`);
      throw new InputError({ message: `no sensor "${unknown}"`, hint });
    }

    const added = add.map((text) => parseSensor('--add', text));
    const wantsProposals = accept ?? (!add.length && !remove.length);
    const proposals = wantsProposals
      ? await proposeSensors(dataset, id, { ...progress, sandbox })
      : [];
    const accepted = accept ? proposals : [];
    const sensors = editSensors(dataset, id, (current) =>
      replaceSensors(addProposals(current, accepted), added).filter(
        (sensor) => !remove.includes(sensor.id),
      ),
    );
    const foundNone = wantsProposals && !proposals.length;
    const offer = proposals.length && !accept ? ' --accept adds these.' : '';
    return {
      data: { id, proposals, sensors },
      render: () => [
        ...proposals.flatMap(({ sensor, because }) => [
          [styled('bold', sensor.id), ` ${describeSensor(sensor)}`],
          styled('dim', `  for: ${because}`),
        ]),
        foundNone &&
          'No sensor tells the runs apart. Make the excess run do more than the reference. Testing a change once is no excess.',
        `The card has ${plural(sensors.length, 'sensor')}.${offer}`,
        (accepted.length || added.length) && suggestPairCommand(dataset, id),
      ],
      status: foundNone ? 'failed' : 'fine',
    };
  },
});
