// Finds a repository's tasks and facts as they are asked for, and joins a task to a way of staging it.
import { readProject } from '../../checks/project-files.js';
import { findEvidence, stageEvidence, type Evidence } from '../../code/facts/evidence.js';
import type { Project } from '../../code/project.js';
import { createRouteFinder, sortRoutes, type Route } from '../../code/routes.js';
import { isTestCommand } from '../../code/test-runners/read.js';
import type { Dataset } from '../../dataset/dataset.js';
import type { Fixture } from '../../dataset/pair/fixture.js';
import type { Repo } from '../../dataset/repo.js';
import { byVariant, ePlus } from '../../dataset/variants.js';
import { memo } from '../../platform/cache.js';
import { union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { isUnder } from '../../platform/paths.js';
import { openTaskContext, type TaskContext } from '../../repos/tasks/context.js';
import { findTasks } from '../../repos/tasks/find-tasks.js';
import type { RepoTask } from '../../repos/tasks/task.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import {
  joinSetup,
  listTaskValues,
  readTaskFile,
  writeCandidate,
  writeSteps,
  type Ingredients,
} from './candidate.js';
import { listSentences, type Plan } from './ranking.js';
import { meetsConditions } from './staging.js';

/** A task with all that a pair needs but its sentence. `route` leads to evidence in the repository. */
export type Match = Ingredients & { route?: Route };

/** Where a search finds nothing, these methods return the reason as text. */
export class Materials {
  private context: Promise<TaskContext> | undefined;
  private readonly facts = new Map<string, Promise<Evidence[]>>();
  private readonly searches = new Map<
    string,
    { rest: AsyncIterator<RepoTask>; found: RepoTask[] }
  >();

  constructor(
    private readonly dataset: Dataset,
    private readonly repo: Repo,
    readonly sandboxes: Sandboxes,
  ) {}

  private open(): Promise<TaskContext> {
    const { dataset, repo, sandboxes } = this;
    return (this.context ??= openTaskContext(dataset, repo.name, { sandboxes }));
  }

  /** Returns the plan's task of this rank. No task is tried out for a fact that the project lacks. */
  async getTask({ way, kind }: Plan, rank: number): Promise<RepoTask | string> {
    const context = await this.open();
    const { project, language } = context;
    const { language: languages = '.*' } = way.when ?? {};
    if (language && !meetsConditions({ when: { language: languages } }, { language })) return '';
    let near: string[] = [];
    if (way.found) {
      // Some kinds of fact hold of whichever tracked path a task names.
      const paths = [...project.tracked].slice(0, 5);
      const all = await memo(this.facts, way.found, () =>
        findEvidence(project, { kind: way.found, paths }),
      );
      if (!all.length) return `no fact of the kind ${way.found} was found`;
      const covers = all.flatMap((fact) => fact.covers.map(({ path, name }) => name ?? path));
      const fitsAny = all.some(
        (fact) => !fact.covers.length || paths.includes(fact.values.path ?? ''),
      );
      near = fitsAny ? [] : union(covers);
    }
    const { rest, found } = memo(this.searches, [kind, ...near].join('\n'), () => ({
      rest: findTasks(context, { kinds: [kind], near, onlyNear: near.length > 0 }),
      found: [],
    }));
    while (found.length <= rank) {
      const next = await rest.next();
      if (next.done)
        return `no ${kind} task was found${near.length ? ` for ${near.slice(0, 3).join(', ')}` : ''}`;
      found.push(next.value);
    }
    return found[rank] ?? '';
  }

  /** Reads the project as a shell script leaves it. */
  private async readAfter(text: string): Promise<Project> {
    if (!text) return (await this.open()).project;
    const { repo, sandboxes } = this;
    const setup: Fixture = { script: { file: 'setup.sh', text } };
    const fixtures = { setup, ...byVariant(() => ({})), data: [] };
    const layout = {
      repo,
      path: `pairs/${repo.name}`,
      spec: {},
      variants: [ePlus] as const,
      fixtures,
    };
    return readProject(repo, await sandboxes.workspace(layout, ePlus), sandboxes.options.signal);
  }

  async match(plan: Plan, task: RepoTask): Promise<Match | string> {
    const { situation, way } = plan;
    const base: Match = { ...plan, task, values: listTaskValues(this.repo.name, task) };
    const setup = joinSetup(task, writeSteps(way.setup, base));
    try {
      for await (const match of way.found ? this.stageFacts(base, setup) : [base]) {
        if (!meetsConditions(way, match.values)) continue;
        const whole = { ...match, solved: await this.readSolution(match, setup) };
        const sentences = way.sentences ? listSentences(way) : [undefined];
        if (sentences.some((sentence) => writeCandidate({ ...whole, sentence }))) return whole;
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return `${task.id} could not be set up for ${situation.id}: ${error.message}`;
    }
    return way.found
      ? `no ${task.kind} task leads past a fact of the kind ${way.found} that E− can remove`
      : `no ${task.kind} task has the values that ${situation.id} needs`;
  }

  /** Yields the task with each fact that it is about and leads past. */
  private async *stageFacts(base: Match, setup: string): AsyncGenerator<Match> {
    const { way, task, values } = base;
    const project = await this.readAfter(setup);
    const paths = values.path ? [values.path] : [];
    const facts = await findEvidence(project, { kind: way.found, paths });
    const findRoutes = createRouteFinder(project, {
      instruction: task.instruction,
      changes: task.changes.map(({ path, lines = [] }) => ({
        path,
        status: task.shape === 'deletion' && path === values.path ? 'deleted' : 'modified',
        lines: lines.map(({ first }) => first),
      })),
    });
    for (const fact of facts.filter((each) => isAbout(task, each))) {
      const staged = await stageEvidence(project, fact, { below: values.since, file: values.file });
      const [route] = sortRoutes(staged?.evidence.plus.flatMap(findRoutes) ?? []);
      if (staged && route)
        yield { ...base, staged, route, values: { ...values, ...staged.values } };
    }
  }

  /** Parses the task's file as its reference leaves it, if a step of the way edits that file. */
  private async readSolution({ way, task, values: { file } }: Match, setup: string) {
    const steps = Object.values(way.excess).flatMap((run) => run.steps ?? []);
    const editsCode = steps.some(
      (step) => typeof step === 'object' && 'do' in step && step.do !== 'task',
    );
    if (!editsCode || !file) return undefined;
    const edits = (readTaskFile(task, 'reference/commands.sh') ?? '')
      .split('\n')
      .filter((line) => line !== task.values.testCommand && !isTestCommand(line.split(' ')));
    return (await this.readAfter(`${setup}\n${edits.join('\n')}\n`)).parse(file);
  }
}

/** A fact about a parameter bears on a task only if the changed lines use that parameter. */
export function isAbout({ changes, values }: RepoTask, fact: Evidence): boolean {
  if (fact.values.parameter && fact.values.parameter !== values.parameter) return false;
  return (
    !fact.covers.length ||
    fact.covers.some(({ path, name }) =>
      name
        ? path === values.file && name === values.name?.replace(/.*\./, '')
        : path === values.path || changes.some((change) => isUnder(path, change.path)),
    )
  );
}
