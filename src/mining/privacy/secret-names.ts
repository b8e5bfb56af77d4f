// Decides whether a name such as DB_PASSWORD announces a secret, and whether the value beside that
// name is a real secret rather than a variable, a template or an ordinary word.
import { hasPlaceholder } from './spans.js';

const toWordSet = (words: string) => new Set(words.trim().split(/\s+/));

/** Account names that come with images, services and manuals. They identify nobody. */
export const genericAccounts = toWordSet(`
  root user users username name admin administrator guest default public shared all nobody me you
  ubuntu debian centos fedora alpine arch kali pi ec2-user azureuser cloud-user vagrant docker
  node runner runneradmin circleci travis jenkins gitlab-runner github linuxbrew vscode codespace
  coder gitpod jovyan sandbox agent app appuser dev developer deploy build builder worker ci bot
  test tester testuser demo example foo bar git www www-data postgres mysql redis nonroot localhost
  daemon bin sys adm staff wheel mail syslog nginx apache http messagebus
  claude codex gemini openhands aider copilot assistant system unknown someone yourname myuser
`)
  .add('your name')
  .add('test user');

/**
 * Account names that are also words of English, of code, or of a stored log's own fields. They are
 * replaced only where an account name is expected.
 */
export const ordinaryWords = toWordSet(`
  will mark max min bill bob pat rob sam art ray jack grant chase frank rich drew dawn hope grace
  may june april august jan rose ruby crystal swift page lane dean guy gene earl joy sky ben tom
  long young white black brown green gray king hunter mason miles cash chip clay cliff lock log
  home work data code main master src lib bin tmp temp var opt etc usr web api server client host
  local project projects workspace repo office desktop laptop index config service team support
  student owner author lab box mac linux windows python java rust shell info mail media share null
  none true false string self this the and for not new get set run file files path text type value
  source problems sessions cwd steps message reasoning calls tool arguments command output wrote
  read key format error failed time model input content description result status about profile
`);

/** Words that often follow "password" in a sentence, a usage line or a declaration. */
const everydayWords = toWordSet(`
  a an the this that these those it its my our your their his her some any each every all both no not
  and or but if then else when while where which what who how why because so as than also only just
  is are was were be been has have had do does did can cannot could may might must shall should will
  would in on at to of for from with without by via into over under before after here there now again
  still never always already too very same other another new old one two first last more less once
  set reset unset sent kept read shown hidden given known lost left held made put got get use need
  needs see try enter type contain contains match matches work works fail fails look looks exist exists
  wrong right correct incorrect valid invalid empty blank fine okay good bad weak strong short long
  safe unsafe secure insecure ready present absent plain plaintext clear random unique default unknown
  necessary mandatory sensitive public private stale fixed null true false yes off auto none todo
  continue proceed something anything nothing whatever below above somewhere elsewhere instead inside
  str string text bytes byte char bool boolean int integer number float object dict list array map
  varchar void await async yield return lambda function func def class typeof self super undefined
  value values val input output data args arg argv opts options option params param parameter
  parameters argument arguments config env line item result response request body form field fields
  prompt hash hashes salt length size file path name user username login email account key keys token
  tokens secret secrets credentials auth header flag variable column manager policy rules rule change
  changes check checks error errors page store storage strength expiry recovery support help part
  logic flow link feature section box handler helper stdin ask cache include omit scanner leak leaks
  rate count test tests through failure success
  missing working failing passing expiring pending leaking rotating loading changing hashing handling
  testing debugging logging using being going coming getting showing matching nothing signing parsing checking setting settings
  only directly correctly properly securely manually automatically currently actually really simply
  authentication authorization validation verification encryption configuration description option
  protection confirmation generation rotation expiration information function version session
  argument requirement management environment security complexity identity property attribute
  active inactive opaque dead gone broken stolen real fake fresh legit live bogus garbage junk out up
  down ok done due temporary permanent identical different case global local personal free them
  important critical essential enough truthy falsy compatible useless passwordless numeric written
  mine yours ours theirs back found readonly external internal specific automatic implicit explicit
`);
/** Participles and adjectives describe a secret, as in "the token is expired", and are not its value. */
const inflectedWord = /^[a-z]{2,}(?:(?<!e)ed|able|ible)$|n['’]t$/;

export function isEverydayWord(word: string): boolean {
  const plain = word.toLowerCase().replace(/[.!?:,]$/, '');
  return everydayWords.has(plain) || inflectedWord.test(plain);
}

/**
 * The type decides which values count as secret. A password can be any word. A token must look
 * machine-made, unless `isMarkedWord` holds. A key often has a harmless name, so its value must also be long. A PIN is digits.
 */
type SecretType = 'password' | 'token' | 'key' | 'pin';

/** A name that announces a secret, and its position in the text. */
export interface SecretName {
  text: string;
  start: number;
  end: number;
  secretType: SecretType;
  /** Set if the name, with the words around it, can only mean a credential. */
  isCredential?: boolean;
}

/** Every name of a secret contains one of these. */
export const secretNameParts = [
  ...toWordSet(`
    key token secret pass pwd pw psk pin auth cred session sid sig salt mnemonic kennwort senha contrase
  `),
];
const anyNamePart = new RegExp(secretNameParts.join('|'), 'i');

/** The next five patterns are matched against the words of a name: "db password" for DB_PASSWORD. */
const qualifiers =
  /(?: (?:\d+|v|prod|production|stag(?:e|ing)|dev|test|qa|live|local|old|new|admin|root|primary|secondary|base|b|hex|value|data|plain|text|str|string|hash|digest|confirm(?:ation)?|enc|encrypted))+$/;
const passwordName =
  /(?:passw(?:or)?d|passwort|kennwort|senha|contrasen?a|pass ?(?:phrase|code)|secret(?: ?key)?|mnemonic|masterauth|\b(?:pw|psk)|(?:root|bind)pw|. pwd|(?:\b(?!(?:first|second|next|last|one|single|multi|render|all|tests?|should|must|will|to|by|on|is|did|can|not|no|n|num) )\w+ |require|ssh|store|key|smtp|db|pg|admin|user|root)pass)$/;
const tokenName =
  /(?:(?:api|app|application|access|private|auth|signing|encryption|licen[cs]e|master|account|subscription|shared|client|admin|service|stream|unseal|recovery) ?keys?|token|\bauth|\bcred(?:ential)?s?|^pwd|secret id)$/;
const keyName =
  /\b(?:keys?|tokens|secrets|salt|sig|signature|sid|(?:j|php)?sess(?:ion)? ?(?:id)?)$|\b(?:password|secret|token|api key) /;
const harmlessName =
  /\b(?:public|pub|primary|foreign|sort|cache|page|next|continuation|partition|idempotency|host|gpg|row|object) ?(?:key|token)$|\b(?:id|name|file|path|dir|url|uri|type|ref|arn|sha|fingerprint)$/;

const splitName = (name: string): string[] =>
  (name.replace('ñ', 'n').match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) =>
    word.toLowerCase(),
  );

