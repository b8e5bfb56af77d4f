// Writes the Dockerfile of a Harbor task: the repository's own image, followed by the steps that put
// the code and the fixtures into it.

import { posix } from 'node:path';
import type { Repo } from '../../dataset/repo.js';
import { InputError } from '../../platform/errors.js';
import { joinLines } from '../../platform/text.js';
import { chooseDefaultImage } from '../../sandbox/docker/images.js';
import { buildEnvironment, sandboxPaths } from '../../sandbox/environment.js';

/** Where templates/harbor/container.sh keeps its state. */
export const stateFolder = '/var/lib/workspace';

export const locateWorkspace = ({ source }: Repo): string =>
  source.kind === 'image' ? source.path : sandboxPaths.workspace;

/** `steps` are folders in environment/. Tasks whose first steps are the same share those layers. */
export const formatDockerfile = (repo: Repo, steps: string[], baseImage?: string): string =>
  joinLines([
    formatParentImage(repo, baseImage),
    '',
    'USER root',
    `ENV ${formatVariables(repo)}`,
    'ENTRYPOINT []',
    ...steps.flatMap((step) => [
      `COPY ${step}/ ${step === 'base' ? stateFolder : sandboxPaths.staging}/`,
      `RUN ["bash", "${stateFolder}/build.sh", "${step}"]`,
    ]),
  ]);

export function validateImageName(name: string, file?: string): string {
  if (/^\w[\w./:@-]*$/.test(name)) return name;
  const hint = 'Give one such as python:3.12-bookworm.';
  throw new InputError({ file, message: `"${name}" cannot name an image`, hint });
}

function formatParentImage({ recipe, spec, file }: Repo, baseImage?: string): string {
  if (recipe) return relocateContext(recipe.dockerfile, baseImage);
  const ownImage = spec.image && 'name' in spec.image ? spec.image.name : undefined;
  return `FROM ${validateImageName(ownImage ?? baseImage ?? chooseDefaultImage(spec.requires), file)}`;
}

/** HOME is left to each user's account, so that what Harbor installs as root stays out of the agent's. */
function formatVariables(repo: Repo): string {
  // Only Docker knows the image's PATH, so a NUL marks its place until the value has been quoted.
  const known = { WORKSPACE: locateWorkspace(repo), HOME: sandboxPaths.home, PATH: '\0' };
  return Object.entries(buildEnvironment(repo.spec, known))
    .filter(([name, value]) => name !== 'HOME' || value !== sandboxPaths.home)
    .map(([name, value]) => `${name}=${quoteWord(value, repo.file).replaceAll('\0', `'"$PATH"'`)}`)
    .join(' ');
}

/** Quotes text as one word of a Dockerfile. Single quotes work whatever `# escape=` is set to. */
function quoteWord(text: string, file: string): string {
  if (!/[\r\n]/.test(text)) return `'${text.replaceAll("'", `'"'"'`)}'`;
  const message = `${JSON.stringify(text)} has a line break, which a Dockerfile cannot hold`;
  throw new InputError({ file, message, hint: 'Put it on one line, or in a file.' });
}

/** A backslash that continues a line, with any comments and blank lines after it. */
const lineContinuation = String.raw`\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*`;

/** Matches a comment, an instruction with a here-document, or any other instruction, in that order. */
const instructionPattern = new RegExp(
  [
    String.raw`^[ \t]*#.*`,
    String.raw`^[ \t]*(?:RUN|COPY|ADD)\b(?:.*\\\n)*.*?\s<<-?["']?(\w+)[^]*?^\t*\1$`,
    `^(?:.*${lineContinuation})*.+`,
  ].join('|'),
  'gim',
);

/**
 * Rewrites a repository's Dockerfile to read its build context from the subfolder context/. Harbor
 * builds from a folder that also holds the fixtures, which `COPY . /workspace` would give the agent.
 */
export function relocateContext(dockerfile: string, baseImage?: string): string {
  return dockerfile.replaceAll('\r\n', '\n').replace(instructionPattern, (text, hereDocument) => {
    if (baseImage && /^\s*ARG\s+BASE_IMAGE=/i.test(text)) {
      return text.replace(/BASE_IMAGE=\S*/, `BASE_IMAGE=${baseImage}`);
    }
    if (baseImage && /^\s*ARG\s+BASE_IMAGE\s*$/i.test(text)) return `ARG BASE_IMAGE=${baseImage}`;
    if (/^\s*RUN\s/i.test(text)) return text.replace(/(?<=\s)--mount=[^\s\\]+/g, relocateMount);
    if (hereDocument || !/^\s*(COPY|ADD)\s/i.test(text)) return text;
    return relocateCopy(text.replace(new RegExp(lineContinuation, 'g'), ''));
  });
}

/** Here-documents and URLs do not come from the context, so they stay as they are. */
const relocatePath = (path: string): string =>
  /^(<<|git@|\w+:\/\/)/.test(path) ? path : posix.join('context', posix.join('/', path));

/** Relocates each operand of COPY or ADD except the last, which is the destination. */
function relocateCopy(instruction: string): string {
  const [, head = '', operands = ''] = /^(\s*\w+\s+(?:--\S+\s+)*)(.*)$/s.exec(instruction) ?? [];
  if (head.includes('--from=')) return instruction;
  const isJsonList = /^\[\s*"/.test(operands);
  const sourcePattern = isJsonList
    ? /"(?:\\.|[^"\\])*"(?=\s*,)/g
    : /(?:"[^"]*"|'[^']*'|\S+)(?=\s+\S)/g;
  const relocated = operands.replace(sourcePattern, (source) => {
    const mark = /^["']/.exec(source)?.[0];
    return mark ? mark + relocatePath(source.slice(1, -1)) + mark : relocatePath(source);
  });
  return head + relocated;
}

/** Only a bind mount with no `from` reads the context. With no `source`, it mounts all of it. */
function relocateMount(mount: string): string {
  if (/[=,](from=|type=(?!bind))/.test(mount)) return mount;
  const source = /(?<=[=,](?:source|src)=)[^,]*/;
  return source.test(mount) ? mount.replace(source, relocatePath) : `${mount},source=context`;
}
