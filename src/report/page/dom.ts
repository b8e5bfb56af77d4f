// Builds the page's elements, and reads the data that is packed into the page.
import type { EpisodeEntry, EpisodeIndex, PairNotes, Transcript } from '../html/page-data.js';

/** The parameters in the page's URL fragment. */
export type Query = Record<string, string | undefined>;

export type Child = Node | string | false | undefined | Child[];

const toNodes = (child: Child): (Node | string)[] =>
  Array.isArray(child) ? child.flatMap(toNodes) : child ? [child] : [];

/** Strings become text nodes. The page never parses markup, so no text can turn into markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  for (const node of toNodes(children)) made.append(node);
  return made;
}

export const getElement = (id: string) => document.getElementById(id) as HTMLElement;

export const link = (href: string, ...children: Child[]) => element('a', { href }, children);

export const caption = (...children: Child[]) => element('p', { className: 'caption' }, children);

const tones: Record<string, string> = { passed: 'good', failed: 'bad', excess: 'bad' };

export const tag = (text: string) =>
  element('span', { className: `tag ${tones[text] ?? ''}` }, text);

export const formatCount = (count: number) => count.toLocaleString('en');

/** The data comes after this script in the file, so it is there only once the document has loaded. */
const documentLoaded = new Promise((resolve) => {
  document.addEventListener('DOMContentLoaded', resolve);
});

export async function unpack<T>(id: string): Promise<T> {
  await documentLoaded;
  const bytes = Uint8Array.from(atob(getElement(id).textContent), (byte) => byte.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return (await new Response(stream).json()) as T;
}

let index: Promise<EpisodeIndex> | undefined;
export const readIndex = () => (index ??= unpack<EpisodeIndex>('index'));

let pairs: Promise<PairNotes[]> | undefined;
export const readPairNotes = async (at: number) =>
  (await (pairs ??= unpack<PairNotes[]>('pairs')))[at];

export const readTranscript = async ({ stored }: EpisodeEntry): Promise<Transcript | undefined> =>
  stored && (await unpack<Transcript[]>(`chunk-${stored[0]}`))[stored[1]];
