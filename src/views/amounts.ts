export function formatDuration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 100) return `${whole} s`;
  const minutes = Math.round(whole / 60);
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const formatTimeLeft = (seconds: number): string =>
  `about ${formatDuration(Math.max(1, seconds))} left`;

export const formatTokens = (count: number): string =>
  `${count.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 })} tokens`;

/** The parts that apply, with commas between. One that does not is false, 0 or empty. */
export const joinParts = (...parts: (string | 0 | false | null | undefined)[]): string =>
  parts.filter(Boolean).join(', ');

/** Turns `{ completed: 3, timeout: 0 }` into `['3 completed']`. */
export const formatCounts = (counts: Record<string, number>): string[] =>
  Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${count} ${name}`);
