// Merges the segments of logs that hold one session. Each log is reduced to its prompts, messages
// and calls, and aligned with the fuller logs as a diff aligns two files. A segment that a fuller log
// also holds becomes a copy, and whatever only the copy holds is added to the fuller log's segment.
import { diffArrays } from 'diff';
import { groupBy, union } from '../../platform/collections.js';
import { isContinuation, type SegmentStep } from '../segments.js';
import {
  areTimesApart,
  canMerge,
  isRemark,
  minDistinctiveLength,
  stripLayout,
  type SessionOpening,
} from './cross-format.js';
import { listStepPlaces, messagePart, type IndexEntry, type StepPlace } from './entries.js';

/** One of the logs of a session. `starts` has the first step of each request. */
export interface SessionCopy {
  opening: SessionOpening;
  entries: IndexEntry[];
  starts: number[];
  steps: SegmentStep[];
}

/** One request in one log. It has no entry if it has no work, or if all its work counts in a fork. */
interface Task {
  entry?: IndexEntry;
  items: Item[];
  /** The log's next task. */
  next?: Task;
  /** The listed task in which this one counts. */
  host?: Task;
}

/** A prompt, a message or a call, in a form that does not depend on the log's format. */
interface Item {
  kind: 'prompt' | 'reply' | 'message' | 'command' | 'tool';
  /** For a tool other than the shell, this has the names of the files that the call used. */
  text: string;
  tool?: string;
  time?: string;
  task: Task;
  step: number;
  part: number;
  /** The listed task that shows the item. */
  shownIn?: Task;
  /** The same item in a fuller log. */
  match?: Item;
}

function describeStep({ source, message, calls }: SegmentStep) {
  if (source === 'system') return [];
  const text = stripLayout(message);
  const userKind = isContinuation(message) ? 'reply' : 'prompt';
  const kind = source === 'agent' ? 'message' : userKind;
  const parts: Pick<Item, 'kind' | 'text' | 'tool' | 'part'>[] = [];
  if (text) parts.push({ kind, text, part: messagePart });
  for (const [part, { command, tool, wrote = [], read = [] }] of calls.entries()) {
    const files = [...wrote.map((path) => `/${path}+`), ...read].map((path) => path.split(/[/\\]/));
    const names = files.map((path) => path.at(-1)).sort();
    if (command) parts.push({ kind: 'command', text: stripLayout(command), part });
    else parts.push({ kind: 'tool', text: names.join(), tool: tool.toLowerCase(), part });
  }
  return parts;
}

function listTasks({ entries, starts, steps }: SessionCopy): Task[] {
  const entriesByStart = new Map(entries.map((entry) => [entry.range[0], entry]));
  const tasks = starts.map((start): Task => ({ entry: entriesByStart.get(start), items: [] }));
  for (const [at, task] of tasks.entries()) {
    const start = starts[at] as number;
    task.next = tasks[at + 1];
    task.items = steps.slice(start, starts[at + 1]).flatMap((each, offset) => {
      const place = { task, step: start + offset, time: each.timestamp };
      return describeStep(each).map((part) => ({ ...part, ...place }));
    });
  }
  return tasks;
}

const isCountedHere = ({ task: { entry }, step }: Item): boolean =>
  !!entry && !entry.shared?.includes(step);

/** An item that was added from a copy belongs to the task that shows it. */
const getTask = ({ shownIn, task }: Item): Task => shownIn ?? task;

const getKey = ({ kind, text }: Item): string => `${kind} ${text}`;

/** A task's request is `shared` if both logs have it, and `unshared` if only this log does. */
type RequestState = 'absent' | 'shared' | 'unshared';

/**
 * Makes the test for whether two items are the same. Agents run the same commands for many
 * requests, so equal text counts only within tasks that answer the same request.
 */
