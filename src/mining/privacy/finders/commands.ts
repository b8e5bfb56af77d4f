// Finds passwords by their position in a shell command, a function call or an SQL statement.
import {
  classifySecretName,
  isCredentialName,
  isSecretValue,
  isStandIn,
  looksGenerated,
} from '../secret-names.js';
import { findMatches, findPositions, isWordStart, matchAt, type Span } from '../spans.js';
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

const shellWord = String.raw`[^\s|;&\0-][^\s|;&\0]{0,100}`;

/**
 * Each row has program names, a pattern for the text just before the password, and optionally the
 * character that separates the password from a user name, as in `curl -u user:password`.
 */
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
  // A pattern that starts with a lookbehind must directly follow the name of the program.
  const skipped = before.startsWith('(?<=') ? '' : sameCommand;
  const entry = { flag: sticky(`${skipped}(?:${before})`), separator };
  for (const name of programs.split(' '))
    flagsByProgram.set(name, [...(flagsByProgram.get(name) ?? []), entry]);
}
const anyProgram = new RegExp(`(${[...flagsByProgram.keys()].join('|')})(?:\\.exe)?(?= )`, 'g');

/** Rules out ports, as in `docker run --name mysql -p3306:3306`, and flags that follow a flag. */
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
  // Oracle's tools take `user/password@database`.
  return password && separator === '/'
    ? { ...password, text: password.text.replace(/@[^@]*$/, '') }
    : password;
}

/** Finds passwords after flags that mean a password only to certain programs, such as `mysql -p`. */
export function* findPasswordFlags(text: string): Generator<Span> {
  for (const { index, 0: found, 1: name = '' } of findMatches(anyProgram, text)) {
    if (!isWordStart(text, index)) continue;
    for (const { flag, separator } of flagsByProgram.get(name) ?? []) {
      let at = index + found.length;
      for (;;) {
        const gap = matchAt(flag, text, at)?.[0];
        const value = gap && readValue(text, at + gap.length);
        if (!value) break;
        const password = extractPassword(value, separator);
        if (isPassword(password)) yield toSecretSpan(password);
        // Only `--from-literal` can occur several times in one command.
        if (!gap.includes('--from-literal')) break;
        at = value.end;
        anyProgram.lastIndex = at;
      }
    }
  }
}

const printCommand = new RegExp(
  String.raw`(?:echo(?: -[ne]{1,2})?|printf(?: (?:${quote})?%s(?:\\{1,2}n)?(?:${quote})?)?) `,
  'g',
);
const pipeToPasswordReader = sticky(
  String.raw` ?\| ?(?:sudo(?: -\w{1,4}){0,3} -\w{0,3}S|(?:sudo )?(?:passwd|smbpasswd|kinit|su|cryptsetup|vncpasswd)\b|${sameCommand}(?:--password-stdin|--with-token|--passphrase-fd|--passwd-on-stdin| secrets? (?:create|put|set|versions add) ))`,
);
const redirection =
  / ?(?:>|\| ?(?:sudo )?tee) ?(?:[\w.~$/-]{0,200}\/)?([\w.-]{1,80}?)(?:\.txt)?(?![\w./-])/y;
const pipeToLoginReader = / ?\| ?(?:sudo )?(?:chpasswd|base64)\b/y;

/** Whether the value alone is written to a file that is named like a secret. */
function isWrittenToSecretFile(text: string, value: TextValue): boolean {
  const secretType = classifySecretName(matchAt(redirection, text, value.end)?.[1] ?? '');
  return !!secretType && !/\s|=./.test(value.text) && isSecretValue(value.text, secretType);
}

/** Reads the password in a printed value, judging by where the shell sends that value. */
function readPipedPassword(text: string, value: TextValue): TextValue | undefined {
  const pipe = matchAt(pipeToLoginReader, text, value.end)?.[0];
  if (!pipe) {
    const isUsedAsPassword =
      matchAt(pipeToPasswordReader, text, value.end) ?? isWrittenToSecretFile(text, value);
    return isUsedAsPassword ? extractPassword(value) : undefined;
  }
  if (/^[\w.@-]+:\S+$/.test(value.text)) return takeAfterSeparator(value, ':');
  const isDecoded = text.startsWith(' -d', value.end + pipe.length);
  return looksGenerated(value.text) && !isDecoded ? value : undefined;
}

/** Finds passwords in commands such as `echo PASSWORD | sudo -S` and `echo PASSWORD > password.txt`. */
export function* findPipedPasswords(text: string): Generator<Span> {
  for (const { index, 0: found } of findMatches(printCommand, text)) {
    const value = readValue(text, index + found.length);
    const password = value && readPipedPassword(text, value);
    if (isPassword(password)) yield toSecretSpan(password);
  }
}

