/** Whether a text holds every word of a query, in any case and order. */
export function hasWords(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  return query
    .toLowerCase()
    .split(' ')
    .every((word) => lower.includes(word));
}