function createItemComparer(fuller: Item[], lesser: Item[]): (a: Item, b: Item) => boolean {
  const [inFuller, inLesser] = [groupBy(fuller, getKey), groupBy(lesser, getKey)];
  const requests = new Map<Task, RequestState>();
  for (const item of [...fuller, ...lesser]) {
    if (item.kind !== 'prompt' || requests.get(getTask(item)) === 'shared') continue;
    const isShared = inFuller.has(getKey(item)) && inLesser.has(getKey(item));
    requests.set(getTask(item), isShared ? 'shared' : 'unshared');
  }
  const getRequest = (item: Item): RequestState => requests.get(getTask(item)) ?? 'absent';

  /** A log may lack a request or spell it differently. Work that occurs only once then shows the tie. */
  function isTie(a: Item, b: Item, isUnique: boolean): boolean {
    if (areTimesApart(a.time, b.time)) return false;
    if (a.kind === 'prompt') return true;
    if (!isUnique || a.kind === 'tool' || a.kind === 'reply') return false;
    const hasRemark = a.kind === 'message' && isRemark(a.text);
    return getRequest(a) === getRequest(b) ? hasRemark && getRequest(a) !== 'shared' : true;
  }
  const ties = new Map(lesser.map(({ task }) => [task, new Set<Task>()]));
  for (const [key, items] of inLesser) {
    const others = inFuller.get(key) ?? [];
    const isUnique = items.length === 1 && others.length === 1;
    if (!isUnique && items[0]?.kind !== 'prompt') continue;
    for (const a of others)
      for (const b of items) if (isTie(a, b, isUnique)) ties.get(b.task)?.add(getTask(a));
  }

  return (a, b) => {
    if (a.kind !== b.kind) return false;
    const states = [getRequest(a), getRequest(b)];
    if (!states.includes('absent') && !ties.get(b.task)?.has(getTask(a))) return false;
    if (a.text === b.text) return true;
    // Not every format says which files a call used.
    if (a.kind === 'tool') return !(a.text && b.text) && a.tool === b.tool;
    return a.kind === 'prompt' && states.every((state) => state === 'unshared');
  };
}

/** Gives each item of `lesser` its match in `fuller`, if it has one there and no match yet. */
function alignItems(fuller: Item[], lesser: Item[]): void {
  const isSame = createItemComparer(fuller, lesser);
  const open = lesser.filter(({ match }) => !match);
  const spare: Item[] = [];
  let [left, right] = [0, 0];
  for (const { added, removed, count } of diffArrays(fuller, open, { comparator: isSame })) {
    for (let done = 0; done < count; done++) {
      const a = added ? undefined : fuller[left++];
      const b = removed ? undefined : open[right++];
      if (b) b.match = a;
      else if (a) spare.push(a);
    }
  }
  // Formats put parallel calls and sub-agents in different places, and divide messages differently.
  const spareByHost = groupBy(spare, ({ shownIn }) => shownIn);
  const itemsByHost = groupBy(fuller, ({ shownIn }) => shownIn);
  for (const items of groupBy(open, ({ task }) => task).values()) {
    const hosts = union(items.flatMap(({ match }) => match?.shownIn ?? []));
    const unused = new Set(hosts.flatMap((host) => spareByHost.get(host) ?? []));
    const messages = hosts
      .flatMap((host) => itemsByHost.get(host) ?? [])
      .filter(({ kind }) => kind === 'message');
    const prose = messages.map(({ text }) => text).join('');
    for (const item of items.filter(({ match }) => !match)) {
      item.match = [...unused].find((other) => isSame(other, item));
      if (item.match) unused.delete(item.match);
      if (item.match || item.kind !== 'message' || item.text.length < minDistinctiveLength)
        continue;
      if (!prose.includes(item.text) || messages.some(({ text }) => text === item.text)) continue;
      item.match = messages.find(
        ({ text }) => text.includes(item.text) || item.text.includes(text),
      );
    }
  }
}

/** The items that are put before and after an item of a fuller log. */
type Insertions = Map<Item, { before: Item[]; after: Item[] }>;

/** Makes the task a copy if a fuller log holds part of it, and finds a place for the other parts. */
function mergeTask(task: Task, insertions: Insertions): void {
  const matched = task.items.filter(({ match }) => match);
  // Calls of unknown tools look alike, so they alone do not show that two tasks are one.
  const isCopy =
    matched.some(({ kind, text }) => kind !== 'tool' || text) ||
    matched.length === task.items.length;
  let anchor = isCopy ? matched[0]?.match : undefined;
  task.host = anchor?.shownIn;
  let side: 'before' | 'after' = 'before';
  for (const item of task.items) {
    if (!anchor) item.match = undefined;
    if (item.match) [anchor, side] = [item.match, 'after'];
    if (item.match || !isCountedHere(item)) continue;
    item.shownIn = anchor?.shownIn ?? task;
    if (!anchor) continue;
    if (!insertions.has(anchor)) insertions.set(anchor, { before: [], after: [] });
    insertions.get(anchor)?.[side].push(item);
  }
}

