// Works out what tox, nox, Hatch, PDM, Poe and mise would run, from a project's settings.
import { parse } from 'smol-toml';
import { union } from '../../platform/collections.js';
import { asFields, asFieldsList, type Fields } from '../../platform/json-lines.js';
import { escapeRegExp } from '../../platform/text.js';
import { readArguments } from '../../trajectory/shell/programs.js';
import { asStrings, toShellText } from '../../trajectory/tool-calls.js';
import type { Task, TaskReader } from './task-reader.js';

/** Finds a table in TOML text. Settings that do not parse run nothing. */
export function readTable(text = '', ...keys: string[]): Fields {
  try {
    return keys.reduce<Fields>((table, key) => asFields(table[key]), parse(text));
  } catch {
    return {};
  }
}

/** Splits arguments into those for the tool itself, and those after `--`. */
function splitAtDashes(args: string[]): [string[], string[]] {
  const at = args.indexOf('--');
  return at < 0 ? [args, []] : [args.slice(0, at), args.slice(at + 1)];
}

/** Turns `py{311,312}, lint` into three names. A range such as `py3{10-12}` is expanded too. */
function expandNames(text: string): string[] {
  const names = text.replace(/#.*/g, '').match(/(?:[^\s,{]|\{[^}]*\})+/g) ?? [];
  return names.slice(0, 200).flatMap((name) => {
    const [braces, choices = ''] = /\{([^}]*)\}/.exec(name) ?? [];
    if (!braces) return name;
    const listed = choices.replace(/\b(\d\d?)-(\d\d?)\b/g, (_, from: string, to: string) =>
      Array.from({ length: Number(to) - Number(from) + 1 }, (_, at) => Number(from) + at).join(),
    );
    return expandNames(
      listed
        .split(',')
        .map((choice) => name.replace(braces, choice.trim()))
        .join(),
    );
  });
}

type Sections = Map<string, Record<string, string | undefined>>;

