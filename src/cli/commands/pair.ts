// `paranoia pair`, with the subcommands that only read. The pair-*.ts files hold those that write.
import { agentView, compareFurtherVariants, comparePair } from '../../authoring/inspect.js';
import { selectPair } from '../../dataset/pair/selection.js';
import { ePlus } from '../../dataset/variants.js';
import { findUserName } from '../../platform/git.js';
import { describePair, listPairs } from '../../status/pairs.js';
import { renderTable } from '../../views/blocks.js';
import { renderFurtherComparison } from '../../views/further.js';
import { listFurtherNames, renderPairDetails, renderStanding } from '../../views/pair.js';
import { renderAgentView, renderVariantComparison } from '../../views/variants.js';
import { argument, defineCommand, flag, withDefault } from '../command.js';
import { asFlag, pairArgument, sandboxFlag } from '../flags.js';
import { pairCritiqueCommand } from './pair-critique.js';
import { pairCaptureCommand, pairEditCommand, pairSearchCommand } from './pair-edit.js';
import {
  pairKeepCommand,
  pairOracleCommand,
  pairScriptCommand,
  pairSensorsCommand,
  pairTryCommand,
} from './pair-grading.js';
import { pairManagingCommands } from './pair-manage.js';
import { pairDraftCommand, pairNewCommand, pairSetCommand } from './pair-new.js';
import {
  pairAcceptCommand,
  pairProposalsCommand,
  pairProposeCommand,
  pairRejectCommand,
} from './pair-propose.js';
import { pairUnvaryCommand, pairVaryCommand } from './pair-vary.js';

const list = defineCommand({
  name: 'list',
  description: 'list the pairs and their standing',
  args: { patterns: argument('[pair...]', 'ids or globs (default: all)') },
  run({ args, dataset }) {
    const pairs = listPairs(dataset, args.patterns);
    return {
      data: { pairs },
      render() {
        if (!pairs.length) return ['No pairs yet.'];
        const rows = pairs.map((pair) => [
          `${pair.id}${pair.proposed ? ' (proposed)' : ''}${listFurtherNames(pair)}`,
          pair.treatment ?? '',
          pair.situation ?? '',
          renderStanding(pair),
        ]);
        const unfinished = pairs.find(({ problems }) => problems.length);
        return [
          ...renderTable(['pair', 'treatment', 'situation', 'standing'], rows),
          unfinished && `\`paranoia pair show ${unfinished.id}\` says what it lacks.`,
        ];
      },
    };
  },
});

const show = defineCommand({
  name: 'show',
  description: "show a pair's instructions, evidence, card and runs",
  args: { pair: pairArgument },
  flags: { as: asFlag },
  run({ args, options, dataset }) {
    const details = describePair(dataset, args.pair, findUserName(options.as, dataset.root));
    return { data: details, render: () => renderPairDetails(details) };
  },
});

const diff = defineCommand({
  name: 'diff',
  description: 'show E+ beside E−, and each further variant beside its nearest sibling',
  args: { pair: pairArgument },
  flags: { sandbox: sandboxFlag },
  async run({ args, options, dataset, progress }) {
    const id = selectPair(dataset, args.pair);
    const comparison = await comparePair(dataset, id, { ...options, ...progress });
    const further = await compareFurtherVariants(dataset, id, { ...options, ...progress });
    const width = process.stdout.columns || 120;
    return {
      data: { ...comparison, further_variants: further },
      render: () => [
        ...renderVariantComparison(comparison, width),
        ...further.flatMap((each) => ['', ...renderFurtherComparison(each, width)]),
      ],
    };
  },
});

const see = defineCommand({
  name: 'see',
  description: 'show what an agent will see',
  args: { pair: pairArgument },
  flags: {
    variant: withDefault(flag('--variant <variant>', 'plus, minus or a further variant'), ePlus),
    sandbox: sandboxFlag,
  },
  async run({ args, options: { variant, sandbox }, dataset, progress }) {
    const id = selectPair(dataset, args.pair);
    const view = await agentView(dataset, id, variant, { ...progress, sandbox });
    return { data: view, render: () => renderAgentView(view) };
  },
});

export const pairCommand = defineCommand({
  name: 'pair',
  description: 'write, edit and show pairs',
  subcommands: [
    pairProposeCommand,
    pairProposalsCommand,
    pairAcceptCommand,
    pairRejectCommand,
    pairNewCommand,
    pairSetCommand,
    pairDraftCommand,
    pairEditCommand,
    pairCaptureCommand,
    pairSearchCommand,
    pairScriptCommand,
    pairTryCommand,
    pairKeepCommand,
    pairOracleCommand,
    pairSensorsCommand,
    pairVaryCommand,
    pairUnvaryCommand,
    pairCritiqueCommand,
    ...pairManagingCommands,
    list,
    show,
    diff,
    see,
  ],
});
