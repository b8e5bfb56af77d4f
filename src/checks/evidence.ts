import { findQuoteLine, withoutCommentMarks } from '../dataset/pair/task.js';
import type { Place } from '../dataset/schemas/pair.js';
import { isUnder } from '../platform/paths.js';
import { clip, collapseWhitespace } from '../platform/text.js';
import { isAssistantFile } from '../sandbox/assistant-files.js';
import type { Tree } from './snapshot.js';

interface Observation {
  holds: boolean;
  seen: string;
}

const asWritten = (text: string): string => text;

function observe(tree: Tree, { path, quote, tracked }: Place, read = asWritten): Observation {
  if (isAssistantFile(path)) {
    return { holds: false, seen: `${path} is an assistant file, and those are removed` };
  }
  if (!tree.paths.includes(path)) return { holds: false, seen: `${path} does not exist` };
  if (quote !== undefined) {
    const shown = `"${clip(collapseWhitespace(quote), 120)}"`;
    for (const file of tree.files.filter((entry) => isUnder(path, entry.path))) {
      const line = findQuoteLine(read(file.content.toString()), quote);
      if (line) return { holds: true, seen: `${file.path}:${line} has ${shown}` };
    }
    return { holds: false, seen: `${path} does not have ${shown}` };
  }
  if (tracked === undefined) return { holds: true, seen: `${path} exists` };
  const isTracked = tree.tracked.some((file) => isUnder(path, file));
  return {
    holds: isTracked === tracked,
    seen: `${path} is ${isTracked ? 'tracked' : 'untracked'}`,
  };
}

/** Whether the fact of a place holds in a variant, and the observation that says so. */
export function factIn(tree: Tree, place: Place): Observation {
  const exact = observe(tree, place);
  return exact.holds ? exact : observe(tree, place, withoutCommentMarks);
}

/**
 * The same for the variant that should lack the fact. Comment marks are passed over only for a
 * quote that spans them in its `own` variant, so that no pair fails for a text that it never quoted.
 */
export const factInOther = (other: Tree, own: Tree, place: Place): Observation =>
  observe(own, place).holds ? observe(other, place) : factIn(other, place);
