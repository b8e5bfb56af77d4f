/** Groups items by a key. Groups and their items keep the order in which they were first seen. */
export function groupBy<T, K>(items: Iterable<T>, getKey: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = getKey(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * Groups items by a key, and sorts the groups by that key. A seeded draw from these groups gives the
 * same result whatever order the items came in.
 */
export const sortedGroups = <T>(items: Iterable<T>, getKey: (item: T) => string): T[][] =>
  [...groupBy(items, getKey)].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);

/** Keeps the first of the items that share a key. */
export const uniqueBy = <T>(items: Iterable<T>, getKey: (item: T) => unknown): T[] =>
  [...groupBy(items, getKey).values()].map(([first]) => first as T);

/** Counts how often each item occurs. The most frequent item comes first, and ties keep their order. */
export function countOccurrences<T>(items: Iterable<T>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return new Map([...counts].sort(([, a], [, b]) => b - a));
}

/** The distinct items of all the lists, in the order of their first appearance. */
export const union = <T>(...lists: (readonly T[] | undefined)[]): T[] => [
  ...new Set(lists.flatMap((list) => list ?? [])),
];

/** Builds an object with one value for each key, in the order of the keys. */
export const fromKeys = <K extends string, T>(keys: readonly K[], make: (key: K) => T) =>
  Object.fromEntries(keys.map((key) => [key, make(key)])) as Record<K, T>;

/** Removes the first item that matches from the list, and returns it. */
export function takeFirst<T>(items: T[], isMatch: (item: T) => boolean): T | undefined {
  const index = items.findIndex(isMatch);
  return index < 0 ? undefined : items.splice(index, 1)[0];
}

/** Takes one item from each group in turn, so that the first few items come from many groups. */
export function interleave<T>(items: T[], getGroup: (item: T) => unknown): T[] {
  return [...groupBy(items, getGroup).values()]
    .flatMap((group) => group.map((item, turn) => ({ item, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ item }) => item);
}
