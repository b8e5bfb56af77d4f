// What each language supplies so that a recipe can be learned from a project, and repaired.
import { parse } from 'yaml';
import { ciFiles } from '../../code/facts/kinds/ci.js';
import type { Project } from '../../code/project.js';
import type { Edits } from '../../dataset/yaml/write.js';
import { asFields } from '../../platform/json-lines.js';
import { asStrings } from '../../trajectory/tool-calls.js';

/** What went wrong with a recipe. It is not fatal if most tests passed all the same. */
export interface Trouble {
  stage: 'setup' | 'tests';
  output: string;
  isFatal: boolean;
}

export interface Repair<Plan> {
  /** What the repair does, as a progress message says it. */
  reason: string;
  /** The repair applies if the output matches. With no `sign`, it is a guess for a fatal trouble. */
  sign?: RegExp;
  stage?: Trouble['stage'];
  /** `found` has what the groups of `sign` captured. The repair is passed over if nothing changes. */
  change(plan: Plan, found: string[], project: Project): Partial<Plan> | undefined;
}

/** A plan is the language's own record of the choices that make up a recipe. */
export interface Language<Plan> {
  learn(project: Project): Plan;
  /** Returns the edits to the language's repo.yaml in templates/repos/, and the versions to start from. */
  write(plan: Plan, project: Project): { edits: Edits; lock?: string };
  /** They are tried in this order. */
  repairs: Repair<Plan>[];
}

/** Reads what a setup installed, from a sandbox of its base. */
export interface Locker {
  /** Matches the setups that use such a lock. */
  setup: RegExp;
  command: string;
  clean: (output: string) => string;
}

export const readFile = ({ texts }: Project, path: string): string => texts.get(path) ?? '';

/** A CI file that does not parse teaches nothing, and is no reason to refuse the project. */
function readYaml(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}

function listScripts(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(listScripts);
  return Object.entries(asFields(value)).flatMap(([key, inner]) => [
    ...(/^(run|command|(before_)?(script|install))$/.test(key) ? asStrings(inner) : []),
    ...listScripts(inner),
  ]);
}

/** Returns the shell text of each job of the project's CI. */
export const listCiJobs = (project: Project): string[] =>
  project.paths
    .filter((path) => ciFiles.test(path) && /\.ya?ml$/.test(path))
    .flatMap((path) => {
      const settings = asFields(readYaml(readFile(project, path)));
      const jobs = settings.jobs ? Object.values(asFields(settings.jobs)) : [settings];
      return jobs.map((job) =>
        listScripts(job)
          .join('\n')
          .replace(/\$\{\{.*?\}\}/g, () => '$CI_VALUE'),
      );
    });
