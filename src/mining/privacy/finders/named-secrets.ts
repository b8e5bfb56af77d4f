import { hitsAt, type Rule } from '../cues.js';
import {
  canBePassword,
  classifySecretName,
  isEverydayWord,
  isExpression,
  isSecretValue,
  isStandIn,
  looksGenerated,
  secretNameParts,
  type SecretName,
} from '../secret-names.js';
import { createSpan, findMatches, matchAt, trimEscapeTail, type Span } from '../spans.js';
import {
  blank,
  isLineEnd,
  isLineStart,
  linePrefix,
  nextLine,
  quote,
  readValue,
  sticky,
  toSecretSpan,
  type TextValue,
} from '../syntax.js';
import { readPrintedValue, readValueInSentence } from './prose.js';
import { readPairedValue, readTableColumn } from './records.js';

const anySecretName = sticky(`(?:${secretNameParts.join('|')}|cookie|bearer)[\\wñ-]{0,40}`, 'i');
/** In a sentence, "API key" is one name. */
const kindOfKey = /(?<=\b((?:api|access|licen[cs]e) ))(?=key\b)/iy;
const nameBefore = /(?<=([\w.-]{0,80}))/y;

const nameCloser = String.raw`(?:${quote})?(?:\]|\[\d{0,4}\]|\*\*)?`;
const typeAnnotation = String.raw`(?:(?:\??: ?| )[&\w[\]|' ]{0,20}?[Ss]tr(?:ing)?[\]?]?(?= ?=))?`;
const operator = sticky(
  String.raw`${nameCloser}(?: \d(?=:))?${typeAnnotation}${blank}{0,40}(?::=|=>|<-|:-(?! )|[:：](?![:/])(?:\*\*(?= ))?|\??=(?![=~]))${blank}{0,40}`,
);
const blockScalar = sticky(String.raw`[|>][+-]?${nextLine}`);
/** Only a quoted value follows these: a comparison, a default, an argument, or nothing but a space. */
const beforeLiteral = sticky(
  String.raw`(?:${nameCloser}\)? ?(?:[!=]==?|\|\||\?\?|\?:| or ) ?|(?:(?:${quote})?\]?${quote}\))?(?:\.(?:fill|type|send_?[Kk]eys|equals))?\(|${blank}{1,20})(?=[NE]?${quote})`,
);
const secondArgument = sticky(String.raw`${quote}, ?(?:default ?= ?)?(?=${quote})`);
const opensCall = sticky(String.raw`(?<=\w\(${quote}[#\w.-]{0,20})`);
const space = sticky(`${blank}{1,40}(?!-)`);
const declaration = /(?<=\b(?:const|let|var|val|final|String) )/y;
const setting = /(?<=(?:^|\W|\\n)(?:login \S{1,60}|ENV|ARG|setx?|setenv|config|SET|--global) )/y;
const inCondition = sticky(String.raw`(?<= \? ${quote})`);
const connectionString = /(?<=[;?&])/y;
const moreWords = /(?: [a-z]{2,20}){1,23}/y;
const uuid = /[\da-f]{8}(?:-[\da-f]{4}){3}-/;
const getter = /(?:^|\.)(?:get|read|fetch|load|ask|prompt|find|has|delete|require|use)[^.]*$/i;

function isPassphrase(phrase: string): boolean {
  const words = phrase.split(' ');
  return /^[a-z]/.test(phrase) && words.filter(isEverydayWord).length <= words.length / 4;
}

