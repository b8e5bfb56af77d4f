// Works out which recipes `make` would run, from the Makefile's text. Every target counts as out of date.
import { posix } from 'node:path';
import { escapeRegExp } from '../../platform/text.js';

interface Rule {
  targets: string[];
  prerequisites: string[];
  recipe: string[];
}

export interface MakeCall {
  goals: string[];
  /** The variables on the command line, which win over the Makefile's own. */
  overrides: Map<string, string>;
  environment: Map<string, string>;
  /** Returns the text of an included file. */
  readFile: (path: string) => string | undefined;
}

/** Variables and included files may refer to themselves, so they are followed only this far. */
const maxDepth = 8;
const maxLength = 20_000;

const splitWords = (text: string): string[] => text.match(/\S+/g) ?? [];

/** Make's functions that matter to a test command. Any other gives nothing. */
const functions: Record<string, (args: string[]) => string | undefined> = {
  if: ([condition, yes, no]) => (condition?.trim() ? yes : no),
  or: (args) => args.find((arg) => arg.trim()),
  strip: ([text]) => text,
  wildcard: ([glob]) => glob,
  'filter-out': ([, words]) => words,
  shell(args) {
    const command = args.join(',');
    return (
      /^(?:which|command -v) (\S+)/.exec(command)?.[1] ??
      (command === 'pwd' ? '.' : `$(${command})`)
    );
  },
};

/** Lists the lines of shell that the goals and their prerequisites run, in order. */
export function listRecipes(makefile: string, call: MakeCall): string[] {
  const { overrides, environment } = call;
  const passedOn = [...overrides].map(([name, value]) => ` ${name}='${value}'`).join('');
  const variables = new Map([['MAKE', `make${passedOn}`], ['CURDIR', '.'], ...environment]);
  const lookUp = (name: string) => overrides.get(name) ?? variables.get(name);
  const rules: Rule[] = [];

  function expand(text: string, depth = 0): string {
    if (depth > maxDepth) return '';
    let result = '';
    for (let at = 0; at < text.length && result.length < maxLength; at++) {
      if (text[at] !== '$' || text[++at] === '$') {
        result += text.charAt(at);
        continue;
      }
      const end = /[({]/.test(text.charAt(at)) ? findClosing(text, at) : at;
      const inner = end > at ? text.slice(at + 1, end) : text.charAt(at);
      at = end;
      const [, name = '', args] = /^([\w-]+)\s+(.*)/s.exec(inner) ?? [];
      if (args === undefined) result += expand(lookUp(expand(inner, depth + 1)) ?? '', depth + 1);
      else if (name === 'call') result += expand(lookUp(args.split(',')[0] ?? '') ?? '', depth + 1);
      else if (Object.hasOwn(functions, name))
        result += functions[name]?.(expand(args, depth + 1).split(',')) ?? '';
    }
    return result;
  }

  function isTrue(keyword: string, condition: string): boolean {
    const text = expand(condition).trim();
    const [left, right] = text
      .replace(/^\(|\)$/g, '')
      .split(/,|["']\s+["']/)
      .map((side) => side.replace(/["']/g, '').trim());
    return (
      (keyword.endsWith('def') ? Boolean(lookUp(text)) : left === right) !==
      keyword.startsWith('ifn')
    );
  }

  function parse(text: string, depth: number): void {
    const conditions: { isActive: boolean; wasTaken: boolean }[] = [];
    const joined = text
      .replace(/[ \t]*\\\n\s*/g, ' ')
      .replace(/^define (\S+).*\n([^]*?)^endef/gm, (_, name: string, body: string) => {
        variables.set(name, body.replace(/^\s*[@+-]*/gm, ''));
        return '';
      });
    for (const raw of joined.split('\n')) {
      const line = raw.replace(/#.*/, '').trim();
      const [isConditional, closer, keyword, condition = ''] =
        /^(?=else\b|endif|ifn?(?:eq|def)\b)(else|endif)?\s*(ifn?(?:eq|def))?(.*)/.exec(line) ?? [];
      if (isConditional && !raw.startsWith('\t')) {
        const wasTaken = Boolean(closer && conditions.pop()?.wasTaken);
        const isActive = !wasTaken && (!keyword || isTrue(keyword, condition));
        if (closer !== 'endif') conditions.push({ isActive, wasTaken: wasTaken || isActive });
      } else if (conditions.every(({ isActive }) => isActive)) {
        if (raw.startsWith('\t')) rules.at(-1)?.recipe.push(raw);
        else parseLine(line, depth);
      }
    }
  }

  function parseLine(line: string, depth: number): void {
    const [, name, operator, value = ''] =
      /^(?:(?:export|override) +)?([\w.-]+)\s*(:*|[?+!])=\s*(.*)/.exec(line) ?? [];
    const [, included] = /^[-s]?include\s+(.*)/.exec(line) ?? [];
    const [, targets, prerequisites = '', recipe] =
      /^([^:=]+)::?([^;=]*)(?:;(.*))?$/.exec(line) ?? [];
    if (name) {
      if (operator === '+') variables.set(name, `${variables.get(name) ?? ''} ${value}`);
      else if (operator?.startsWith(':'))
        variables.set(name, expand(value).replaceAll('$', '$$$$'));
      else if (operator !== '?' || !variables.has(name)) variables.set(name, value);
    } else if (included && depth < maxDepth) {
      for (const path of splitWords(expand(included)))
        parse(call.readFile(posix.normalize(path)) ?? '', depth + 1);
    } else if (targets) {
      rules.push({
        targets: splitWords(expand(targets)),
        prerequisites: splitWords(expand(prerequisites)),
        recipe: recipe ? [recipe] : [],
      });
    }
  }

  const done = new Set<string>();
  function build(goal: string, depth: number): string[] {
    if (done.has(goal) || depth > maxDepth) return [];
    done.add(goal);
    const findStem = (target: string) =>
      new RegExp(`^${escapeRegExp(target).replace('%', '(.+)')}$`).exec(goal)?.[1];
    const exact = rules.filter(({ targets }) => targets.includes(goal));
    const matching = exact.length
      ? exact
      : rules.filter(({ targets }) => targets.some(findStem)).slice(0, 1);
    const stem = matching[0]?.targets.map(findStem).find(Boolean) ?? '';
    const prerequisites = matching.flatMap((rule) =>
      rule.prerequisites.map((name) => name.replace('%', stem)),
    );
    const earlier = prerequisites.flatMap((name) => build(name, depth + 1));
    variables
      .set('@', goal)
      .set('*', stem)
      .set('<', prerequisites[0] ?? '')
      .set('^', prerequisites.join(' '));
    const recipe = matching
      .flatMap((rule) => rule.recipe)
      .map((line) => expand(line).replace(/^[\s@+-]+/, ''));
    return [...earlier, ...recipe];
  }

  parse(makefile, 0);
  const first = rules.flatMap(({ targets }) => targets).find((target) => !/^\.|%/.test(target));
  const goals = call.goals.length ? call.goals : [expand(lookUp('.DEFAULT_GOAL') ?? first ?? '')];
  return goals.flatMap((goal) => build(goal, 0));
}

function findClosing(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    if ('({'.includes(text.charAt(at))) depth++;
    if (')}'.includes(text.charAt(at)) && --depth === 0) return at;
  }
  return text.length;
}
