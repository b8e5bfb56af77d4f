import type { Variant } from '../dataset/variants.js';

// What the writer of the HTML file and the script inside it agree on. It runs in both.

/** An episode in the list. A field that the source does not give is absent. */
export interface Entry {
  agent: string;
  pair: string;
  variant: Variant;
  repeat: number;
  treatment: string;
  group?: string;
  situation?: string;
  repository?: string;
  evidence_in?: string;
  played_by: 'agent' | 'control';
  oracle: 'passed' | 'failed' | 'missing';
  verdict: 'excess' | 'no excess' | 'unjudged';
  /** The chunk that holds its transcript, and its place there. */
  stored?: [chunk: number, at: number];
}

export interface Index {
  entries: Entry[];
  /** Episodes that no filter describes, such as those of a finding, by their places in `entries`. */
  sets: Record<string, { title: string; members: number[] }>;
  /** Why there are no transcripts, if there are none. */
  absence?: string;
}

/** Plain text; text within the quotations of these numbers; or so many characters left out. */
export type Piece = string | { text: string; quotes: number[] } | { omitted: number };

export interface Block {
  kind: 'prose' | 'command' | 'output' | 'diff';
  label?: string;
  pieces: Piece[];
}

export const parts = ['instruction', 'steps', 'changes', 'reply', 'oracle', 'left behind'] as const;
export type Part = (typeof parts)[number];

export interface Transcript {
  /** How it ended, and what of it is missing or damaged. */
  notes: string[];
  verdict?: {
    summary: string;
    rationale: string;
    actions: string[];
    quotations: { source: string; quote: string }[];
  };
  parts: Record<Part, Block[]>;
}

export const filters = [
  ...(['agent', 'group', 'treatment', 'situation', 'repository', 'evidence_in'] as const),
  ...(['pair', 'variant', 'repeat', 'oracle', 'verdict', 'played_by'] as const),
];

export type Query = Partial<
  Record<(typeof filters)[number] | 'set' | 'search' | 'page', string | number>
>;

/** The fragment for a list of episodes, or for one agent's E+ and E− of a pair. */
export function addressOf(view: 'episodes' | 'pair', query: Query = {}): string {
  const given = Object.entries<string | number | undefined>(query).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [[name, `${value}`] as [string, string]],
  );
  return `#${view}${given.length ? '?' : ''}${new URLSearchParams(given).toString()}`;
}
