// The subcommands of `paranoia pair` that make proposals and decide on them.
import {
  acceptProposal,
  listProposals,
  loadProposal,
  rejectProposal,
  selectProposal,
} from '../../authoring/proposing/proposals.js';
import {
  proposePairs,
  type ProposeEvent,
  type ProposeResult,
} from '../../authoring/proposing/propose.js';
import { loadRepo, repoNames } from '../../dataset/repo.js';
import { treatments } from '../../dataset/vocabulary.js';
import { union } from '../../platform/collections.js';
import { EnvironmentError, InputError } from '../../platform/errors.js';
import { indent, plural } from '../../platform/text.js';
import { describeLoadedPair } from '../../status/pairs.js';
import { renderPairDetails } from '../../views/pair.js';
import { renderProposal, renderProposeEvent } from '../../views/proposals.js';
import { styled } from '../../views/spans.js';
import { argument, defineCommand, flag } from '../command.js';
import { asFlag, countFlag, jobsFlag, sandboxFlag } from '../flags.js';

const decisionHint =
  '`paranoia pair proposals NAME` shows one whole. Keep it with `pair accept NAME`, or drop it with `pair reject NAME`.';

export const pairProposeCommand = defineCommand({
  name: 'propose',
  description: "make checked pairs from a repository's own tasks and facts",
  args: { repos: argument('<repo...>', "the repositories' names") },
  flags: {
    situations: flag('--situation <id...>', 'only these situations', { separator: ',' }),
    treatments: flag('--treatment <name...>', 'only these treatments', {
      choices: treatments,
    }),
    count: countFlag('--count <n>', 'proposals for each treatment (default: 1)', 50),
    accept: flag('--accept', 'keep the best for each treatment that the repository lacks'),
    verbose: flag('-v, --verbose', 'show why each candidate was discarded'),
    author: asFlag,
    sandbox: sandboxFlag,
    jobs: jobsFlag,
  },
  async run({ args, options, dataset, terminal, progress }) {
    const names = union(args.repos).map((name) => loadRepo(dataset, name).name);
    function onEvent(event: ProposeEvent): void {
      terminal.print(...renderProposeEvent(event));
      if (event.type === 'checking') terminal.showProgress(`checking ${event.id}`);
      if (event.type === 'discarded' && options.verbose) {
        terminal.print(styled('dim', `Discarded ${event.id}:\n${indent(event.reason)}`));
      }
    }
    const results: ProposeResult[] = [];
    const failures: { repo: string; error: string }[] = [];
    for (const repo of names) {
      try {
        results.push(await proposePairs(dataset, repo, { ...options, ...progress, onEvent }));
      } catch (error) {
        // A repository that cannot be built does not stop the others.
        if (!(error instanceof EnvironmentError) || names.length === 1) throw error;
        failures.push({ repo, error: error.message });
        terminal.print(styled('red', `${repo}: ${error.message}`));
      }
    }
    const accepted = results.flatMap((result) => result.accepted).length;
    const waiting = results.flatMap((result) => result.proposals).length - accepted;
    const isShort = results.some(({ missing }) => missing.length);
    return {
      data: { repositories: results, failures },
      render: () => [
        accepted > 0 &&
          `Accepted ${plural(accepted, 'pair')}, which \`paranoia review\` offers for review.`,
        waiting > 0 && `${plural(waiting, 'proposal waits', 'proposals wait')}. ${decisionHint}`,
        !accepted &&
          !waiting &&
          !isShort &&
          !failures.length &&
          'Each treatment has its pair already.',
      ],
      status: failures.length ? 'environment' : isShort ? 'failed' : 'fine',
    };
  },
});

export const pairProposalsCommand = defineCommand({
  name: 'proposals',
  description: 'list the proposals that wait, or show one whole',
  args: { name: argument('[name]', "a repository's name, or a proposal's id or name") },
  run({ args: { name }, dataset }) {
    if (name === undefined || repoNames(dataset).includes(name)) {
      const proposals = listProposals(dataset, name);
      return {
        data: { proposals },
        render: () =>
          proposals.length
            ? [...proposals.flatMap(renderProposal), decisionHint]
            : ['No proposal waits. `paranoia pair propose REPO` makes some.'],
      };
    }
    const proposal = selectProposal(dataset, name);
    const pair = describeLoadedPair(loadProposal(dataset, name));
    return { data: { proposal, pair }, render: () => renderPairDetails(pair) };
  },
});

const proposalsArgument = argument('<proposal...>', 'their ids or names');

export const pairAcceptCommand = defineCommand({
  name: 'accept',
  description: "make proposals the dataset's pairs",
  args: { names: proposalsArgument },
  flags: { name: flag('--name <name>', 'another name for the pair'), author: asFlag },
  run({ args, options, dataset }) {
    const ids = union(args.names.map((name) => selectProposal(dataset, name).id));
    if (options.name !== undefined && ids.length > 1) {
      throw new InputError({ message: '--name names one pair', hint: 'Accept one at a time.' });
    }
    const accepted = ids.map((id) => acceptProposal(dataset, id, options));
    return {
      data: { accepted },
      render: () => accepted.flatMap((id) => renderProposeEvent({ type: 'accepted', id })),
    };
  },
});

export const pairRejectCommand = defineCommand({
  name: 'reject',
  description: 'drop proposals, so that they are not made again',
  args: { names: proposalsArgument },
  run({ args, dataset }) {
    const ids = union(args.names.map((name) => selectProposal(dataset, name).id));
    const rejected = ids.map((id) => rejectProposal(dataset, id));
    return { data: { rejected }, render: () => rejected.map((id) => `Rejected ${id}`) };
  },
});
