// Logs what tests do with a project's code. src/repos/tasks/fixes/calls.ts describes the log.
const { appendFileSync } = require('node:fs');
const { inspect, types } = require('node:util');

const unknown = '\x01?\x01';
const known = new WeakMap();
let eventsLeft = 20000;

const isObject = (value) => Object(value) === value;
const inspectLine = (value) => inspect(value, { breakLength: Infinity, depth: 3 });
const isName = (key) => /^[a-z_$][\w$]*$/i.test(key);

function showData(value, depth) {
  if (types.isDate(value)) return `new Date('${value.toJSON()}')`;
  if (Buffer.isBuffer(value)) return `Buffer.from(${inspectLine(value.toString('hex'))}, 'hex')`;
  if (typeof value === 'function' || depth > 3 || Object.keys(value).length > 30) return unknown;
  if (Array.isArray(value)) return `[${value.map((item) => show(item, depth + 1)).join(', ')}]`;
  // Jest runs tests with an Object of their own, so a plain object is known by its short chain.
  if (Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype)) return unknown;
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value)).map(
    ([key, field]) =>
      `${isName(key) ? key : inspectLine(key)}: ${field.get ? unknown : show(field.value, depth + 1)}`,
  );
  return fields.length ? `{ ${fields.join(', ')} }` : '{}';
}

function show(value, depth = 0) {
  if (typeof value === 'symbol') return unknown;
  if (!isObject(value) || types.isRegExp(value)) return inspectLine(value);
  const text = showData(value, depth);
  return (text.includes(unknown) && known.get(value)) || text;
}

function describe(value) {
  const result = show(value);
  if (!result.includes('\x01')) return { result };
  if (typeof value === 'function' || types.isPromise(value)) return {};
  return { result: inspectLine(value), isLoose: true };
}

function note(text, act) {
  if (--eventsLeft < 0) return act();
  const event = { text };
  try {
    const value = act();
    Object.assign(event, describe(value));
    if (isObject(value)) known.set(value, (event.id = `\x01${eventsLeft}\x01`));
    return value;
  } catch (error) {
    Object.assign(event, { error: String(error?.name ?? 'Error'), message: error?.message });
    throw error;
  } finally {
    appendFileSync(`${__dirname}/calls.jsonl`, `${JSON.stringify(event)}\n`);
  }
}

/** Returns a stand-in that logs the one operation that is then applied to it. */
function watch(value, isCalled, name) {
  const text = isObject(value) && (name ?? known.get(value));
  if (!text) return value;
  const list = (args) => `(${args.map((arg) => show(arg)).join(', ')})`;
  const field = (key) =>
    text + (isName(String(key)) ? `.${key}` : `[${/^\d+$/.test(String(key)) ? key : show(key)}]`);
  return new Proxy(function () {}, {
    apply: (_, self, args) => note(text + list(args), () => value(...args)),
    construct: (_, args) => note(`new ${text}${list(args)}`, () => new value(...args)),
    get: (_, key) =>
      isCalled && typeof value[key] === 'function'
        ? (...args) => note(field(key) + list(args), () => value[key](...args))
        : note(field(key), () => value[key]),
    set: (_, key, next) =>
      !note(`${field(key)} = ${show(next)}`, () => void Reflect.set(value, key, next)),
    deleteProperty: (_, key) => Reflect.deleteProperty(value, key),
  });
}

// Jest hides other globals from its tests.
process.paranoiaWatch = watch;
