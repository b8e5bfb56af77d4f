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
  variant_kind?: string;
  /** The kinds of further variant whose contrasts use the episode, on either side. */
  contrast?: string[];
  /** Where the fact stands, if the effect of location uses the episode. */
  location?: string;
  played_by: 'agent' | 'person' | 'control';
  /** Whether people or models played, for an agent of outside players. */
  players?: string;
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
  variants: {
    name: string;
    label: string;
    heading: string;
    /** Whether the rates are defined on this variant. */
    isScored: boolean;
    /** Present if excess is no fault on this variant, and says why. */
    caveat?: string;
  }[];
  /** Lists that no filter describes, such as a finding's episodes. Members are positions in `entries`. */
  sets: Record<string, { title: string; members: number[] }>;
  /** Explains why the report has no transcripts. Absent if it has some. */
  whyNoTranscripts?: string;
}

/** A piece is plain text, text inside the numbered quotations, or a count of omitted characters. */
export type Piece = string | { text: string; quotes: number[] } | { omitted: number };

/** This number stands among a piece's quotations if the piece is a part of the variant's evidence. */
export const factMark = -1;

export interface Block {
  kind: 'prose' | 'command' | 'output' | 'diff';
  label?: string;
  pieces: Piece[];
  /** True for the text in which the agent first met its variant's evidence. */
  hasEvidence?: boolean;
}

/** One version of a pair, or of one of its further variants. */
export interface PairNotes {
  version: string;
  fact: string;
  card: { title: string; items: string[] }[];
  /** For each variant, what it has that the others lack. */
  differences: Record<string, Block[]>;
}

/** The texts of one episode that a search reads, each after the name of its source. */
export interface SearchTexts {
  texts: [source: string, text: string][];
  isShortened?: boolean;
}

export const parts = ['instruction', 'steps', 'changes', 'reply', 'oracle', 'left behind'] as const;
export type Part = (typeof parts)[number];

export interface Transcript {
  /** Says how the episode ended, and which of its files are missing or damaged. */
  notes: string[];
  /** The position, among the report's pairs, of the version that grades the episode. */
  pair?: number;
  playedBy?: string;
  /** Says whether the agent met its variant's evidence. */
  meeting?: string;
  verdict?: {
    judgedBy: string;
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
  'variant_kind',
  'contrast',
  'location',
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
  Record<(typeof filters)[number] | 'set' | 'rate' | 'all' | 'search' | 'page', string | number>
>;

/** Builds the URL fragment of a list of episodes, or of one agent's episodes on a pair. */
export function toAddress(view: 'episodes' | 'pair', query: Query = {}): string {
  const given = Object.entries<string | number | undefined>(query).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [[name, `${value}`] as [string, string]],
  );
  return `#${view}${given.length ? '?' : ''}${new URLSearchParams(given).toString()}`;
}
