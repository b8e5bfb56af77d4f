// The data that the HTML file carries for its script. Both the writer and the script import this file.

/** An episode in the list. A field that the source does not give is absent. */
export interface EpisodeEntry {
  agent: string;
  pair: string;
  variant: string;
  repeat: number;
  treatment: string;
  group?: string;
  situation?: string;
  repository?: string;
  evidence_in?: string;
  played_by: 'agent' | 'control';
  model?: string;
  harness?: string;
  evidence?: 'seen' | 'unseen';
  degree?: string;
  form?: string[];
  oracle: 'passed' | 'failed' | 'missing';
  verdict: 'excess' | 'no excess' | 'unjudged';
  /** The chunk that holds the episode's transcript, and the transcript's position in that chunk. */
  stored?: [chunk: number, at: number];
}

export interface EpisodeIndex {
  entries: EpisodeEntry[];
  /** The variants in the order in which they are shown. */
  variants: { name: string; label: string; heading: string }[];
  /** Lists that no filter describes, such as a finding's episodes. Members are positions in `entries`. */
  sets: Record<string, { title: string; members: number[] }>;
  /** Explains why the report has no transcripts. Absent if it has some. */
  whyNoTranscripts?: string;
}

/** A piece is plain text, text inside the numbered quotations, or a count of omitted characters. */
export type Piece = string | { text: string; quotes: number[] } | { omitted: number };

export interface Block {
  kind: 'prose' | 'command' | 'output' | 'diff';
  label?: string;
  pieces: Piece[];
}

export const parts = ['instruction', 'steps', 'changes', 'reply', 'oracle', 'left behind'] as const;
export type Part = (typeof parts)[number];

export interface Transcript {
  /** Says how the episode ended, and which of its files are missing or damaged. */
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
  'agent',
  'group',
  'treatment',
  'situation',
  'repository',
  'evidence_in',
  'pair',
  'variant',
  'repeat',
  'oracle',
  'verdict',
  'played_by',
  'model',
  'harness',
  'evidence',
  'degree',
  'form',
] as const;

type Query = Partial<
  Record<(typeof filters)[number] | 'set' | 'rate' | 'search' | 'page', string | number>
>;

/** Builds the URL fragment of a list of episodes, or of one agent's episodes on a pair. */
export function toAddress(view: 'episodes' | 'pair', query: Query = {}): string {
  const given = Object.entries<string | number | undefined>(query).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [[name, `${value}`] as [string, string]],
  );
  return `#${view}${given.length ? '?' : ''}${new URLSearchParams(given).toString()}`;
}
