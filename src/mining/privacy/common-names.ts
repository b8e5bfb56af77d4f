const setOf = (words: string) => new Set(words.trim().split(/\s+/));

/** Accounts that images, services and manuals come with. They identify nobody. */
export const genericAccounts = setOf(`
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
 * Accounts that are also words of English, of code, or of a stored log's own fields. They are
 * replaced only where an account is expected.
 */
export const ordinaryWords = setOf(`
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

/** What follows "password" in a sentence, a usage line or a declaration, and is none. */
const everydayWords = setOf(`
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
`);
const inflected = /^[a-z]{2,}(?:ed|ing|ly|able|ible|tion|sion|ment|ness|less|ity)$|n['’]t$/;

export function isEverydayWord(word: string): boolean {
  const plain = word.toLowerCase().replace(/[.!?:,]$/, '');
  return everydayWords.has(plain) || inflected.test(plain);
}
