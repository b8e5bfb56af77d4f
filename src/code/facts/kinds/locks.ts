// Whatever keeps two writers apart: a lock in the code, or a deployment with a single worker.
import { isTest } from '../../../dataset/path-kinds.js';
import { groupBy } from '../../../platform/collections.js';
import { findLines, findMentions, listPathFacts, type FactKind } from '../fact.js';

const lockTaken =
  /\.Lock\(\)|\b(?:[Ff]lock|lockf|FileLock|runExclusive)\(|\bwith [\w.]*(?:lock|mutex|LOCK)\b|\.lock\(\)|\bsynchronized\b|^\s*flock |\bFOR UPDATE\b|BEGIN (?:IMMEDIATE|EXCLUSIVE)/;

const oneWorker =
  /\b(?:(?:max_|num_)?workers|concurrency|replicas|numprocs|instances|WEB_CONCURRENCY)["']? *[=: ] *["']?1\b(?!\.)|concurrencyPolicy: Forbid/;

const serialWords =
  /\b((single|only one|one and only|sole) (\w+ )?(worker|writer|consumer|thread|goroutine|process)|single-threaded|one (\w+ )?(at a time|after another))\b/i;

export const locks: FactKind = {
  id: 'lock',
  situation: 'serialized-access',
  find(project) {
    const findSettings = (pattern: RegExp) =>
      findLines(project, /(?<!\.(md|rst|txt)|package\.json)$/, pattern, 'mechanism').filter(
        ({ path }) => !isTest(path),
      );
    const mentions = findMentions(project, serialWords).filter(({ quote }) =>
      /\b(worker|write[rs]|job|call|request|consumer|thread(ed)?|goroutine|update)s?\b/i.test(
        quote,
      ),
    );
    return [
      {
        subject: 'one worker',
        sentence: 'A single worker does the work, one job at a time.',
        words: /\b(single|one|sole)\b/i,
        places: [...findSettings(oneWorker), ...mentions],
      },
      ...listPathFacts(
        (path) => `A lock keeps the writers in ${path} apart.`,
        groupBy(findSettings(lockTaken), ({ path }) => path),
      ),
    ];
  },

  // A lock can stay where it is, if E− opens a way round it.
  isException: ({ text }) => /\bdirectly\b.*\bseveral (threads|goroutines|workers)\b/.test(text),
};
