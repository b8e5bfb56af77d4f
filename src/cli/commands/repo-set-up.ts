import { loadableRepos, repoNames } from '../../dataset/repo.js';
import { indent, plural } from '../../platform/text.js';
import {
  describeSetUpFailure,
  setUpRepo,
  type SetUpEvent,
  type SetUpResult,
} from '../../repos/set-up.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import { marks, renderFailure } from '../../views/blocks.js';
import type { Line } from '../../views/spans.js';
import { argument, defineCommand } from '../command.js';
import { sandboxFlag } from '../flags.js';

function renderResult(result: SetUpResult): Line[] {
  if (!result.ok) return [renderFailure(result.name), indent(describeSetUpFailure(result.failure))];
  const { tests, seconds = 0, failing = [], flaky = [] } = result.baseline ?? {};
  const suite = `${tests ? plural(tests, 'test') : 'its tests'} ran in ${seconds} s`;
  const unreliable =
    failing.length + flaky.length ? `; ${failing.length} failed and ${flaky.length} flaked` : '';
  return [
    [
      marks.pass,
      ` ${result.name}: ${result.baseline ? suite + unreliable : 'it builds, and has no `test`'}`,
    ],
  ];
}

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
      terminal.print(...renderResult(result));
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