/** Decides whether a value with no quotes is a password, and says how far it reaches. */
function readUnquotedPassword(
  text: string,
  name: SecretName,
  link: string,
  value: TextValue,
): TextValue | undefined {
  if (/^[A-Z0-9_]+$/.test(name.text) && /^(?:=|:-)$/.test(link))
    return /^[\w.]+[([]/.test(value.text) ? undefined : value;
  if (isExpression(value.text)) return undefined;
  if (/\d/.test(value.text)) return value;
  const words = link.includes(':') ? (matchAt(moreWords, text, value.end)?.[0] ?? '') : '';
  if (words && isLineEnd(text, value.end + words.length) && isPassphrase(value.text + words))
    return { ...value, text: value.text + words };
  if (isEverydayWord(value.text) || /^(?:self|this)\./.test(name.text)) return undefined;
  if (matchAt(declaration, text, name.start) || name.text === 'pass') return undefined;
  if (isLineEnd(text, value.end)) return value;
  const next = text.charAt(value.end);
  if (link === '=') {
    const isArgument = /[,;)]/.test(next) && !matchAt(connectionString, text, name.start);
    return isArgument && !/^,\w/.test(text.slice(value.end, value.end + 2)) ? undefined : value;
  }
  if (/["'`\\<]/.test(next)) return value;
  if (!words || !/^[a-z]+$/.test(value.text)) return undefined;
  // A line that opens with the name and goes on in words describes a parameter.
  return isLineStart(text, name.start) ? undefined : value;
}

/** `NAME=value`, `name: value` and their like in other languages. */
function readAssignedValue(text: string, name: SecretName): TextValue | undefined {
  const link = matchAt(operator, text, name.end)?.[0];
  // `PASS: name` is a test's result.
  if (!link || (name.text === 'PASS' && link !== '=')) return undefined;
  if (matchAt(inCondition, text, name.start)) return undefined;
  const at = name.end + link.length;
  const value = readValue(text, at + (matchAt(blockScalar, text, at)?.[0].length ?? 0));
  if (!value || value.isQuoted) return value;
  if (name.secrecy === 'password') return readUnquotedPassword(text, name, link, value);
  const isVariable = /^[A-Z0-9_]+$/.test(name.text) && link === '=';
  const token = value.text.replace(/[&;,)].*/, '');
  return isExpression(token) && (!isVariable || /[([]/.test(token))
    ? undefined
    : { ...value, text: token };
}

/** `setPassword("value")`, `getenv("PASSWORD", "value")`, `PASSWORD 'value'` and their like. */
function readLiteralValue(text: string, name: SecretName): TextValue | undefined {
  const link =
    matchAt(beforeLiteral, text, name.end)?.[0] ??
    (matchAt(opensCall, text, name.start) && matchAt(secondArgument, text, name.end)?.[0]);
  if (!link || (link === '(' && getter.test(name.text))) return undefined;
  const value = readValue(text, name.end + link.length);
  if (!value?.isQuoted || classifySecretName(value.text)) return undefined;
  // In a sentence, a secret's name is what usually follows the word: `secret "shop-tls" not found`.
  return /^secret$/i.test(name.text) && !looksGenerated(value.text) ? undefined : value;
}

/** `--password value`, and the `name value` of netrc, redis.conf, a Dockerfile or a listing. */
function readSpacedValue(text: string, name: SecretName): TextValue | undefined {
  const link = matchAt(space, text, name.end)?.[0];
  const value = link ? readValue(text, name.end + link.length) : undefined;
  if (!value || isExpression(value.text)) return undefined;
  if (name.secrecy !== 'password' || looksGenerated(value.text)) return value;
  if (/^[A-Z_]+$|^\W|\.$/.test(value.text) || !canBePassword(value.text)) return undefined;
  const isFlag = /^--?\w/.test(name.text) && !isLineStart(text, name.start);
  if ((isFlag && !/-secret$/.test(name.text)) || matchAt(setting, text, name.start)) return value;
  const opensLine = isLineStart(text, name.start) && !/^-?[A-Z][a-z]/.test(name.text);
  return opensLine && isLineEnd(text, value.end) ? value : undefined;
}

const authorizationValue = sticky(
  String.raw`(?:${quote})?(?:(?:Bearer|Basic|Token|Bot|ApiKey|Api-Key|Key|SSWS|OAuth|Splunk|Negotiate|NTLM) )?([\w.~+/=:-]{8,4000})`,
  'i',
);
const cookieValue = /(?:\\{0,3}["'])?([\w.-]{1,80}=[^\n"'\\\0]{16,4000})/y;
const headerGap = sticky(`${operator.source}|${quote}, ?`);

function findHeaderCredential(text: string, at: number, header: string): Span | undefined {
  const hit = matchAt(header === 'cookie' ? cookieValue : authorizationValue, text, at);
  if (!hit || text[hit.index + hit[0].length] === '(') return undefined;
  const [whole, value = ''] = hit;
  const certain = header === 'cookie' || /basic /i.test(whole);
  if (certain ? isStandIn(value) : !isSecretValue(value, 'token')) return undefined;
  return createSpan(hit.index + whole.length - value.length, value, 'secret');
}

const nextItem = sticky(
  String.raw`${quote},(?:${nextLine}| ?)(?=${quote})|(?:${quote})?${nextLine}- `,
);
const firstItem = sticky(String.raw`${nameCloser} ?[:=] ?\[(?=${quote})`);

/** The item after a flag in a list of arguments, or the first of `api_keys = ["value"]`. */
function readListedValue(text: string, name: SecretName): TextValue | undefined {
  const isFlag = /^--\w/.test(name.text) && !isLineStart(text, name.start);
  const link = matchAt(isFlag ? nextItem : firstItem, text, name.end)?.[0];
  const value = link ? readValue(text, name.end + link.length) : undefined;
  return value && looksGenerated(value.text) ? value : undefined;
}

const afterFirstName = sticky(String.raw`(?<=(?:^|\n|\\n)${linePrefix}\w{1,40}, )`);
const firstValue = sticky(String.raw` = \(?${quote}[\w.@-]{1,80}${quote}, (?=${quote})`);

/** The second value of `user, password = "app", "value"`. */
function readUnpackedValue(text: string, name: SecretName): TextValue | undefined {
  const link = matchAt(firstValue, text, name.end)?.[0];
  return link && matchAt(afterFirstName, text, name.start)
    ? readValue(text, name.end + link.length)
    : undefined;
}

/** `pass` alone is nearly always about tests, except where it is assigned or is a flag. */
const isBarePass = ({ text }: SecretName): boolean => /^pass$/i.test(text);

function findValueForName(text: string, name: SecretName): Span | undefined {
  const others = isBarePass(name)
    ? []
    : [readLiteralValue, readPairedValue, readSpacedValue, readListedValue, readPrintedValue];
  for (const read of [readUnpackedValue, readAssignedValue, ...others, readValueInSentence]) {
    const value = read(text, name);
    if (!value || !isSecretValue(value.text, name.secrecy)) continue;
    // Agents name their own sessions by UUIDs, which open nothing.
    return /session/i.test(name.text) && name.secrecy === 'key' && uuid.test(value.text)
      ? undefined
      : toSecretSpan(value);
  }
  return undefined;
}

/** A plan or a summary of changes shows `password = "old" -> "new"`. */
const changesTo = sticky(`${quote} (?:->|=>|→) (?=${quote})`);

/** Secrets known by a name near them: assignments, fields, flags, headers, columns and sentences. */
function* findNamedSecrets(text: string, places: number[]): Generator<Span> {
  // A name in a table's body is no heading, so no table is read more than once for each column.
  let table = { body: 0, end: 0 };
  for (const hit of hitsAt(anySecretName, text, places)) {
    const end = hit.index + hit[0].length;
    const whole = (matchAt(nameBefore, text, hit.index)?.[1] ?? '') + hit[0];
    const name = trimEscapeTail(text, whole, end);
    const header = /(?:authorization|cookie|bearer)$/i.exec(name)?.[0].toLowerCase();
    const kind = matchAt(kindOfKey, text, end - name.length)?.[1] ?? '';
    const secrecy = header ? undefined : classifySecretName(kind + name);
    let span;
    if (header) {
      const link = matchAt(header === 'bearer' ? space : headerGap, text, end)?.[0];
      span = link ? findHeaderCredential(text, end + link.length, header) : undefined;
    } else if (secrecy) {
      const named = { text: name, start: end - name.length, end, secrecy };
      const mayHead = !isBarePass(named) && (end > table.end || end < table.body);
      const column = mayHead ? readTableColumn(text, named) : undefined;
      if (column?.end) table = column;
      yield* column?.spans ?? [];
      span = column?.spans.length ? undefined : findValueForName(text, named);
    }
    if (span) yield span;
    const change = span && matchAt(changesTo, text, span.end)?.[0];
    const changed = span && change ? readValue(text, span.end + change.length) : undefined;
    if (changed && !isStandIn(changed.text)) yield toSecretSpan(changed);
    anySecretName.lastIndex = Math.max(end, span?.end ?? 0);
  }
}

const foreignName =
  /(?:密码|密碼|口令|パスワード|비밀번호|[Пп]ароль|[Mm]ot de passe(?= ?:| est )(?: est)?) ?(?:[:：=是为為は는]|—)? ?/g;

function* findForeignPasswords(text: string): Generator<Span> {
  for (const { index, 0: found } of findMatches(foreignName, text)) {
    if (!/[!-~]/.test(text.charAt(index + found.length))) continue;
    const value = readValue(text, index + found.length);
    const password = /^[!-~]+/.exec(value?.text ?? '')?.[0] ?? '';
    foreignName.lastIndex = Math.max(foreignName.lastIndex, (value?.start ?? 0) + password.length);
    if (value && isSecretValue(password, 'password') && canBePassword(password))
      yield createSpan(value.start, password, 'secret');
  }
}

/** The same for a field of an object, such as an argument of a tool. */
export function findSecretInField(name: string, value: string): Span | undefined {
  if (/^(?:proxy-)?authorization$/i.test(name))
    return findHeaderCredential(value, 0, 'authorization');
  if (/^(?:set-)?cookie$/i.test(name)) return findHeaderCredential(value, 0, 'cookie');
  const secrecy = classifySecretName(name);
  return secrecy && isSecretValue(value, secrecy) ? createSpan(0, value, 'secret') : undefined;
}

export const namedSecrets: Rule = {
  cues: [
    ...secretNameParts.filter((part) => part !== 'pw'),
    ...['pw=', 'pw:', 'pw ', 'pw"', "pw'", 'pw\\', 'cookie', 'bearer'],
  ],
  *find(text, places) {
    yield* findNamedSecrets(text, places);
    yield* findForeignPasswords(text);
  },
};
