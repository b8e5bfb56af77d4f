import { loadRepo } from '../../dataset/repo.js';
import { taskKinds } from '../../dataset/vocabulary.js';
import { EnvironmentError, InputError } from '../../platform/errors.js';
import { indent } from '../../platform/text.js';
import { storeRepoTasks, type StoredTask } from '../../repos/tasks/store.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import { marks, renderFailure } from '../../views/blocks.js';
import { styled } from '../../views/spans.js';
import { argument, defineCommand, flag } from '../command.js';
import { countFlag, sandboxFlag } from '../flags.js';

export const repoTasksCommand = defineCommand({
  name: 'tasks',
  description: 'find tasks in repositories, and store them as base tasks',
  args: { names: argument('<repo...>', 'their names') },
  flags: {
    kind: flag('--kind <kind...>', 'which kinds of task (default: all)', {
      choices: taskKinds,
      separator: ',',
    }),
    near: flag('--near <place...>', 'prefer tasks in these files, folders or functions'),
    limit: countFlag('--limit <n>', 'how many for each repository (default: 12)'),
    sandbox: sandboxFlag,
  },
  async run({ args, options, dataset, terminal, progress }) {
    const settings = { ...options, ...progress, kinds: options.kind };
    // Asking for consent restarts the command, so it is asked for every repository first.
    new Sandboxes(dataset, settings).requireConsent(
      args.names.map((name) => loadRepo(dataset, name)),
    );
    const tasks: StoredTask[] = [];
    const problems: string[] = [];
    function onTask(task: StoredTask) {
      tasks.push(task);
      const { commit, doubt } = task.values;
      const about = `(${task.shape}${commit ? `, undoes ${commit.slice(0, 8)}` : ''})`;
      const heading = [
        doubt ? marks.warn : marks.pass,
        ` ${task.repo} ${task.id} `,
        styled('dim', about),
      ];
      terminal.print(heading, indent(task.instruction, '    '));
      if (doubt) terminal.print(`  Read this task before you use it: ${doubt}.`);
    }
    let status: 'fine' | 'input' | 'environment' = 'fine';
    for (const name of args.names) {
      try {
        const found = await storeRepoTasks(dataset, name, { ...settings, onTask });
        if (!found.length)
          terminal.print(
            `No task was found in ${name}. \`paranoia repo vet ${name}\` says whether its tests run.`,
          );
      } catch (error) {
        if (!(error instanceof InputError || error instanceof EnvironmentError)) throw error;
        status = error instanceof InputError ? 'input' : 'environment';
        problems.push(`${name}: ${error.message}`);
        terminal.note(renderFailure(name), indent(error.message));
      }
    }
    return {
      data: { tasks, problems },
      render: () =>
        tasks
          .slice(0, 1)
          .map(({ repo, id }) => `Next: paranoia pair new ${repo}/NAME --task ${id}`),
      status,
    };
  },
});
