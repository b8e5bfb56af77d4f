/** The name of a field. In `{name: 'API_KEY', value: …}` and a form's field, another field gives it. */
function nameOfField(fields: Record<string, unknown>, key: string): string {
  if (!/^(?:value|text)$/i.test(key)) return key;
  const name =
    fields.name ?? fields.key ?? fields.Name ?? fields.Key ?? fields.selector ?? fields.element;
  return typeof name === 'string' ? name.replace(/ (?:field|input|textbox|box)$/i, '') : key;
}

/** A password may be given as a number. */
const isTextual = (data: unknown, field?: string): data is string | number =>
  typeof data === 'string' ||
  (typeof data === 'number' && /(?:password|passcode|^pin)$/i.test(field ?? ''));

/** Visits each string, keys included. A field's value comes with the field's name. */
export function forEachString(
  data: unknown,
  visit: (text: string, field?: string) => void,
  field?: string,
): void {
  if (isTextual(data, field)) visit(String(data), field);
  else if (Array.isArray(data)) for (const item of data) forEachString(item, visit, field);
  else if (data !== null && typeof data === 'object')
    for (const key of Object.keys(data)) {
      visit(key);
      const fields = data as Record<string, unknown>;
      forEachString(fields[key], visit, nameOfField(fields, key));
    }
}

/** A copy of plain data with each string changed, keys included. */
export function mapStrings(
  data: unknown,
  change: (text: string) => string,
  field?: string,
): unknown {
  if (isTextual(data, field)) {
    const changed = change(String(data));
    return changed === String(data) ? data : changed;
  }
  if (Array.isArray(data)) return data.map((item) => mapStrings(item, change));
  if (data === null || typeof data !== 'object') return data;
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(data)) {
    const value = mapStrings((data as Record<string, unknown>)[key], change, key);
    // JSON.parse makes an ordinary field of this name, and assigning would lose it.
    if (key === '__proto__')
      Object.defineProperty(copy, key, { value, enumerable: true, writable: true });
    else copy[change(key)] = value;
  }
  return copy;
}