/** Says which type of secret a name announces, if any. */
export function classifySecretName(name: string): SecretType | undefined {
  if (name.length > 100 || !anyNamePart.test(name) || hasPlaceholder(name)) return undefined;
  const words = splitName(name).join(' ').replace(qualifiers, '');
  // As one word, this names a cookie. `session_id` names an agent's session, which is no secret.
  if (/^(?:j|php)?sess(?:ion)?id$/.test(words)) return 'key';
  if (harmlessName.test(words) && !words.endsWith('secret id')) return undefined;
  if (passwordName.test(words) || /^(?:[Pp]wd|-{0,2}[Pp]ass|PASS)$/.test(name)) return 'password';
  if (/\bpin(?: code)?$/.test(words)) return /gpio|led|version/.test(words) ? undefined : 'pin';
  if (tokenName.test(words) || /^-?[A-Z0-9_]+_KEY$/.test(name)) return 'token';
  return keyName.test(words) ? 'key' : undefined;
}

/** The words that parsers and language models use for their tokens, and for the kinds of those. */
const lexerWords = toWordSet(`
  identifier ident keyword literal operator op punctuation punct symbol comment whitespace newline
  space eof eol eos bos pad unk sep cls mask comma colon semicolon dot paren bracket brace plus minus
  word atom tag quote indent dedent start end open close stop peek prev previous current cur last first
  next tok lookahead lexeme delimiter separator special unexpected expected max min num per design
  color cancel cancellation bearer basic oauth jwt
`);
const aboutLexer =
  /lex(?:er|eme|ic)|tokeni[sz]|\bpars(?:er|ing)|syntax|grammar|unexpected|logprob|vocab|token_?(?:type|kind|ids?\b)|lookahead|highlight/i;
const lexerContextLength = 200;
const credentialName =
  /(?:api|access|auth|bearer|refresh|session|bot|admin|secret|private|deploy|service|client|app|licen[cs]e|master|signing|encryption|recovery|webhook|github|gitlab|slack|vault|npm)[ _.-]?(?:key|token)/i;

/** Whether a name such as `api_key` means a credential wherever it stands, unlike a bare `token`. */
export const isCredentialName = (name: string): boolean => credentialName.test(name);

