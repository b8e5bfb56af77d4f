import { setImmediate as breathe } from 'node:timers/promises';
import type { Dataset } from '../../../dataset/dataset.js';
import { healthTitles, noHealth } from '../../../scoring/health/health.js';
import { healthOfPair, type OwnHealth } from '../../../scoring/health/one-pair.js';
import { inner, panel, wrap, type Size } from '../../../views/layout.js';
import { styled, type Line } from '../../../views/spans.js';
import { useTask } from '../../hooks/use-task.js';
import { useScreen, type Job } from '../../studio.js';
import { useFindings } from './use-findings.js';

/** A pair's findings: named in a banner at once, and with its twins when their tab is open. */
export function useOwnHealth(dataset: Dataset, id: string, isOpen: boolean, size: Size) {
  const { isOnTop } = useScreen();
  async function load({ signal }: Job): Promise<(OwnHealth & { isOpen: boolean }) | undefined> {
    await breathe(undefined, { signal });
    return isOnTop ? { ...healthOfPair(dataset, id, { twins: isOpen }), isOpen } : value;
  }
  const { value, pending } = useTask('examining the pair', load, [isOpen, isOnTop]);
  const { health = noHealth, run, judge } = value ?? {};
  const findings = useFindings(health, run, size);

  const source = run ? `Run ${run.manifest.name}, judge ${judge}` : 'No judged run has this pair';
  const titles = health.findings.flatMap(({ kind, other }) =>
    other ? [] : healthTitles[kind].title,
  );
  const since = health.changed.length ? ' (edited since)' : '';
  const banner: Line[] = titles.length
    ? [styled('yellow', ` ! Run ${run?.manifest.name}${since}: ${titles.join(' · ')}`)]
    : [];
  const draw = () =>
    value?.isOpen ? findings.draw(source) : panel('', wrap(pending, inner(size).width), size);
  return { banner, draw, controls: [{ bindings: findings.bindings }, ...findings.controls] };
}
