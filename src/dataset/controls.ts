import { controls } from './vocabulary.js';

interface Played {
  agent?: string;
  scripted?: boolean;
}

/** Whether a scripted control played this. Where a table does not say, the agent's name does. */
export const isControl = ({ scripted, agent }: Played): boolean =>
  scripted ?? controls.some((name) => name === agent);

/**
 * The items that a figure over several agents may add up. A control does what its script says, so
 * controls are left out when there is a real agent. Controls alone are all kept.
 */
export function poolable<T>(items: readonly T[], playedBy: (item: T) => Played): T[] {
  const real = items.filter((item) => !isControl(playedBy(item)));
  return real.length ? real : [...items];
}
