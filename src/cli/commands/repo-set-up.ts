import { loadableRepos, repoNames } from '../../dataset/repo.js';
import { setUpRepo, type SetUpEvent, type SetUpResult } from '../../repos/set-up.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import { renderSetUpResult } from '../../views/repos.js';
import { argument, defineCommand } from '../command.js';
import { sandboxFlag } from '../flags.js';

export const setUp = defineCommand({
  name: 'set-up',
  description: 'build repositories, lock what they install, and record how their tests do',
  args: { names: argument('[repo...]', 'their names (default: all)') },
  flags: { sandbox: sandboxFlag },
  async run({ args, options, dataset, terminal, progress }) {
    const names = args.names.length ? args.names : repoNames(dataset);
    function onEvent(event: SetUpEvent): void {
      if (event.type === 'testing') progress.onStep?.(`running the tests of ${event.name}`);
      if (event.type === 'retrying') terminal.note(`${event.name}: ${event.reason}`);
    }
    const settings = { ...options, ...progress, onEvent };
    // Asking for consent restarts the command, so ask for every repository before the first is built.
    new Sandboxes(dataset, settings).requireConsent(loadableRepos(dataset, names));
    const repos: SetUpResult[] = [];
    for (const name of names) {
      const result = await setUpRepo(dataset, name, settings);
      terminal.print(...renderSetUpResult(result));
      repos.push(result);
    }
    const stages = repos.flatMap((repo) => (repo.ok ? [] : repo.failure.stage));
    const status = stages.every((stage) => stage === 'sandbox') ? 'environment' : 'failed';
    return {
      data: { repos },
      render: () => (names.length ? [] : ['No repositories yet.']),
      status: stages.length ? status : 'fine',
    };
  },
});
