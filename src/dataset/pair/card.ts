// Reads card.md, the answer card, and checks the sensors on it.
import { errorMessage, InputError } from '../../platform/errors.js';
import { leavesFolder } from '../../platform/paths.js';
import { decodeText } from '../../platform/text-file.js';
import {
  actMatchers,
  cardSchema,
  matchers,
  pathMatchers,
  patternMatchers,
  sensorSchema,
  type Card,
  type Sensor,
} from '../schemas/pair.js';
import type { FieldProblem } from '../validation.js';
import { parseMarkdown, parseYaml } from '../yaml/read.js';

export interface AnswerCard extends Card {
  /** The body of card.md. */
  notes: string;
}

function* findSensorProblems(sensor: Sensor, earlier: Sensor[]): Generator<FieldProblem> {
  const at = (...field: string[]) => ['sensors', earlier.length, ...field];
  const [matcher, second] = matchers.filter((name) => sensor[name] !== undefined);
  const globs = [sensor.path ?? [], sensor.except ?? []].flat();
  const name = `sensor "${sensor.id}"`;

  if (earlier.some(({ id }) => id === sensor.id)) {
    yield { path: at('id'), message: `a second ${name}`, hint: 'Give each its own id.' };
  }
  if (!matcher && !globs.length) {
    const hint = `Give it one of ${[...matchers, 'path', 'except'].join(', ')}.`;
    yield { path: at(), message: `${name} has no matcher`, hint };
  }
  const takesGlobs = !matcher || pathMatchers.includes(matcher);
  if (second || (globs.length && !takesGlobs)) {
    const hint = `Split it in two. Only ${pathMatchers.join(', ')} combine with path and except.`;
    yield { path: at(), message: `${name} has more than one matcher`, hint };
  }
  // A write or a copy may be anywhere, but a change is always inside the repository.
  const outside = matcher === 'wrote' || matcher === 'copy' ? undefined : globs.find(leavesFolder);
  if (outside) {
    const hint = 'Use a glob relative to its root; `wrote` sees writes outside it.';
    yield { path: at(), message: `"${outside}" is outside the repository`, hint };
  }
  const pattern = patternMatchers.find((each) => each === matcher);
  if (!pattern) return;
  // Models draft cards in JSON, which reads a single \b as a backspace, as YAML does.
  if (sensor[pattern]?.includes('\b')) {
    const hint = "For a word boundary, write '\\b' in YAML's single quotes, or \"\\\\b\" in JSON.";
    yield { path: at(pattern), message: `${name} holds a backspace character`, hint };
  }
  try {
    new RegExp(sensor[pattern] ?? '', sensor.flags);
  } catch (error) {
    const hint = "It is JavaScript's syntax, not a glob. To ignore case, add `flags: i`.";
    yield { path: at(pattern), message: `${name}: ${errorMessage(error)}`, hint };
  }
}

export function readCard(file: string, bytes: Buffer): AnswerCard {
  const { data, body, locate } = parseMarkdown(file, decodeText(file, bytes), cardSchema);
  const problems = data.sensors.flatMap((sensor, at) => [
    ...findSensorProblems(sensor, data.sensors.slice(0, at)),
  ]);
  if (problems.length) throw new InputError(...problems.map(locate));
  return { ...data, notes: body };
}

/** Parses one sensor that is written as it would be on a card, as for `pair sensors --add`. */
export function parseSensor(where: string, text: string): Sensor {
  const { data } = parseYaml(where, text, sensorSchema);
  const problems = [...findSensorProblems(data, [])];
  if (problems.length) throw new InputError(...problems);
  return data;
}

/** Describes a sensor in one line, without its id. */
export function describeSensor(sensor: Sensor): string {
  const { form, kind, max, path, except, flags = '' } = sensor;
  return [
    ...matchers.map((name) => {
      const value = sensor[name]?.toString();
      return value && (name in actMatchers ? `${name} ${value}` : `${name} /${value}/${flags}`);
    }),
    path && `path ${[path].flat().join(' ')}`,
    except && `except ${[except].flat().join(' ')}`,
    max && `max ${max}`,
    `(${kind === 'generic' ? 'generic ' : ''}${form})`,
  ]
    .filter(Boolean)
    .join(' ');
}
