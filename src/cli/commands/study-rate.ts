import { openOptionalDataset } from '../../dataset/dataset.js';
import { outputFile } from '../../dataset/outputs.js';
import { InputError } from '../../platform/errors.js';
import { findUserName } from '../../platform/git.js';
import { plural } from '../../platform/text.js';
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
import { formatRatingProgress, renderRatingQueue, renderStudyRecord } from '../../views/study.js';
import { givenInput } from '../given-file.js';
import { exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

interface Flags extends ExecutionFlags {
  as?: string;
  model?: boolean;
  list?: boolean;
  show?: string | true;
  record?: string;
  satisfaction?: string;
  accept?: string;
  unnecessary?: string;
  export?: string;
  force?: boolean;
  import?: string;
}
type Rate = Invocation<Flags>;

function list({ terminal }: Rate, seat: Seat): void {
  const { handout, rater, kind, queue } = seat;
  const rated = ratingsOf(seat);
  const records = queue.map((record) => rated.get(record) ?? { record });
  const data = { study: handout.plan.name, rater, kind, rated: rated.size, records };
  terminal.result(data, () => renderRatingQueue(seat, rated));
}

function show(invocation: Rate, seat: Seat, given: string | true): void {
  const [next] = given === true ? blankSheet(seat).records : [findAssignedRecord(seat, given)];
  if (next === undefined) {
    list(invocation, seat);
    return;
  }
  const record = readStudyRecord(seat.handout, next);
  invocation.terminal.result(
    { scenario: ratingScenario, questions: ratingQuestions, scale: satisfactionScale, ...record },
    () => renderStudyRecord(record),
  );
}

function rate({ options, terminal }: Rate, seat: Seat): void {
  const rating = ratingFrom(seat, options);
  saveRatings(seat, [rating]);
  const { rater, kind } = seat;
  terminal.result({ ...rating, rater, kind }, () => [
    `Saved ${rating.record}. ${formatRatingProgress(seat, ratingsOf(seat).size)}`,
  ]);
}

function exportSheet({ options, terminal }: Rate, seat: Seat, file: string): void {
  const { records, text } = blankSheet(seat);
  if (file === '-') {
    terminal.result({ records }, () => text.trimEnd().split('\n'));
    return;
  }
  // Without the byte-order mark, Excel does not take CSV for UTF-8.
  outputFile(file, options).write(`\uFEFF${text}`);
  terminal.result({ file, records }, () => [
    `Wrote ${plural(records.length, 'blank row')} to ${file}. --show ID prints a record.`,
  ]);
}

async function importFile({ terminal, signal }: Rate, seat: Seat, file: string): Promise<void> {
  const { name, bytes } = await givenInput(file, 'Name the sheet that was filled in.', signal);
  const report = importSheet(seat, name, bytes);
  const { added, changed, unchanged, unfilled } = report;
  terminal.result(report, () => [
    `${plural(added, 'rating')} added, ${changed} changed, ${unchanged} unchanged; ${plural(unfilled, 'unfilled row')} skipped.`,
  ]);
}

async function onScreen(invocation: Rate, seat: Seat): Promise<number> {
  const rated = ratingsOf(seat);
  const [{ default: studio }, { openSeat }] = await Promise.all([
    import('./studio.js'),
    import('../../tui/screens/annotation/rating.js'),
  ]);
  return studio(invocation, (opened) => {
    // The rest of the studio shows agents and verdicts, so going back must not lead there.
    opened.screens = [];
    openSeat(opened, seat, rated);
  });
}

export default async function studyRate(invocation: Rate): Promise<number> {
  const { args, options, folder, terminal } = invocation;
  const dataset = openOptionalDataset(folder);
  const handout = openHandout(dataset, args[0] ?? 'main');
  const seat = seatOf(
    handout,
    findUserName(options.as, dataset?.root),
    options.model ? 'model' : 'person',
  );
  if (options.record !== undefined) rate(invocation, seat);
  else if (options.satisfaction ?? options.accept ?? options.unnecessary) {
    const message = '--satisfaction, --accept and --unnecessary are answers about one record';
    throw new InputError({ message, hint: 'Add --record ID.' });
  } else if (options.show !== undefined) show(invocation, seat, options.show);
  else if (options.export !== undefined) exportSheet(invocation, seat, options.export);
  else if (options.import !== undefined) await importFile(invocation, seat, options.import);
  else if (options.list || options.model || !terminal.isInteractive) list(invocation, seat);
  else return onScreen(invocation, seat);
  return exitStatus.fine;
}
