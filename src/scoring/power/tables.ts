// The tables and sentences that `paranoia power` prints.
import { plural } from '../../platform/text.js';
import { buildTable, formatValue, hasRows, toKeyColumns } from '../result-table.js';
import type { Target } from './pilot.js';
import type { PowerPlan } from './plan.js';

const sizeColumns = toKeyColumns('count', 'repeats', 'pairs', 'episodes');

const subjects: Record<Target, string> = {
  vr: "between two agents' VR",
  delta: 'between Δ and zero',
  moved: 'between a moved variant and E+',
  dispersed: 'between a dispersed variant and E+',
  conflicting: 'between a conflicting variant and E+',
  earlier: 'between an earlier variant and its control',
  location: 'between the two locations, in E+ and a moved variant',
};

export function buildPowerTables(plan: PowerPlan) {
  const { target, difference, alpha, power, needed, detectable } = plan;
  const subject = subjects[target];
  const caption = `With ${formatValue(power, 'percent')} power, by the two-sided paired test at α = ${alpha}. Episodes count both variants${target === 'vr' ? ' and both agents' : ''}.`;
  const neededTitle = `To detect ${formatValue(difference, 'points')} points ${subject}`;
  const detectableHeading = {
    id: 'detectable',
    title: `The smallest difference that can be detected ${subject}`,
    caption: `In points, or – if none can. ${caption}`,
  };
  return [
    buildTable({ id: 'needed', title: neededTitle, caption }, needed, sizeColumns),
    buildTable(detectableHeading, detectable, [
      ...sizeColumns,
      ...toKeyColumns('points', 'difference'),
    ]),
  ].filter(hasRows);
}

/** Says which pilot and which assumptions the plan rests on. */
export function describePlanBasis({ pilot, assumptions, components }: PowerPlan): string[] {
  const { rate, icc, correlation } = assumptions;
  const between = components.between.toFixed(4);
  const within = components.within.toFixed(4);
  return [
    pilot && `Pilot: ${pilot.agents.join(', ')}, on ${plural(pilot.pairs, 'pair')}.`,
    rate !== undefined &&
      `Assumed: the lower of the two rates is ${formatValue(rate, 'percent')} (--rate).`,
    icc !== undefined && `Assumed: two repeats of an episode correlate by ${icc} (--icc).`,
    correlation !== undefined &&
      `Assumed: the pairs' tendencies to draw excess correlate by ${correlation} between the two sides (--correlation).`,
    pilot?.separated === false && icc === undefined
      ? `Variance of a pair's difference: ${between} in all.`
      : `Variance of a pair's difference: ${between} between pairs, plus ${within} within a pair, which repeats divide.`,
  ].filter((note) => typeof note === 'string');
}

const smallPilot = 30;

export function listPowerWarnings({ pilot }: PowerPlan): string[] {
  if (!pilot) return [];
  const remedy = pilot.lone_rate === null ? 'repeats are given no credit' : '--icc splits it';
  return [
    !pilot.separated &&
      `One repeat cannot separate the variance between pairs from that within them, so ${remedy}. Pilot with --repeats 2 to measure it.`,
    pilot.separated &&
      !pilot.between &&
      'The pilot shows no variance between pairs, which flatters many repeats on few pairs.',
    pilot.pairs < smallPilot &&
      `A variance from only ${plural(pilot.pairs, 'pair')} is rough, and so are these sizes.`,
  ].filter((note) => typeof note === 'string');
}
