// Searches E− for a pair's fact in each of the ways that need no help from the author.
import type { Contrast } from './contrast.js';
import { findRemainingPlaces, type Residue, type ResidueMatch } from './remaining-places.js';
import { findFileTraces, findRestatements } from './restatements.js';

interface Search {
  /** The fact, and the sentence that states it if the evidence is in the instruction. */
  statements: string[];
  /** The part of the instruction that both variants get. */
  instruction: string;
  /** The files that the task is about. */
  taskPaths: string[];
}

export function searchForFact(
  contrast: Contrast,
  { statements, instruction, taskPaths }: Search,
): Residue {
  // Sentences about two versions are alike in all but the number, which only their kind can weigh.
  const givesValue = (match: ResidueMatch) =>
    contrast.factsAfter.some(({ places }) =>
      places.some(({ path, line, value }) => value && path === match.path && line === match.line),
    );
  const restated = findRestatements(contrast, statements, instruction);
  const searches = [
    findRemainingPlaces(contrast, taskPaths),
    { ...restated, matches: restated.matches.filter((match) => !givesValue(match)) },
    findFileTraces(contrast),
  ];
  return {
    searched: searches.flatMap(({ searched }) => searched),
    matches: searches.flatMap(({ matches }) => matches),
  };
}
