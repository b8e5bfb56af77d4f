import type { Edits } from '../dataset/documents.js';
import type { Project } from './project.js';

const compilers = [
  ['cc', /\.c$/],
  ['c++', /\.(cc|cpp|cxx)$/],
] as const;

/** The one that make would read. */
export const makefileOf = ({ has }: Project): string | undefined =>
  ['GNUmakefile', 'makefile', 'Makefile'].find(has);

/** What a Makefile says of a project that no recipe fits. */
export function tailorMake(project: Project): Edits {
  const makefile = makefileOf(project);
  if (!makefile) return {};
  const used = compilers.filter(([, code]) => project.paths.some((path) => code.test(path)));
  const target = ['test', 'check', 'tests'].find((name) =>
    new RegExp(`^${name} *:(?!:?=)`, 'm').test(project.text(makefile)),
  );
  return {
    requires: ['make', ...used.map(([program]) => program)],
    ...(target && { test: `make ${target}` }),
  };
}