export function parseIni(text: string): Sections {
  const sections: Sections = new Map();
  for (const section of text
    .replace(/^\s*[#;].*\n/gm, '')
    .split(/^\[/m)
    .slice(1)) {
    const entries = [...section.matchAll(/^(\w+)[ \t]*[=:](.*(?:\n+[ \t].*)*)/gm)];
    const values = Object.fromEntries(
      entries.map(([, key = '', value = '']) => [key.replace('_', ''), value.trim()]),
    );
    const name = section.slice(0, section.indexOf(']')).replace(/^tox:tox$/, 'tox');
    for (const each of expandNames(name)) sections.set(each, values);
  }
  return sections;
}

/** Writes tox's TOML settings as the sections that tox.ini would have. */
function convertToxTable(tox: Fields): Sections {
  const toWords = (word: unknown) =>
    typeof word === 'string'
      ? word.includes('{')
        ? word
        : toShellText([word])
      : `{posargs:${asStrings(asFields(word).default).join(' ')}}`;
  const toSection = ({ commands, deps, extras, dependency_groups }: Fields) => ({
    deps: asStrings(deps).join('\n'),
    extras: asStrings(extras).join('\n'),
    dependencygroups: asStrings(dependency_groups).join('\n'),
    commands: Array.isArray(commands)
      ? commands.map((words) => [words].flat().map(toWords).join(' ')).join('\n')
      : undefined,
  });
  return new Map<string, Record<string, string | undefined>>([
    ['tox', { envlist: asStrings(tox.env_list ?? tox.envlist).join() }],
    ['testenv', toSection(asFields(tox.env_run_base))],
    ...Object.entries(asFields(tox.env)).map(
      ([name, env]) => [`testenv:${name}`, toSection(asFields(env))] as const,
    ),
  ]);
}

export function readToxSettings(readFile: (path: string) => string | undefined): Sections {
  const table = {
    ...readTable(readFile('pyproject.toml'), 'tool', 'tox'),
    ...readTable(readFile('tox.toml')),
  };
  const texts = [readFile('tox.ini'), readFile('setup.cfg'), ...asStrings(table.legacy_tox_ini)];
  const ini = texts.find((text) => text && /^\s*\[(tox|testenv)\b/m.test(text));
  return ini
    ? parseIni(ini.replaceAll(`\n${/^[ \t]*(?=\[)/m.exec(ini)?.[0] ?? ''}`, '\n').trimStart())
    : convertToxTable(table);
}

const tox: TaskReader = (args, { readFile, variables }) => {
  const [own, passed] = splitAtDashes(args);
  const idle =
    /^(-[alh]v*|--(help\S*|version|listenvs\S*|showconfig|notest|devenv)|l|list|c|config|d|devenv|de|depends|q|quickstart)$/;
  const options = ['-e', '-c', '-f', '-m', '-x', '--workdir', '--installpkg'];
  const { operands, getValues } = readArguments(
    own.flatMap((arg) => /^(-e)=?(.+)/.exec(arg)?.slice(1) ?? arg),
    options,
  );
  if (own.some((arg) => arg.startsWith('-') && idle.test(arg)) || idle.test(operands[0] ?? ''))
    return [];
  const sections = readToxSettings(readFile);
  const all = expandNames(sections.get('tox')?.envlist ?? '');
  const chosen = expandNames(getValues('-e').join() || (variables.get('TOXENV') ?? ''));
  const hasFactors = (name: string, condition: string) =>
    condition
      .split('-')
      .every(
        (factor) => name.split('-').includes(factor.replace('!', '')) !== factor.startsWith('!'),
      );
  const byDefault = (all.length ? all : ['py']).filter((name) =>
    getValues('-f').every((factors) => hasFactors(name, factors)),
  );

  return (chosen.length && chosen[0] !== 'ALL' ? chosen : byDefault).map((environment): Task => {
    const getValue = (key: string) =>
      sections.get(`testenv:${environment}`)?.[key] ?? sections.get('testenv')?.[key] ?? '';
    const fill = (text: string) =>
      text
        .replace(
          /\{\[([^\]]+)\](\w+)\}/g,
          (_, section: string, key: string) => sections.get(section)?.[key.replace('_', '')] ?? '',
        )
        .replace(/\\\n\s*/g, ' ')
        .replace(/^[ \t]*([\w!,.{}-]+): (.*)/gm, (_, condition: string, rest: string) =>
          expandNames(condition).some((each) => hasFactors(environment, each)) ? rest : '',
        )
        .replace(
          /\{(?:(env_?python)|(tox_?(?:ini_?dir|root))|(?!posargs)\w+)\}/g,
          (_, python?: string, root?: string) => (python ? 'python' : root ? '.' : '/tmp'),
        )
        .replace(/\{\/\}/g, '/')
        .replace(/\{(?:env:\w+|tty:[^:}]*):?([^{}]*)\}/g, '$1')
        .replace(
          /\{posargs:?([^}]*)\}|(?<= )\[\]/g,
          (_, fallback?: string) => toShellText(passed) || (fallback ?? ''),
        )
        .replace(/^\s*[-!] ?/gm, '');
    const folder = fill(getValue('changedir'));
    return {
      script: fill(getValue('commands')),
      environment,
      folder: folder.startsWith('/') ? '.' : folder,
    };
  });
};

export const listStrings = (code = ''): string[] =>
  [...code.matchAll(/(["'])(.*?)\1/g)].map(([, , text = '']) => text);

/** A noxfile is a program, so this reads only the literal arguments of `session.run`. */
const nox: TaskReader = (args, { readFile }) => {
  const [own, passed] = splitAtDashes(args);
  if (own.some((arg) => /^(-[lh]|--(list\S*|help|version|install-only))$/.test(arg))) return [];
  const text = readFile('noxfile.py') ?? '';
  const takeWords = (option: RegExp) => option.exec(` ${own.join(' ')}`)?.[1]?.split(' ');
  const findList = (name: string) =>
    new RegExp(`^${escapeRegExp(name)}\\b[^=\\n]*=\\s*([[(][^\\])]*|.*)`, 'm').exec(text)?.[1];
  const defaults = findList('nox.options.sessions');
  const chosen =
    takeWords(/ (?:-[rR]?[se]|--sessions?)[ =]([^-\s]\S*(?: [^-\s]\S*)*)/) ??
    (defaults ? listStrings(defaults) : undefined);
  const pythons = takeWords(/ (?:-p|--pythons?)[ =]([^-\s]\S*(?: [^-\s]\S*)*)/);

  return [
    ...text.matchAll(/^@(?:nox\.)?session\b([^]*?)^def (\w+)[^]*?(?=^[^\s)#]|$(?![^]))/gm),
  ].flatMap(([body, decorator = '', name = '']) => {
    const session = /\bname=["'](.*?)["']/.exec(decorator)?.[1] ?? name;
    const versions = /\bpython=([[(][^\])]*|[^,)]*)/.exec(decorator)?.[1] ?? '';
    const declared = listStrings(/^\w+$/.test(versions) ? findList(versions) : versions);
    const script = [...body.matchAll(/session\.run\(((?:[^()]|\([^()]*\))*)\)/g)]
      .map(([, call = '']) => [
        ...listStrings(
          call.split(/\b\w+=(?=[{A-Z])/)[0]?.replace(/posargs or .*/s, passed.length ? '' : '$&'),
        ),
        ...(call.includes('posargs') ? passed : []),
      ])
      .map(toShellText)
      .join('\n');
    // The versions may be computed, so one that is asked for by name is taken to exist.
    const named = chosen?.flatMap((each) =>
      /^(py|\d)/.test(each.slice(session.length + 1)) && each.startsWith(`${session}-`)
        ? each.slice(session.length + 1)
        : [],
    );
    return (pythons ?? (declared.length || named?.length ? union(declared, named) : ['']))
      .map((version) => (version ? `${session}-${version}` : session))
      .filter(
        (environment) =>
          chosen?.some((each) => each === session || each === environment) ??
          !decorator.includes('default=False'),
      )
      .map((environment) => ({ script, environment }));
  });
};

/** Lists the commands of a named script, with the other scripts that it names put in their place. */
function listScriptLines(scripts: Fields, [name = '', ...args]: string[], depth = 0): string[] {
  const entry = scripts[name];
  const { cmd, shell, composite, sequence, run, depends } = asFields(entry);
  const lines = [
    ...asStrings(depends),
    ...asStrings(
      Array.isArray(cmd) ? cmd.join(' ') : (cmd ?? shell ?? composite ?? sequence ?? run ?? entry),
    ),
  ];
  return lines.flatMap((line) => {
    const filled = line.includes('{args')
      ? line.replace(/\{args:?([^}]*)\}/, (_, fallback: string) => toShellText(args) || fallback)
      : `${line} ${toShellText(args)}`;
    const words = filled.trim().split(' ');
    const inner = depth < 4 && words[0] !== name ? listScriptLines(scripts, words, depth + 1) : [];
    return inner.length ? inner : filled;
  });
}

const hatch: TaskReader = (args, { readFile }) => {
  const envs = {
    ...readTable(readFile('pyproject.toml'), 'tool', 'hatch', 'envs'),
    ...readTable(readFile('hatch.toml'), 'envs'),
  };
  const listVersions = (env: string) =>
    asFieldsList(asFields(envs[env]).matrix).flatMap(({ python }) => asStrings(python));
  const inEach = (script: string, versions: string[]) =>
    versions.length ? versions.map((environment) => ({ script, environment })) : [{ script }];
  const [verb, ...rest] = args;
  if (verb === 'test') {
    const pytestArgs = toShellText(rest).replace(
      /(^| )(-[acpr]|--(all|cover|parallel|randomize)|(-py|--python|-i|--include)[ =]\S+)(?= |$)/g,
      '',
    );
    const isAll = rest.some((arg) => /^(-a|--all)$/.test(arg));
    return inEach(
      `pytest ${pytestArgs}`,
      isAll
        ? listVersions('hatch-test')
        : readArguments(rest, ['-py', '--python']).getValues('-py', '--python'),
    );
  }
  if (verb !== 'run') return [];
  const [first = '', ...passed] = rest.slice(rest.findIndex((arg) => !arg.startsWith('+')));
  const [name = '', env = 'default'] = first.split(':').reverse();
  const scripts = {
    ...asFields(asFields(envs.default).scripts),
    ...asFields(asFields(envs[env]).scripts),
  };
  const lines = listScriptLines(scripts, [name, ...passed]);
  const chosen = rest.flatMap((arg) => /^\+py(?:thon)?=(.*)/.exec(arg)?.[1]?.split(',') ?? []);
  return inEach(
    lines.join('\n') || toShellText([name, ...passed]),
    chosen.length ? chosen : listVersions(env),
  );
};

const readNamedScripts =
  (files: string[], ...keys: string[]): TaskReader =>
  (args, { readFile }) => {
    const words = args[0] === 'run' ? args.slice(1) : args;
    const lines = listScriptLines(
      readTable(files.map(readFile).find(Boolean), ...keys),
      words.filter((word) => word !== '--'),
    );
    if (!lines.length && keys[1] === 'pdm' && args[0] === 'run') return undefined;
    return lines.map((script) => ({ script }));
  };

export const environmentReaders = {
  tox,
  nox,
  hatch,
  pdm: readNamedScripts(['pyproject.toml'], 'tool', 'pdm', 'scripts'),
  poe: readNamedScripts(['pyproject.toml'], 'tool', 'poe', 'tasks'),
  mise: readNamedScripts(['mise.toml', '.mise.toml'], 'tasks'),
};
