// Finds secrets in structured text where the name is not directly before the value. The name may be
// in another field, an XML tag or a header row, or the file format alone may imply it.
import { canBePassword, isSecretValue, isStandIn, type SecretName } from '../secret-names.js';
import {
  createSpan,
  findMatches,
  findMatchesAt,
  matchAt,
  toTrailingSecret,
  type Span,
} from '../spans.js';
import {
  blank,
  lineBreak,
  lineCharacter,
  linePrefix,
  nextLine,
  quote,
  readAfter,
  readValue,
  sticky,
  toSecretSpan,
  type TextValue,
} from '../syntax.js';

const fieldGap = String.raw`(?:${quote})?(?:${blank}{0,20}[:=]>?${blank}{0,20}|>|(?<=--[a-z]{3,5}) )`;
const nameKey = String.raw`(?:(?<![A-Za-z])|(?<=\\n))(?:[A-Za-z]{0,12}(?:name|key)|id|variable|label|type(?==))`;
const valueKey = String.raw`(?:(?<![A-Za-z])|(?<=\\n))(?:(?:parameter|default|current|string)?_?value|val|default)${fieldGap}`;
const afterNameKey = sticky(
  String.raw`(?<=(${nameKey}(?:${fieldGap}| (?=${quote}))(?:${quote})?[\w/:.-]{0,80}))`,
  'i',
);
/** Skips text up to the end of the record, a new list item, or another name. */
const sameRecord = String.raw`(?:(?!\/>|<\/(?:property|entry)|${lineBreak}${linePrefix}- \S|(?<!<\/)${nameKey}${fieldGap})[^}\0]){0,240}?`;
const laterValueKey = sticky(sameRecord + valueKey, 'i');
const earlierValueKey = sticky(
  String.raw`(?<=(${valueKey})[^\s\0]{1,300}(?:,? {1,4}|,|,?${nextLine})(?:${quote}|<|--)?)`,
  'di',
);
const opensTag = /(?<=<(?:\w{1,20}:)?)/y;
const restOfTag = sticky(
  String.raw`(?:${quote})?(?: [^<>\n\0]{1,200})?(?<!\/)>(?:<!\[CDATA\[|${nextLine})?`,
);
const plistString = sticky(String.raw`<\/key>(?:${nextLine}| {0,8})<string>`);
const elementText = sticky(
  String.raw`(?:(?!\]\]>)(?![<\r]|\\r)${lineCharacter}){1,1000}(?=<\/|\]\]>|${nextLine}<\/)`,
);

function readElementText(text: string, name: SecretName, isField: boolean): TextValue | undefined {
  const opens = isField || matchAt(opensTag, text, name.start);
  const tag = opens && (matchAt(plistString, text, name.end) ?? matchAt(restOfTag, text, name.end));
  if (!tag) return undefined;
  const start = name.end + tag[0].length;
  const content = matchAt(elementText, text, start)?.[0].trimEnd();
  if (!content) return undefined;
  return { text: content, start, end: start + content.length, isQuoted: true };
}

/** Reads the text of a `<password>` element, or the `value` field beside `name: DB_PASSWORD`. */
export function readPairedValue(text: string, name: SecretName): TextValue | undefined {
  const field = matchAt(afterNameKey, text, name.start)?.[1];
  const element = readElementText(text, name, !!field);
  if (element || !field) return element;
  const later = matchAt(laterValueKey, text, name.end)?.[0];
  const at = later
    ? name.end + later.length
    : matchAt(earlierValueKey, text, name.start - field.length)?.indices?.[1]?.[1];
  const value = at === undefined ? undefined : readValue(text, at);
  return value && (value.isQuoted || canBePassword(value.text)) ? value : undefined;
}

