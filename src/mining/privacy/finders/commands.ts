import { findPositions, hitsAt, type Rule } from '../cues.js';
import { classifySecretName, isSecretValue, isStandIn, looksGenerated } from '../secret-names.js';
import { isWordStart, matchAt, type Span } from '../spans.js';
import {
  lineBreak,
  lineCharacter,
  nextLine,
  quote,
  readValue,
  sticky,
  takeAfterSeparator,
  toSecretSpan,
  type TextValue,
} from '../syntax.js';

// Secrets that are known by their place: in a command, a call or a statement of SQL.

const shellWord = String.raw`[^\s|;&\0-][^\s|;&\0]{0,100}`;

/** Programs, what stands right before the password, and what parts it from a user's name, if any. */
const passwordFlags: [programs: string, before: string, separator?: string][] = [
  ['curl', ' (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])', ':'],
  ['curl', ' (?:-b|--cookie) ', '='],
  ['http https xh', ' (?:-a|--auth)[ =]', ':'],
  ['mysql mysqldump mysqladmin mysqlsh mysqlimport mariadb mariadb-dump 7z 7za rar unrar', ' -p'],
  ['mysqladmin nmcli', ' password '],
  ['sshpass', '(?<=sshpass)(?: -v)? -p ?'],
  ['docker podman buildah skopeo helm oras az oc cf', String.raw` -p(?<= login\b.{0,200}) ?`],
  ['mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell', ' -p ?'],
  ['twine influx useradd usermod xfreerdp rdesktop', ' (?:-p |/p:)'],
  ['redis-cli valkey-cli', ` (?:-a|AUTH ${shellWord}(?= [^\\s|;&>-])|AUTH|auth) `],
  ['sqlcmd bcp isql mosquitto_pub mosquitto_sub ipmitool zip unzip', ' -P ?'],
  ['ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd', ' -w ?'],
  ['security', String.raw` -[wp] (?<=-(?:password|keychain)\b.{0,200})`],
  ['smbclient rpcclient', ' (?:-U ?|--user[ =])', '%'],
  ['lftp', ' -u ?', ','],
  ['sqlplus rman expdp impdp', String.raw` (?=\w{1,40}\/)`, '/'],
  ['openssl', ' (?:-k |-pass(?:in|out|word)? pass:)'],
  ['ssh-keygen', ' -[NP] '],
  [
    'htpasswd',
    String.raw`(?: -\w{0,4}(?:nb|bn|nB?b)\w{0,4}|(?<= -\w{0,4}b.{0,20}) ${shellWord}) ${shellWord} `,
  ],
  ['rabbitmqctl', ` (?:add_user|change_password) ${shellWord} `],
  ['wpa_passphrase', `(?<=wpa_passphrase) ${shellWord} `],
  ['net', `(?<=net) user ${shellWord} (?!/)`],
  ['mc', `(?<=mc) alias set ${shellWord} ${shellWord} ${shellWord} `],
  ['vault', '(?<=vault) (?:login|operator unseal) (?![-\\w]{0,20}=)'],
  ['gh', String.raw` (?:-b|--body)(?<=gh secret set .{0,200})[ =]?`],
  [
    'aws',
    String.raw` --secret-string | --value (?:(?<=SecureString.{0,200})|(?=.{0,200}SecureString))`,
  ],
  ['kubectl oc', String.raw` --from-literal[= ](?<= secret .{0,1000})`, '='],
  ['ConvertTo-SecureString', '(?<=SecureString)(?: -AsPlainText| -Force| -String){0,3} '],
  ['sudo', String.raw` <<<(?<= -\w{0,3}S.{0,200}) ?`],
  ['chpasswd', ' <<< ?', ':'],
  ['snmpwalk snmpget snmpset snmpbulkwalk', ' -[cAX] '],
  ['snmp-server', '(?<=server) community '],
  [
    'enable username',
    String.raw` (?:secret|password)(?<=enable \w+|username \S{1,60}(?: privilege \d\d?)? secret)(?: \d)? `,
  ],
  ['net', String.raw` \/user:\S{1,80} (?!\/)`],
  ['wandb', '(?<=wandb) login '],
  ['nuget', ' (?:-k|-ApiKey) '],
  ['sp_addlogin', `(?<=login) ${shellWord} `],
  ['PRAGMA', '(?<=PRAGMA) (?:re)?key ?= ?'],
  ['user SETUSER', String.raw`(?<=user|USER) \w{1,60} on(?: [^\s>]{1,40}){0,5} >`],
  ['AUTH', String.raw`(?<=\d> AUTH)(?: ${shellWord}(?= \w))? `],
  ['expect', String.raw`(?<=expect) .{0,40}assword.{0,10}?(?:${nextLine}|[ ;{]{1,4})send (?:-- )?`],
];