/** Whether a token's name marks even this plain word as a secret. A lexer's tokens are not secrets. */
export function isMarkedWord(text: string, name: SecretName, value: string): boolean {
  if (!/^[\p{L}\d][\p{L}\d_!@#-]*$/u.test(value) || !isSecretValue(value, 'password')) return false;
  // `HEADER = 'x-api-key'` and `api_key: API_KEY` hold the name of a secret.
  if (classifySecretName(value) && /[_-]|[a-z][A-Z]|^key/.test(value)) return false;
  if (name.isCredential) return true;
  if (!/token|^-?[A-Z\d_]+_KEY$/i.test(name.text) || /^\d{1,5}$|^[A-Z_]+$/.test(value))
    return false;
  const wordBefore =
    /(\w+) $/.exec(text.slice(Math.max(0, name.start - 20), name.start))?.[1] ?? '';
  if (
    [...splitName(`${wordBefore} ${name.text}`), value.toLowerCase()].some((word) =>
      lexerWords.has(word),
    )
  )
    return false;
  // `STRIPE_KEY=word` sets the environment, whereas `STORAGE_KEY = 'word'` is a constant in code.
  if (/^-?[A-Z\d_]+_(?:KEY|TOKEN)$/.test(name.text) && text[name.end] === '=') return true;
  if (/key$/i.test(name.text)) return false;
  const from = Math.max(0, name.start - lexerContextLength);
  // A NUL separates unrelated strings that are searched together.
  const before = text.slice(from, name.start).split('\0').at(-1) ?? '';
  const [after = ''] = text.slice(name.start, name.end + lexerContextLength).split('\0');
  return !aboutLexer.test(before + after);
}

const reference =
  /^(?:\$[A-Za-z_][\w:]*$|\$\d$|%\w+%$|%s(?!\w)|[<[].*[>\]]$|[.~]{0,2}\/[\w.-]+\/|\w+:\/\/)|[$#%]\{[\w{ .]|\{(?:\{|[\w.]*\}$)|[$%]\([\w ]/;
const standIn =
  /^(?:(.)\1*|true|false|null|none|nil|undefined|str|string|boolean|number|object|function|required|optional|(?:my|the)?[_-]?(?:pass(?:w(?:or)?d)?|pwd|secret|token|key))$|^your|redacted|placeholder|example|xxxx|\*\*\*|\.\.\.|…/i;

/** Whether the value only stands in for a secret, as `$PASSWORD`, `<token>` and `xxxx` do. */
export const isStandIn = (value: string): boolean => reference.test(value) || standIn.test(value);

export function isSecretValue(value: string, secretType: SecretType): boolean {
  const isShortWord = secretType === 'password' && /^[a-z]{3}$/.test(value);
  if ((value.length < 4 && !isShortWord) || value.length > 4000 || isStandIn(value)) return false;
  if (secretType === 'pin') return /^\d{4,8}$/.test(value);
  // A value with spaces may be a passphrase, or a message such as "Password is too short".
  if (/\s/.test(value))
    return secretType === 'password' && !/password|secret|^\s|[\s.:]$/i.test(value);
  if (secretType === 'password') return true;
  if (secretType === 'key')
    return /^[\w+/=%.:-]{20,}$/.test(value) && (value.match(/\d[A-Za-z]/g)?.length ?? 0) >= 3;
  const mixed = /\d/.test(value) ? /[a-z]/i.test(value) : /[a-z][A-Z]{2,}[a-z]/.test(value);
  return value.length >= 8 && mixed && !/\]\(|^\/.*[\\[]/.test(value);
}

/** A call, an index, a member, or a variable that is itself named like a secret. */
const expression =
  /^[[{(*&|>-]|^![A-Za-z]+$|^[\w$.?:>-]+[([<]|^[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+!?$|^[@:]\w+$/;
const variable = /^_*[a-z]+(?:[A-Z][a-z]+|_[a-z]+)+\d?$|^[A-Z]+(?:_[A-Z]+)+$|^(?:[A-Z][a-z]+){2,}$/;
/** Identifiers with a number in them, such as `Uint8Array`, `password2` and `int64`. */
const numberedName =
  /^[A-Za-z]+\d{1,3}(?:[A-Z][a-z]{2,})+$|^(?:\w*(?:[Pp]assword|[Tt]oken|[Ss]ecret|[Kk]ey)|u?int|float)_?\d\d?$/;
const technicalTerm =
  /^(?:(?:hmac|pbkdf|sha|md|aes|rsa|argon|base|utf|iso|rfc|cve|oauth|ed|x|hs|rs|es|tls|ipv?|http|python|node|scram-sha|v)-?\d[\w.-]*|\d[\d.]*-?[a-z]{1,10}|[\w/.-]+\.[a-z]{1,4}(?::\d+)*|[\w.-]+@[\w-]+\.[\w.]+|[a-z]+(?:[_-][a-z]+\d?)+)$/i;

/** Whether a value with no quotes reads as code. */
export const isExpression = (value: string): boolean =>
  expression.test(value) ||
  numberedName.test(value) ||
  (variable.test(value) && (anyNamePart.test(value) || /^[a-z]+[A-Z_]/.test(value)));

/** Whether the value mixes letters with digits or signs, and is no term like `sha256` or `setup.py`. */
export const looksGenerated = (value: string): boolean =>
  value.length >= 6 &&
  /^[!-~]+$/.test(value) &&
  /[A-Za-z]/.test(value) &&
  /\d|[!@#$%^&*+].*\w/.test(value) &&
  (value.length >= 20 || !/[=/()]/.test(value)) &&
  !technicalTerm.test(value) &&
  !expression.test(value);

/** Whether an unquoted word is plausible as a password, being neither code nor an everyday word. */
export const canBePassword = (value: string): boolean =>
  !isExpression(value) && !isEverydayWord(value);

/** Whether a word is likely to occur in a log for other reasons, as `postgres` is. */
export const isCommonWord = (word: string): boolean =>
  genericAccounts.has(word.toLowerCase()) ||
  ordinaryWords.has(word.toLowerCase()) ||
  isEverydayWord(word);
