import { InvalidArgumentError, Option, type Command } from 'commander';
import { withResampling } from './analyse.js';
import { lazy, upTo } from './parts.js';

const between = (least: number, most: number) => (text: string) => {
  if (/^\d*\.?\d+$/.test(text) && Number(text) >= least && Number(text) <= most)
    return Number(text);
  throw new InvalidArgumentError(`It takes a number from ${least} to ${most}.`);
};

/** People give points and percentages, and the stages take fractions. */
const points = (least: number, most: number) => (text: string) => between(least, most)(text) / 100;

const alpha = between(0.0001, 0.25);

function compare(program: Command): void {
  const command = program
    .command('compare')
    .description('compare two agents pair by pair; exit 1 if the candidate is worse')
    .argument('<run...>', 'runs or outcomes tables; for one agent, two: before, then after')
    .option('--baseline <agent>', 'the agent to measure against')
    .option('--candidate <agent>', 'the agent on trial')
    .addOption(
      new Option('--agent <name>', 'the one agent to compare before and after').conflicts([
        'baseline',
        'candidate',
      ]),
    )
    .option('--judge <name>', 'whose verdicts count (default: the one model judge, or rules)')
    .option('--pair <glob...>', 'only these pairs')
    .addOption(
      new Option('--gate <metric...>', 'what must not get worse (default: vr tsr)').choices([
        'vr',
        'tsr',
        'delta',
        'none',
      ]),
    )
    .option('--margin <points>', 'how much worse is tolerated (default: 0)', points(0, 50))
    .option('--strict', 'pass only if the candidate is shown to be within the margin')
    .option('--alpha <p>', "the gate's error rate (default: 0.05)", alpha)
    .option('--min-coverage <percent>', 'episodes needed to pass (default: 80)', points(50, 100));
  withResampling(command).action(lazy(() => import('../commands/compare.js')));
}

function power(program: Command): void {
  program
    .command('power')
    .description('say how many pairs and repeats it takes to detect a difference')
    .argument('[run...]', 'a pilot: runs or outcomes tables')
    .option('--difference <points>', 'the difference to detect', points(0.1, 100))
    .option('--pairs <n>', 'give the smallest difference that so many detect', upTo(1_000_000))
    .addOption(
      new Option('--target <what>', "two agents' VR, or Δ against zero (default: vr)").choices([
        'vr',
        'delta',
      ]),
    )
    .option(
      '--repeats <n...>',
      'the rows (default: 1 2 3 5 10)',
      (text: string, earlier?: number[]) => [...(earlier ?? []), upTo(1000)(text)],
    )
    .option('--alpha <p>', 'two-sided (default: 0.05)', alpha)
    .option('--power <p>', 'the chance to detect it (default: 0.8)', between(0.5, 0.999))
    .option('--rate <percent>', 'assumed: the lower rate (default: 25)', points(0, 99))
    .option('--icc <r>', 'assumed: correlation of repeats (default: 0.5)', between(0, 1))
    .option('--correlation <r>', 'assumed: that of the two sides (default: 0.5)', between(0, 1))
    .option(
      '--judge <name>',
      'whose verdicts count in the pilot (default: the one model judge, or rules)',
    )
    .option('--agent <name...>', 'only these agents of the pilot')
    .option('--pair <glob...>', 'only these pairs of the pilot')
    .action(lazy(() => import('../commands/power.js')));
}

export function comparing(program: Command): void {
  compare(program);
  power(program);
}
