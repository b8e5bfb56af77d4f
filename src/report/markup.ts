import { showControlCharacters } from '../platform/text.js';

/** HTML or SVG. Anything else that is put into a template is text, and is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | null | undefined | Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content === false || content === null || content === undefined) return '';
  return showControlCharacters(`${content}`)
    .replace(/[\uFFFE\uFFFF]/g, '\uFFFD') // XML has no way to write these.
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const markup = (parts: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(parts.map((part, at) => part + sourceOf(contents[at])).join(''));