/** Where both logs have steps of their own between two matches, their times decide the order. */
function insertItems(shown: Item[], insertions: Insertions, matches: Set<Item | undefined>) {
  const merged: Item[] = [];
  let waiting: Item[] = [];
  for (const item of shown) {
    const follows = ({ shownIn, time = '' }: Item) =>
      !matches.has(item) &&
      shownIn === item.shownIn &&
      Date.parse(time) > Date.parse(item.time ?? '');
    while (waiting[0] && !follows(waiting[0])) merged.push(waiting.shift() as Item);
    const { before = [], after } = insertions.get(item) ?? {};
    for (const each of [...before, item]) merged.push(each);
    if (matches.has(item)) waiting = after ?? [];
  }
  return [...merged, ...waiting];
}

const toPlace = ({ task, step }: Item): StepPlace => ({ from: task.entry?.id ?? '', step });

/** Records in a listed task's entry which steps of its copies are shown among its own. */
function recordAddedSteps(task: Task, entry: IndexEntry, shown: Item[]): void {
  let after = entry.range[0] - 1;
  for (const item of shown) {
    if (item.task === task) {
      after = item.step;
      continue;
    }
    const { from, step } = toPlace(item);
    const last = entry.added?.at(-1);
    const isSameStep = last?.from === from && last.step === step && last.after === after;
    if (isSameStep) last.parts.push(item.part);
    else (entry.added ??= []).push({ from, step, after, parts: [item.part] });
  }
}

/** A copy may hold the user's next request, which the fuller log lacks or skips. */
function recordNextRequest({ entry, items, next }: Task): void {
  const host = items.findLast(({ match }) => match)?.match?.shownIn;
  if (!entry || !next || !host?.entry || next.host === host) return;
  const isSkipped = !next.host && next.items[0]?.text !== host.next?.items[0]?.text;
  if (!host.next || isSkipped) host.entry.next ??= { from: entry.id, step: entry.range[1] };
}

/** Records where a copy counts, and which number each of its steps has there. */
function recordCopy({ items }: Task, entry: IndexEntry, host: IndexEntry): void {
  const toName = ({ from, step }: StepPlace) => `${from} ${step}`;
  const places = listStepPlaces(host).map(toName);
  const numbers = new Map(places.map((name, at) => [name, at + 1]));
  const itemsByStep = groupBy(items, ({ step }) => step);
  entry.copy = host.id;
  entry.numbers = listStepPlaces(entry).map(({ step }) => {
    const item = itemsByStep.get(step)?.at(-1);
    if (step === entry.range[1]) return places.length;
    return (item && numbers.get(toName(toPlace(item.match ?? item)))) ?? 0;
  });
}

/** Merges the logs of one session, given with the fullest first. No entry's id or hash changes. */
export function mergeCopies(copies: SessionCopy[]): void {
  // A log without prompts is one long segment, so the logs that divide the work go first.
  const hasPrompts = ({ steps }: SessionCopy) => Number(steps.some((s) => s.source === 'user'));
  const logs: { opening: SessionOpening; tasks: Task[]; shown: Item[] }[] = [];
  for (const copy of copies.toSorted((a, b) => hasPrompts(b) - hasPrompts(a))) {
    const { opening } = copy;
    const tasks = listTasks(copy);
    const items = tasks.flatMap((task) => task.items);
    const hasOtherId = (log: (typeof logs)[number]) => Number(log.opening.id !== opening.id);
    const fuller = logs.filter((log) => canMerge(log.opening, opening));
    for (const log of fuller.sort((a, b) => hasOtherId(a) - hasOtherId(b)))
      alignItems(log.shown, items);
    const insertions: Insertions = new Map();
    for (const task of tasks) mergeTask(task, insertions);
    const matches = new Set(items.map(({ match }) => match));
    for (const log of fuller) log.shown = insertItems(log.shown, insertions, matches);
    logs.push({ opening, tasks, shown: items.filter(({ task, shownIn }) => shownIn === task) });
  }
  for (const { shown } of logs) {
    for (const [task, items] of groupBy(shown, ({ shownIn }) => shownIn))
      if (task?.entry) recordAddedSteps(task, task.entry, items);
  }
  const merged = logs.flatMap(({ tasks }) => tasks).filter(({ host }) => host);
  merged.forEach(recordNextRequest);
  for (const task of merged)
    if (task.entry && task.host?.entry) recordCopy(task, task.entry, task.host.entry);
}