const sameCommand = String.raw`(?:\\{1,2}${lineBreak}|(?![|;]|&&)${lineCharacter}){0,300}?`;
const flagsByProgram = new Map<string, { flag: RegExp; separator?: string }[]>();
for (const [programs, before, separator] of passwordFlags) {
  // A pattern that opens by looking behind it belongs right after the program's name.
  const skipped = before.startsWith('(?<=') ? '' : sameCommand;
  const entry = { flag: sticky(`${skipped}(?:${before})`), separator };
  for (const name of programs.split(' '))
    flagsByProgram.set(name, [...(flagsByProgram.get(name) ?? []), entry]);
}
const anyProgram = sticky(`(${[...flagsByProgram.keys()].join('|')})(?:\\.exe)?(?= )`);

/** `docker run --name mysql -p3306:3306` publishes a port, and a flag may be followed by another. */
const isPassword = (value: TextValue | undefined): value is TextValue =>
  !!value &&
  value.text.length >= 3 &&
  !isStandIn(value.text) &&
  !/^\d+:\d+$|^[-$<>|]/.test(value.text);

function extractPassword(value: TextValue, separator?: string): TextValue | undefined {
  if (!separator) return { ...value, text: value.text.replace(/\\+[rn]$/, '') };
  // Some APIs take their key as the user's name, with no password.
  const user = value.text.slice(0, -1);
  if (value.text.endsWith(':') && isSecretValue(user, 'token')) return { ...value, text: user };
  const password = takeAfterSeparator(value, separator);
  // Oracle's `user/password@database`.
  return password && separator === '/'
    ? { ...password, text: password.text.replace(/@[^@]*$/, '') }
    : password;
}

/** Flags whose letter means a password only to one program. */
function* findPasswordFlags(text: string, places: number[]): Generator<Span> {
  for (const { index, 0: found, 1: name = '' } of hitsAt(anyProgram, text, places)) {
    if (!isWordStart(text, index)) continue;
    for (const { flag, separator } of flagsByProgram.get(name) ?? []) {
      let at = index + found.length;
      // Only `--from-literal` comes more than once in a command.
      for (let link; (link = matchAt(flag, text, at)?.[0]);) {
        const value = readValue(text, at + link.length);
        const password = value && extractPassword(value, separator);
        if (isPassword(password)) yield toSecretSpan(password);
        if (!value || !link.includes('--from-literal')) break;
        at = anyProgram.lastIndex = value.end;
      }
    }
  }
}

export const commandFlags: Rule = {
  cues: [...flagsByProgram.keys()].map((name) => `${name} `),
  find: findPasswordFlags,
};

const printCommand = sticky(
  String.raw`(?:echo(?: -[ne]{1,2})?|printf(?: (?:${quote})?%s(?:\\{1,2}n)?(?:${quote})?)?) `,
);
const readsPassword = sticky(
  String.raw` ?\| ?(?:sudo(?: -\w{1,4}){0,3} -\w{0,3}S|(?:sudo )?(?:passwd|smbpasswd|kinit|su|cryptsetup|vncpasswd)\b|${sameCommand}(?:--password-stdin|--with-token|--passphrase-fd|--passwd-on-stdin| secrets? (?:create|put|set|versions add) ))`,
);
const redirection =
  / ?(?:>|\| ?(?:sudo )?tee) ?(?:[\w.~$/-]{0,200}\/)?([\w.-]{1,80}?)(?:\.txt)?(?![\w./-])/y;
const readsUserAndPassword = / ?\| ?(?:sudo )?(?:chpasswd|base64)\b/y;

/** Whether the value is all that goes into a file which is named like a secret. */
function fillsSecretFile(text: string, value: TextValue): boolean {
  const secrecy = classifySecretName(matchAt(redirection, text, value.end)?.[1] ?? '');
  return !!secrecy && !/\s|=./.test(value.text) && isSecretValue(value.text, secrecy);
}

/** `echo PASSWORD | sudo -S`, other programs that read one from their input, and `> password.txt`. */
function* findPipedPasswords(text: string, places: number[]): Generator<Span> {
  for (const { index, 0: found } of hitsAt(printCommand, text, places)) {
    const value = readValue(text, index + found.length);
    if (!value) continue;
    const reader = matchAt(readsUserAndPassword, text, value.end)?.[0];
    let password;
    const isRead = matchAt(readsPassword, text, value.end) ?? fillsSecretFile(text, value);
    if (!reader) password = isRead ? extractPassword(value) : undefined;
    else if (/^[\w.@-]+:\S+$/.test(value.text)) password = takeAfterSeparator(value, ':');
    else if (looksGenerated(value.text) && !text.startsWith(' -d', value.end + reader.length))
      password = value;
    if (isPassword(password)) yield toSecretSpan(password);
  }
}

export const pipedPasswords: Rule = { cues: ['echo', 'printf'], find: findPipedPasswords };

