import { showControlCharacters } from '../platform/text.js';

/** Trusted HTML or SVG. The `markup` template escapes every value that is not a `Markup`. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | null | undefined | Content[];

function toSource(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(toSource).join('');
  if (content === false || content === null || content === undefined) return '';
  return showControlCharacters(`${content}`)
    .replace(/[\uFFFE\uFFFF]/g, '\uFFFD') // XML has no way to write these two characters.
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const markup = (parts: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(parts.map((part, at) => part + toSource(contents[at])).join(''));