/** The names of functions that take a password as their first, second and third argument. */
const passwordArguments = [
  /(?:\bcrypt|bcrypt\.(?:hash|compare)(?:Sync)?|hashpw|password_hash|make_password|argon2\.hash|\bStripe|\bFernet|hmac\.new|[Pp]asswordEncoder\.encode)$/,
  /(?:[Aa]uth ?= ?|(?:Basic|Digest|Ntlm|\.|_)[Aa]uth(?:entication)?|auth\.basic|[lL]og_?[iI]n|[sS]ign_?[iI]n\w*|authenticate|Credentials?|Credentials\.(?:create|basic)|PasswordAuthentication(?:Token)?|simple_bind_s|jwt\.(?:sign|verify|encode|decode)|createHmac|UserPassword)$/,
  /(?:getConnection|mysqli(?:_connect)?|mysql_connect|\bPDO|Sequelize|PlainAuth|ftp_login|create_(?:super)?user|(?:MySQLdb|pymysql|DBI)(?:\.|->)connect)$/,
];
const callee = /(?<=([\w.>-]{2,40}(?: ?= ?)?))/y;
const loginEncoder = /(?:btoa|b64encode|Buffer\.from|base64_encode)$/;
const otherArgument = /(?:[^,()"'\n\0]|\([^()\n\0]{0,100}\)){0,200}/y;
const comma = sticky(`,(?:${nextLine}| {0,4})`);
const hasQuotedArgument = /\([^)"'\0]{0,120}["']/y;

/** Reads the arguments in the brackets that open at `at`. An unquoted argument is undefined. */
function readCallArguments(text: string, at: number, maxCount: number) {
  const values: (TextValue | undefined)[] = [];
  let end = at + 1;
  while (values.length < maxCount) {
    const value = readValue(text, end);
    values.push(value?.isQuoted ? value : undefined);
    end = value?.isQuoted ? value.end : end + (matchAt(otherArgument, text, end)?.[0].length ?? 0);
    const gap = matchAt(comma, text, end)?.[0];
    if (!gap) break;
    end += gap.length;
  }
  return { values, end };
}

function readPasswordArgument(text: string, at: number, functionName: string) {
  const position = passwordArguments.findIndex((names) => names.test(functionName));
  if (position >= 0) return readCallArguments(text, at, 3).values[position];
  if (!loginEncoder.test(functionName)) return undefined;
  const [login] = readCallArguments(text, at, 1).values;
  return login && /^[\w.@-]+:[^\s/]+$/.test(login.text)
    ? takeAfterSeparator(login, ':')
    : undefined;
}

/** Finds passwords in calls such as `login("user", "password")` and `btoa("user:password")`. */
export function* findPasswordArguments(text: string): Generator<Span> {
  for (const at of findPositions('(', text)) {
    const name = matchAt(hasQuotedArgument, text, at) && matchAt(callee, text, at)?.[1];
    const password = name ? readPasswordArgument(text, at, name) : undefined;
    if (isPassword(password)) yield toSecretSpan(password);
  }
}

const sqlPassword = new RegExp(
  String.raw`(?:identified(?: with \w{1,40})? by(?: password| values)? |password for \S{1,100} ?= ?(?:password\()?)`,
  'gi',
);
const sqlInsert = new RegExp(
  String.raw`into [^\s(]{1,100} ?\(([^()\0]{1,1000})\)(?:${nextLine}| ?)values(?:${nextLine}| ?)(?=\()`,
  'gi',
);
const nextTuple = sticky(String.raw`\),(?:${nextLine}| ?)(?=\()`);
const aboutAccount = /(?<=(?:user|grant|role|connect|set) [^\n\0]{0,200})/iy;

/** A column such as `api_key` may hold any word, as a password's column does. */
function classifyColumn(name: string) {
  const secretType = classifySecretName(name);
  return secretType === 'token' && isCredentialName(name) ? 'password' : secretType;
}

/** Finds passwords after `IDENTIFIED BY` and `SET PASSWORD FOR`, and in an INSERT's secret columns. */
export function* findSqlPasswords(text: string): Generator<Span> {
  for (const { index, 0: found } of findMatches(sqlPassword, text)) {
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
  for (const { index, 0: found, 1: names = '' } of findMatches(sqlInsert, text)) {
    const columns = names.split(',').map((name) => classifyColumn(name.replace(/\\n|\W/g, '')));
    for (let at = index + found.length; columns.some(Boolean);) {
      const { values, end } = readCallArguments(text, at, columns.length);
      for (const [column, value] of values.entries()) {
        const secretType = columns[column];
        if (value && secretType && isSecretValue(value.text, secretType)) yield toSecretSpan(value);
      }
      const gap = matchAt(nextTuple, text, end)?.[0];
      if (!gap) break;
      at = end + gap.length;
      sqlInsert.lastIndex = at;
    }
  }
}