/** Functions, by the position of the argument that is a password. */
const passwordArguments = [
  /(?:\bcrypt|bcrypt\.(?:hash|compare)(?:Sync)?|hashpw|password_hash|make_password|argon2\.hash|\bStripe|\bFernet|hmac\.new|[Pp]asswordEncoder\.encode)$/,
  /(?:[Aa]uth ?= ?|(?:Basic|Digest|Ntlm|\.|_)[Aa]uth(?:entication)?|auth\.basic|[lL]og_?[iI]n|[sS]ign_?[iI]n\w*|authenticate|Credentials?|Credentials\.(?:create|basic)|PasswordAuthentication(?:Token)?|simple_bind_s|jwt\.(?:sign|verify|encode|decode)|createHmac|UserPassword)$/,
  /(?:getConnection|mysqli(?:_connect)?|mysql_connect|\bPDO|Sequelize|PlainAuth|ftp_login|create_(?:super)?user|(?:MySQLdb|pymysql|DBI)(?:\.|->)connect)$/,
];
const callee = /(?<=([\w.>-]{2,40}(?: ?= ?)?))/y;
const encodesLogin = /(?:btoa|b64encode|Buffer\.from|base64_encode)$/;
const otherArgument = /(?:[^,()"'\n\0]|\([^()\n\0]{0,100}\)){0,200}/y;
const comma = sticky(`,(?:${nextLine}| {0,4})`);
const hasQuotedArgument = /\([^)"'\0]{0,120}["']/y;

/** The arguments in the brackets that open at `at`: each a quoted value, or undefined for any other. */
function readCallArguments(text: string, at: number, most: number) {
  const values: (TextValue | undefined)[] = [];
  let end = at + 1;
  while (values.length < most) {
    const value = readValue(text, end);
    values.push(value?.isQuoted ? value : undefined);
    end = value?.isQuoted ? value.end : end + (matchAt(otherArgument, text, end)?.[0].length ?? 0);
    const gap = matchAt(comma, text, end)?.[0];
    if (!gap) break;
    end += gap.length;
  }
  return { values, end };
}

/** `login("user", "password")` and its like. */
export function* findPasswordArguments(text: string): Generator<Span> {
  for (const at of findPositions('(', text)) {
    const name = matchAt(hasQuotedArgument, text, at) && matchAt(callee, text, at)?.[1];
    if (!name) continue;
    const position = passwordArguments.findIndex((names) => names.test(name));
    if (position < 0 && !encodesLogin.test(name)) continue;
    const value = readCallArguments(text, at, 3).values[Math.max(0, position)];
    const isLogin = value && /^[\w.@-]+:[^\s/]+$/.test(value.text);
    const password = position >= 0 ? value : isLogin ? takeAfterSeparator(value, ':') : undefined;
    if (isPassword(password)) yield toSecretSpan(password);
  }
}

const sqlPassword = sticky(
  String.raw`(?:identified(?: with \w{1,40})? by(?: password| values)? |password for \S{1,100} ?= ?(?:password\()?)`,
  'i',
);
const sqlInsert = sticky(
  String.raw`into [^\s(]{1,100} ?\(([^()\0]{1,1000})\)(?:${nextLine}| ?)values(?:${nextLine}| ?)(?=\()`,
  'i',
);
const nextTuple = sticky(String.raw`\),(?:${nextLine}| ?)(?=\()`);
const aboutAccount = /(?<=(?:user|grant|role|connect|set) [^\n\0]{0,200})/iy;

/** `IDENTIFIED BY`, `SET PASSWORD FOR`, and the rows of an INSERT that has a secret's column. */
function* findSqlPasswords(text: string, places: number[]): Generator<Span> {
  for (const { index, 0: found } of hitsAt(sqlPassword, text, places)) {
    const value = readValue(text, index + found.length);
    if (!isPassword(value)) continue;
    // Without quotes it may be English: "a user is identified by name".
    const isStatement =
      /^[A-Z]/.test(found) || text[value.end] === ';' || looksGenerated(value.text);
    const isAboutAccount = matchAt(aboutAccount, text, index);
    const isLiteral = value.isQuoted && text[value.start - 1] !== '`';
    if (isLiteral ? isStatement || isAboutAccount : isStatement && isAboutAccount)
      yield toSecretSpan(value);
  }
  for (const { index, 0: found, 1: names = '' } of hitsAt(sqlInsert, text, places)) {
    const columns = names.split(',').map((name) => classifySecretName(name.replace(/\\n|\W/g, '')));
    for (let at = index + found.length; columns.some(Boolean);) {
      const { values, end } = readCallArguments(text, at, columns.length);
      for (const [column, value] of values.entries()) {
        const secrecy = columns[column];
        if (value && secrecy && isSecretValue(value.text, secrecy)) yield toSecretSpan(value);
      }
      const gap = matchAt(nextTuple, text, end)?.[0];
      if (!gap) break;
      at = sqlInsert.lastIndex = end + gap.length;
    }
  }
}

export const sqlPasswords: Rule = {
  cues: ['identified', 'password', 'into'],
  find: findSqlPasswords,
};
