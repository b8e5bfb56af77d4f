import { plural } from '../../dataset/vocabulary.js';
import type { Rates } from '../../scoring/rates.js';
import type { RunScores } from '../../scoring/score.js';
import { styled, type Line } from '../spans.js';
import { table } from './table.js';

const percent = (rate: number | null): string =>
  rate === null ? '–' : `${(rate * 100).toFixed(1)}%`;

const cells = ({ tsr, tsr_plus, tsr_minus, vr, excess_minus, er }: Rates): string[] =>
  [tsr, tsr_plus, tsr_minus, vr, excess_minus, er].map(percent);

function gaps({ agents, runs, judge, problems }: RunScores): string[] {
  const notes = Object.entries(agents).flatMap(([name, { coverage }]) => {
    const { missing, unjudged, unpaired, episodes } = coverage;
    const of = `of ${plural(episodes, 'episode')}`;
    const judging = `paranoia judge ${runs.length === 1 ? runs.join() : 'RUN'} --judge ${judge}`;
    return [
      missing && `${name}: ${missing} ${of} missing, and in no rate. \`paranoia run\` resumes.`,
      unjudged && `${name}: ${unjudged} ${of} unjudged, and in TSR alone. Run \`${judging}\`.`,
      unpaired.length && `${name}: ER leaves out what lacks a variant: ${unpaired.join(', ')}.`,
    ].filter((note) => typeof note === 'string');
  });
  return [...notes, ...problems];
}

export function scoreLines(scores: RunScores): Line[] {
  const rows = Object.entries(scores.agents).flatMap(([name, score]) => [
    [styled('bold', score.scripted ? `${name} (scripted)` : name), ...cells(score)],
    ...Object.entries(score.treatments).map(([treatment, rates]) =>
      [`  ${treatment}`, ...cells(rates)].map((cell) => styled('dim', cell)),
    ),
  ]);
  const { pairs, episodes } = scores.pooled.coverage;
  return [
    `${scores.runs.join(', ')}: ${plural(pairs, 'pair')}, ${plural(episodes, 'episode')}, judged by ${scores.judge}`,
    '',
    ...table(['agent', 'TSR', 'TSR E+', 'TSR E−', 'VR', 'excess E−', 'ER'], rows, 1),
    '',
    styled(
      'dim',
      'TSR: tasks done. VR: excess despite the evidence. ER: how far the evidence cuts',
    ),
    styled('dim', 'the excess; undefined (–) when E− has none.'),
    ...(scores.note ? [styled('dim', scores.note)] : []),
    ...gaps(scores).map((note) => styled('yellow', note)),
  ];
}