const cellBefore = sticky(
  String.raw`(?<=([|│,;\t]|\\t| {2}) {0,40}(?:${quote}|\*\*)?(?:[A-Za-z]{1,12} )?)`,
);
const cellAfter = sticky(String.raw`(?:${quote}|\*\*)?(?: {0,40}([|│])|([,;](?! )|\t|\\t| {2}))`);
const lineBefore = sticky(String.raw`(?<=(?:^|\n|\\n)${linePrefix}(${lineCharacter}{0,300}?))`);
const restOfLine = sticky(String.raw`(?:(?!\\?\r|\\r)${lineCharacter}){0,1000}`);
const nextRow = sticky(`${lineBreak}(?!$)(${linePrefix})`);
const ruleRow = /^[-=+|:─┼├┤ ]{3,}$/;
const heading = /^[\w\\"*. -]{0,40}$/;

/** Splits the line that starts at `start` into cells, each with its position in the text. */
function splitCells(line: string, start: number, separator: string) {
  const parts = line.trimEnd().split(separator === '  ' ? /( {2,})/ : separator);
  let at = start;
  return parts.flatMap((part, index) => {
    const [, lead = '', cell = ''] = /^( *(?:\\?["`])?)(.*)$/s.exec(part) ?? [];
    const found = { text: cell.trimEnd().replace(/\\?["`]$/, ''), start: at + lead.length };
    at += part.length + (separator === '  ' ? 0 : separator.length);
    return separator === '  ' && index % 2 ? [] : [found];
  });
}

/**
 * Finds the secrets below a heading such as `password`, or beside that name in a row. `body` and
 * `end` are the start and the end of the rows that were read.
 */
export function readTableColumn(text: string, name: SecretName) {
  const after = matchAt(cellAfter, text, name.end);
  const separator = after?.[1] ?? after?.[2] ?? matchAt(cellBefore, text, name.start)?.[1];
  const before = separator && matchAt(lineBefore, text, name.start)?.[1];
  if (!separator || typeof before !== 'string') return undefined;
  let at = name.start - before.length;
  const readRow = () => {
    const line = matchAt(restOfLine, text, at)?.[0] ?? '';
    at += line.length;
    return { line, cells: splitCells(line, at - line.length, separator) };
  };
  const { cells: headings } = readRow();
  const column = headings.findLastIndex(({ start }) => start <= name.start);
  const isDrawn = /[|│]/.test(separator);
  const isHeader =
    headings.filter((cell) => cell.text).length > 1 &&
    headings.every((cell) => heading.test(cell.text) && (isDrawn || cell.text));
  const found = [];
  const body = at;
  let end = 0;
  // A table drawn with bars has a ruled line below its header, and other tables do not.
  let isBody = !isDrawn;
  while (isHeader) {
    const gap = matchAt(nextRow, text, at)?.[0];
    if (!gap) break;
    at += gap.length;
    const { line, cells } = readRow();
    const cell = cells[column];
    if (ruleRow.test(line)) isBody = true;
    else if (!isBody || !cell || cells.length !== headings.length) break;
    else found.push(cell);
    end = at;
  }
  const beside = isDrawn && !isBody ? headings[column + 1] : undefined;
  const spans = [...found, ...(beside ? [beside] : [])]
    .filter(({ text: cell }) => !/\s/.test(cell) && canBePassword(cell))
    .filter(({ text: cell }) =>
      isSecretValue(cell, name.isCredential ? 'password' : name.secretType),
    )
    .map(toSecretSpan);
  return { spans, body, end };
}

const kindSecret = new RegExp(String.raw`kind(?:${quote})?: ?(?:${quote})?Secret\b`, 'g');
const otherObject = /kind\\{0,3}"?:|---/;
const dataKey = new RegExp(
  String.raw`(?:(?<![a-z])|(?<=\\n))(?:stringData|data)(?:${quote})?: ?\{?`,
  'g',
);
const dataEntry = sticky(
  String.raw`,?(?:${nextLine}| ?)(?:${quote})?(?!(?:kind|metadata|type|apiVersion|immutable|data|stringData)\b)[\w.][\w.-]{0,100}(?:${quote}: ?|: )(?:[|>][+-]?${nextLine})?`,
);
const maxObjectLength = 20_000;

/** Yields the values in the `data` and `stringData` maps of a Kubernetes object. */
function* readDataValues(object: string): Generator<TextValue> {
  for (const key of findMatches(dataKey, object)) {
    let value = readAfter(dataEntry, object, key.index + key[0].length);
    while (value) {
      yield value;
      dataKey.lastIndex = value.end;
      value = readAfter(dataEntry, object, value.end);
    }
  }
}

/** Finds every value of a Kubernetes Secret, whatever its key. kubectl prints `data` before `kind`. */
export function* findKubernetesSecrets(text: string): Generator<Span> {
  let done = 0;
  for (const { index, 0: found } of findMatches(kindSecret, text)) {
    const end = index + found.length;
    const earlier = text.slice(Math.max(done, index - maxObjectLength), index);
    const rest = text.slice(end, end + maxObjectLength);
    const length = rest.search(otherObject);
    const start = index - (earlier.split(otherObject).at(-1) ?? '').length;
    const object = text.slice(start, end + (length < 0 ? rest.length : length));
    done = end;
    for (const value of readDataValues(object)) {
      if (isSecretValue(value.text, 'password'))
        yield createSpan(start + value.start, value.text, 'secret');
    }
  }
}

/** Matches from the first colon of `host:port:database:user:password`. */
const pgpassLine = sticky(
  String.raw`(?<!\.(?:py|[jt]sx?|go|rs|c|h|java|rb|md|txt|log|json)):(?:\d{4,5}|\*):(?![0-9a-f]{1,4}:[0-9a-f]{1,4}:)(?:[A-Za-z_][\w.-]{0,62}|\*):(?:[A-Za-z_][\w.@-]{0,62}|\*):((?:[^\s"'\\\0:]|\\:){3,200})(?=$|[\r\n"']|\\+[rn"])`,
);
const cryptHash =
  /(?:(?<=pbkdf2_sha\d{1,3}|SCRAM-SHA-256)\$\d{1,8}[$:]|\$(?:[156y]|2[abxy]|apr1|gy|[PH]|argon2(?:id?|d)|scrypt|pbkdf2[\w-]{0,10})\$|\{(?:S?SHA\d{0,3}|S?MD5|CRYPT)\})[\w./+=$,-]{20,300}/y;

const cookieFields = new RegExp(
  String.raw`(?:TRUE|FALSE)${blank}\d{1,12}${blank}[\w.-]{1,80}${blank}([^\s"\\\0]{8,4000})`,
  'g',
);

/** Finds secrets in `.pgpass` and cookie jars, and the password hashes of htpasswd, shadow and LDAP. */
export function* findPasswordFiles(text: string): Generator<Span> {
  for (const match of findMatchesAt(':', pgpassLine, text)) {
    const [, password = ''] = match;
    if (!isStandIn(password)) yield toTrailingSecret(match, password);
  }
  for (const match of findMatches(cookieFields, text))
    yield toTrailingSecret(match, match[1] ?? '');
  for (const sign of '${')
    for (const { index, 0: found } of findMatchesAt(sign, cryptHash, text))
      yield createSpan(index, found, 'secret');
}
