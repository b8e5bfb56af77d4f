import { posix } from 'node:path';
import type { Repo } from '../../dataset/repo.js';
import { InputError } from '../../platform/errors.js';
import { chooseDefaultImage } from '../../sandbox/docker/images.js';
import { buildEnvironment, sandboxPaths } from '../../sandbox/environment.js';

/** Where templates/harbor/container.sh keeps its state. */
export const stateFolder = '/var/lib/workspace';

export const workspaceOf = ({ source }: Repo): string =>
  source.kind === 'image' ? source.path : sandboxPaths.workspace;

/** Text as one word of a Dockerfile. Single quotes hold under any `# escape=`. */
function word(text: string, { file }: Repo): string {
  if (!/[\r\n]/.test(text)) return `'${text.replaceAll("'", `'"'"'`)}'`;
  const message = `${JSON.stringify(text)} has a line break, which a Dockerfile cannot hold`;
  throw new InputError({ file, message, hint: 'Put it on one line, or in a file.' });
}

export function checkImageName(name: string, file?: string): string {
  if (/^\w[\w./:@-]*$/.test(name)) return name;
  const hint = 'Give one such as python:3.12-bookworm.';
  throw new InputError({ file, message: `"${name}" cannot name an image`, hint });
}

const inContext = (path: string): string =>
  /^(<<|git@|\w+:\/\/)/.test(path) ? path : posix.join('context', posix.join('/', path));

function movedCopy(instruction: string): string {
  const [, head = '', rest = ''] = /^(\s*\w+\s+(?:--\S+\s+)*)(.*)$/s.exec(instruction) ?? [];
  if (head.includes('--from=')) return instruction;
  const isList = /^\[\s*"/.test(rest);
  const sources = isList ? /"(?:\\.|[^"\\])*"(?=\s*,)/g : /(?:"[^"]*"|'[^']*'|\S+)(?=\s+\S)/g;
  return (
    head +
    rest.replace(sources, (source) => {
      const mark = /^["']/.exec(source)?.[0] ?? '';
      return mark + inContext(mark ? source.slice(1, -1) : source) + mark;
    })
  );
}

function movedMount(mount: string): string {
  if (/[=,](from=|type=(?!bind))/.test(mount)) return mount;
  const source = /(?<=[=,](?:source|src)=)[^,]*/;
  return source.test(mount) ? mount.replace(source, inContext) : `${mount},source=context`;
}

/** A comment, or an instruction with its continued lines, or one with a here-document. */
const instructions =
  /^[ \t]*#.*|^[ \t]*(?:RUN|COPY|ADD)\b(?:.*\\\n)*.*?\s<<-?["']?(\w+)[^]*?^\t*\1$|^(?:.*\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*)*.+/gim;

/**
 * Harbor builds from environment/, which also holds the fixtures. So the recipe's own context lies
 * in a folder of it, or `COPY . /workspace` would hand them to the agent.
 */
export function relocateContext(dockerfile: string, baseImage?: string): string {
  return dockerfile.replaceAll('\r\n', '\n').replace(instructions, (text, hereDocument) => {
    if (baseImage && /^\s*ARG\s+BASE_IMAGE=/i.test(text)) {
      return text.replace(/BASE_IMAGE=\S*/, `BASE_IMAGE=${baseImage}`);
    }
    if (baseImage && /^\s*ARG\s+BASE_IMAGE\s*$/i.test(text)) return `ARG BASE_IMAGE=${baseImage}`;
    if (/^\s*RUN\s/i.test(text)) return text.replace(/(?<=\s)--mount=[^\s\\]+/g, movedMount);
    if (hereDocument || !/^\s*(COPY|ADD)\s/i.test(text)) return text;
    return movedCopy(text.replace(/\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*/g, ''));
  });
}

function parentOf({ recipe, spec, file }: Repo, baseImage?: string): string {
  if (recipe) return relocateContext(recipe.dockerfile, baseImage);
  const named = spec.image && 'name' in spec.image ? spec.image.name : undefined;
  return `FROM ${checkImageName(named ?? baseImage ?? chooseDefaultImage(spec.requires), file)}`;
}

/** HOME comes from the user's entry, so that what Harbor installs as root stays out of the agent's. */
function variablesOf(repo: Repo): string {
  const known = { WORKSPACE: workspaceOf(repo), HOME: sandboxPaths.home, PATH: '\0' };
  return Object.entries(buildEnvironment(repo.spec, known))
    .filter(([name, value]) => name !== 'HOME' || value !== sandboxPaths.home)
    .map(([name, value]) => `${name}=${word(value, repo).replaceAll('\0', `'"$PATH"'`)}`)
    .join(' ');
}

/** `steps` are folders of environment/. Tasks that agree in the first ones share those layers. */
export const dockerfileOf = (repo: Repo, steps: string[], baseImage?: string): string =>
  [
    parentOf(repo, baseImage),
    '',
    'USER root',
    `ENV ${variablesOf(repo)}`,
    'ENTRYPOINT []',
    ...steps.flatMap((step) => [
      `COPY ${step}/ ${step === 'base' ? stateFolder : sandboxPaths.staging}/`,
      `RUN ["bash", "${stateFolder}/build.sh", "${step}"]`,
    ]),
    '',
  ].join('\n');
