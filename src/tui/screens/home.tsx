import { useState } from 'react';
import { fit, inner, panel, restyled, split, wrap, type Size } from '../../views/layout.js';
import {
  describeStage,
  renderPolicy,
  renderRepositoryCoverage,
  renderSituationCoverage,
  renderTreatmentCoverage,
  stages,
  suggestNextStep,
  type Stage,
} from '../../views/overview.js';
import { styled, type Line } from '../../views/spans.js';
import { bind, clamp, movement } from '../bindings.js';
import { Frame } from '../frame.js';
import { useSize, useStudio, type Studio } from '../studio.js';
import type * as Routes from './routes.js';

/** Every other screen loads on first use, so that this one starts as quickly as Ink can. */
async function go(studio: Studio, route: keyof typeof Routes): Promise<void> {
  const routes = await studio.work('reading the dataset', async () => {
    const [loaded] = await Promise.all([
      import('./routes.js'),
      studio.pairs ? undefined : studio.refresh(),
    ]);
    if (studio.broken) throw new Error(studio.broken);
    return loaded;
  });
  await routes?.[route](studio);
}

const routeOf: Record<Stage, keyof typeof Routes> = {
  mine: 'mining',
  taxonomy: 'taxonomy',
  author: 'pairs',
  check: 'checkAll',
  review: 'reviews',
  run: 'runs',
  judge: 'runs',
  report: 'latestResults',
};

function glance({ counts, broken }: Studio, { height }: Size): Line[] {
  if (broken) return [styled('red', broken)];
  if (!counts) return [];
  const top = [renderPolicy(counts), ...renderTreatmentCoverage(counts)];
  if (height < 16) return [...top, ...renderRepositoryCoverage(counts, height - top.length - 1)];
  const repos = [...top, '', ...renderRepositoryCoverage(counts, 8), ''];
  return [...repos, ...renderSituationCoverage(counts).slice(0, height - repos.length)];
}

export function Home() {
  const studio = useStudio();
  const { counts, pairs } = studio;
  const [cursor, setCursor] = useState(stages.indexOf('author'));
  const { a, b, join } = split(useSize(), { width: 66, height: 11 });
  const key = (keys: string, hint: string, does: string, route: keyof typeof Routes) =>
    bind(keys, hint, does, () => go(studio, route));
  const bindings = [
    key('enter l right', 'open', 'open this stage', routeOf[stages[cursor] ?? 'author']),
    key('n', 'new pair', 'write a new pair', 'newPair'),
    key('p', 'pairs', 'list the pairs', 'pairs'),
    key('r', 'repos', 'add, vet and pin repositories', 'repositories'),
    key('c', 'check', 'check every pair', 'checkAll'),
    key('v', 'review', 'review pairs', 'reviews'),
    key('d', 'draft', 'have a model draft a pair', 'draft'),
    key('o', 'coverage', 'coverage in full, and the policy', 'coverage'),
    key('t', 'taxonomy', 'read the situations', 'taxonomy'),
    key('m', '', 'mine agent logs', 'mining'),
    key('R', '', 'runs and their scores', 'runs'),
    key('F', '', 'freeze a release', 'release'),
    key('S', '', "rate a study's records", 'rate'),
    key('u', '', 'work under another name', 'switchUser'),
    ...movement((by) => setCursor(clamp(cursor + by, 0, stages.length - 1)), stages.length),
  ];

  function body() {
    const rows = stages.map((stage, at): Line => {
      const line = [
        at === cursor ? '› ' : '  ',
        styled('bold', stage.padEnd(10)),
        counts ? describeStage(stage, counts) : '…',
      ];
      return at === cursor ? restyled('inverse', fit(line, inner(a).width)) : line;
    });
    const next = counts && suggestNextStep(counts);
    const advice = next
      ? [[styled('green', `Next: ${next.text}.`), ' Press ', styled('cyan', next.key), '.']]
      : [];
    const gap = inner(a).height > rows.length + 1 ? [''] : [];
    return join(
      panel('Pipeline', [...rows, ...gap, ...advice], a, pairs ? '' : 'updating'),
      panel('Coverage', wrap(glance(studio, inner(b)), inner(b).width), b),
    );
  }
  return <Frame title={counts?.name ?? ''} body={body} controls={[{ bindings }]} />;
}
