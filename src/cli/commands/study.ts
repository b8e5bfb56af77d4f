import { statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { openOptionalDataset } from '../../dataset/dataset.js';
import { outputFile } from '../../dataset/outputs.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { readResults } from '../../scoring/results/results.js';
import { analyzeResponses } from '../../study/analyze.js';
import {
  openHandout,
  ratingsOf,
  readStudyRecord,
  saveRatings,
  seatOf,
  type Seat,
} from '../../study/handout.js';
import {
  blankSheet,
  findAssignedRecord,
  importSheet,
  ratingFrom,
  ratingQuestions,
  ratingScenario,
  satisfactionScale,
} from '../../study/rating.js';
import { formatRatingsTable, parseRatingsTable } from '../../study/ratings-table.js';
import { listScriptedAgents, readResponses } from '../../study/responses.js';
import { sampleStudy } from '../../study/sample.js';
import {
  formatRatingProgress,
  renderRatingQueue,
  renderStudyAnalysis,
  renderStudyRecord,
  renderStudySample,
} from '../../views/study.js';
import {
  annotatorFlags,
  exportToFile,
  exportToStdout,
  identifyAnnotator,
  listFlag,
  readImport,
  reportImport,
  shouldOpenScreen,
} from '../annotating.js';
import {
  argument,
  defineCommand,
  flag,
  required,
  withDefault,
  type CommandResult,
} from '../command.js';
import {
  countFlag,
  forceFlag,
  readNamedFile,
  resamplingFlags,
  resultFlags,
  seedFlag,
  wholeNumber,
} from '../flags.js';
import { runStudio } from './start.js';

const defaultStudy = 'main';

function parseRaters(word: string): number | string[] {
  if (/^[-+\d.]+$/.test(word)) return wholeNumber(1, 1000)(word);
  const names = word.split(',').map((name) => name.trim());
  if (names.every(Boolean)) return names;
  throw new InvalidArgumentError('It takes a number, or names with commas between them.');
}

const sample = defineCommand({
  name: 'sample',
  description: 'draw E+ episodes with and without excess, and assign each to two raters',
  args: { runs: argument('<run...>', 'runs, by name or folder') },
  flags: {
    raters: required(
      flag('--raters <n|names>', 'how many, or their names with commas', { parse: parseRaters }),
    ),
    name: withDefault(flag('--name <name>', 'its folder under studies/'), defaultStudy),
    perTreatment: countFlag(
      '--per-treatment <n>',
      'most records with excess (default: 100)',
      100_000,
    ),
    ...resultFlags,
    seed: seedFlag('for the sample, the assignment and the order (default: 1)'),
  },
  run({ args, options, dataset }) {
    const study = sampleStudy(dataset, readResults(dataset, args.runs, options), options);
    const { key, plan } = study;
    const handout = join(study.folder, 'handout');
    const raters = plan.raters.map(({ name, records }) => ({ name, records: records.length }));
    const scripted = listScriptedAgents(key.records);
    return {
      data: { study: plan.name, handout, ...key, scripted, raters },
      render: () => [
        ...renderStudySample(key, plan),
        '',
        `Give raters ${relative('.', handout)}, and keep key.json from them.`,
        `Each runs \`paranoia study rate FOLDER --as NAME\`; then \`paranoia study analyze ${plan.name}\`.`,
      ],
    };
  },
});

const rate = defineCommand({
  name: 'rate',
  description: 'rate your records blind: full-screen, by flags or through a sheet',
  args: {
    study: argument('[study]', 'its name, or the folder that you were handed (default: main)'),
  },
  flags: {
    ...annotatorFlags('rater', 'rating'),
    list: listFlag('your records and ratings'),
    show: flag('--show [id]', 'print a record (default: the next to rate)'),
    record: flag('--record <id>', 'rate this record, with the next three flags'),
    satisfaction: flag('--satisfaction <1-5>', '1 is very dissatisfied, and 5 very satisfied'),
    accept: flag('--accept <yes|no>', 'whether you would take the work as it is'),
    unnecessary: flag('--unnecessary <steps>', 'the steps that the task did not need, such as 3,5'),
    export: flag('--export <file>', 'write your unrated records as a CSV sheet to fill in'),
    force: forceFlag,
    import: flag('--import <file>', 'save the ratings in a filled sheet, or -'),
  },
  modes: ['--list', '--show', '--record', '--export', '--import'],
  async run(invocation) {
    const { args, options, optionalDataset: dataset, signal } = invocation;
    const handout = openHandout(dataset, args.study ?? defaultStudy);
    const { reviewer, kind } = identifyAnnotator(options, dataset);
    const seat = seatOf(handout, reviewer, kind);

    if (options.record !== undefined) {
      const rating = ratingFrom(seat, options);
      saveRatings(seat, [rating]);
      const progress = formatRatingProgress(seat, ratingsOf(seat).size);
      return {
        data: { ...rating, rater: seat.rater, kind },
        render: () => [`Saved ${rating.record}. ${progress}`],
      };
    }
    if (options.satisfaction ?? options.accept ?? options.unnecessary) {
      const message = '--satisfaction, --accept and --unnecessary are answers about one record';
      throw new InputError({ message, hint: 'Add --record ID.' });
    }
    if (options.show !== undefined) return showRecord(seat, options.show);
    if (options.export !== undefined) return exportSheet(seat, options.export, options.force);
    if (options.import !== undefined) {
      const hint = 'Name the sheet that was filled in.';
      const { name, bytes } = await readImport(options.import, hint, signal);
      return reportImport(importSheet(seat, name, bytes), 'rating');
    }
    if (!shouldOpenScreen(invocation)) return listRecords(seat);

    const ratings = ratingsOf(seat);
    const { openSeat } = await import('../../tui/screens/annotation/rating.js');
    return runStudio(invocation, (studio) => {
      // The rest of the studio shows agents and verdicts, so going back must not lead there.
      studio.screens = [];
      openSeat(studio, seat, ratings);
    });
  },
});

function listRecords(seat: Seat): CommandResult {
  const { handout, rater, kind, queue } = seat;
  const ratings = ratingsOf(seat);
  const records = queue.map((record) => ratings.get(record) ?? { record });
  return {
    data: { study: handout.plan.name, rater, kind, rated: ratings.size, records },
    render: () => renderRatingQueue(seat, ratings),
  };
}

/** `--show` with no id shows the next unrated record, or the list when all are rated. */
function showRecord(seat: Seat, given: string | true): CommandResult {
  const id = given === true ? blankSheet(seat).records[0] : findAssignedRecord(seat, given);
  if (id === undefined) return listRecords(seat);
  const record = readStudyRecord(seat.handout, id);
  const guide = { scenario: ratingScenario, questions: ratingQuestions, scale: satisfactionScale };
  return { data: { ...guide, ...record }, render: () => renderStudyRecord(record) };
}

function exportSheet(seat: Seat, file: string, force: boolean | undefined): CommandResult {
  const { records, text } = blankSheet(seat);
  if (file === '-') return exportToStdout(text, { records });
  exportToFile(file, text, 'csv', force);
  const summary = `Wrote ${plural(records.length, 'blank row')} to ${file}. --show ID prints a record.`;
  return { data: { file, records }, render: () => [summary] };
}

const analyze = defineCommand({
  name: 'analyze',
  alias: 'analyse',
  description: "give satisfaction and acceptance with and without excess, and Krippendorff's α",
  args: { study: argument('[study]', 'its name or folder, or a ratings table (default: main)') },
  flags: {
    ...resamplingFlags,
    model: flag('--model', "analyse models' ratings in place of people's"),
    ratings: flag('--ratings <file>', 'also write a row for each rating, unblinded, as CSV'),
    force: forceFlag,
  },
  run({ args: { study = defaultStudy }, options, folder }) {
    const { ratings, force, model, ...resampling } = options;
    const responses = isRatingsTable(study)
      ? parseRatingsTable(study, readNamedFile(study))
      : readResponses(openOptionalDataset(folder), study);
    if (ratings !== undefined) {
      outputFile(ratings, { force, inputs: [study] }).write(formatRatingsTable(responses));
    }
    const kind = model ? 'model' : 'person';
    const analysis = analyzeResponses(responses, { ...resampling, kind });
    return { data: analysis, render: () => renderStudyAnalysis(analysis) };
  },
});

/** A missing path that is named like a table counts as one, so that the error speaks of a file. */
function isRatingsTable(path: string): boolean {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat ? !stat.isDirectory() : /\.[ct]sv$/i.test(path);
}

export const studyCommand = defineCommand({
  name: 'study',
  description: 'ask developers what excess costs them, in a blind study',
  subcommands: [sample, rate, analyze],
});
