import { useRef, useState } from 'react';
import { errorMessage } from '../../platform/errors.js';
import { fit, inner, panel, wrap, type Size } from '../../views/layout.js';
import { measureWidth, styled, type Line, type Span } from '../../views/spans.js';
import { bind, clamp, movement, typingHints, type Controls } from '../bindings.js';
import { edit, editedText, editorRows, startEditing, type Editing } from '../text-editing.js';

interface Labelled {
  label: string;
  help: string;
}

export interface TextField extends Labelled {
  text: string;
  /** Called at each key, so nothing typed is ever unsaved. */
  save: (text: string) => void;
  multiline?: boolean;
  optional?: boolean;
  /** Remarks on the text as it stands. */
  remarks?: (text: string) => Line[];
}

export interface ActionField extends Labelled {
  shows: Line[];
  /** What Enter does, for the hint line. */
  verb: string;
  run: () => unknown;
  /** For a choice: moves to another option. */
  turn?: (by: number) => void;
}

export type Field = TextField | ActionField;

export const listField = (items: string[] | undefined, save: (items: string[]) => void) => ({
  text: items?.join('\n') ?? '',
  multiline: true,
  save: (text: string) =>
    save(
      text
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean),
    ),
});

export const choiceField = <T extends string>(
  value: T | undefined,
  options: readonly T[],
  save: (value: T) => void,
) => {
  const at = options.findIndex((option) => option === value);
  const turn = (by: number) => save(options.at((at + by) % options.length) as T);
  const shown = options.flatMap((option) => [
    option === value ? styled('cyan', `●\u00a0${option}`) : styled('dim', `○\u00a0${option}`),
    '  ',
  ]);
  return { verb: 'change', shows: [shown], run: () => turn(1), turn };
};

const helpRows = 3;

/** Fields under each other. Enter edits one, and goes on to the next that still needs text. */
export function useForm(fields: Field[], size: Size) {
  const [cursor, setPlace] = useState({ at: 0, label: fields[0]?.label });
  const setCursor = (at: number) => setPlace({ at, label: fields[at]?.label });
  const [editing, setEditing] = useState<Editing>();
  const [refusal, setRefusal] = useState<string>();
  const top = useRef(0);
  // Kept from when the typing began, so that it knows which text the typing replaces.
  const save = useRef<TextField['save']>(undefined);
  // Rows come and go with a choice, and the cursor stays with its field.
  const moved =
    fields[cursor.at]?.label === cursor.label
      ? -1
      : fields.findIndex(({ label }) => label === cursor.label);
  const index = moved < 0 ? Math.min(cursor.at, fields.length - 1) : moved;

  const field = fields[index] as Field;
  const { width, height } = inner(size);
  const labelWidth = Math.max(...fields.map(({ label }) => measureWidth(label))) + 4;

  function startTyping(into: TextField): void {
    save.current = into.save;
    setEditing(startEditing(into.text));
  }

  function leave(by: number, keepTyping: boolean): void {
    const next = fields[index + by];
    setCursor(clamp(index + by, 0, fields.length - 1));
    if (keepTyping && next && 'text' in next && !next.text && !next.optional) startTyping(next);
    else setEditing(undefined);
    setRefusal(undefined);
  }

  const controls: Controls =
    editing && 'text' in field
      ? {
          bindings: typingHints(field.multiline ?? false, 'stop typing'),
          capture(key) {
            const next = edit(editing, key, field.multiline);
            if (key.name === 'enter' && !refusal) leave(1, true);
            else if (key.name === 'esc') leave(0, false);
            else if (!next && /^(up|down|tab|shift-tab)$/.test(key.name))
              leave(/^(down|tab)$/.test(key.name) ? 1 : -1, false);
            if (!next) return true;
            setEditing(next);
            try {
              save.current?.(editedText(next));
              setRefusal(undefined);
            } catch (error) {
              setRefusal(errorMessage(error));
            }
            return true;
          },
        }
      : {
          bindings: [
            'text' in field
              ? bind('enter i', 'type', 'type in this field', () => startTyping(field))
              : bind('enter', field.verb, field.verb, field.run),
            ...('turn' in field
              ? [
                  bind('right l', '', 'the next option', () => field.turn?.(1)),
                  bind('left h', '', 'the option before', () => field.turn?.(-1)),
                ]
              : []),
            ...movement((by) => setCursor(clamp(index + by, 0, fields.length - 1)), 5),
          ],
        };

  function rowsOf(each: Field, isCurrent: boolean): Span[][] {
    const room = width - labelWidth;
    const typed = isCurrent ? editing : undefined;
    let rows: Span[][];
    if ('text' in each) {
      const idle = each.text || styled('dim', each.optional ? '(optional)' : '(empty)');
      const remarks =
        isCurrent && refusal
          ? [styled('red', refusal)]
          : (each.remarks?.(typed ? editedText(typed) : each.text) ?? []);
      rows = [
        ...(typed ? editorRows(typed, room, height - helpRows - 4) : wrap([idle], room)),
        ...wrap(remarks, room),
      ];
    } else rows = wrap(each.shows.length ? each.shows : [''], room);
    const most = isCurrent ? height - helpRows - 1 : Math.max(3, Math.floor(height / 4));
    const kept =
      rows.length > most
        ? [...rows.slice(0, most - 1), [styled('dim', `… ${rows.length - most + 1} more lines`)]]
        : rows;
    const label = isCurrent
      ? styled(typed ? 'cyan' : 'inverse', `› ${each.label}`)
      : styled('bold', `  ${each.label}`);
    return kept.map((row, at) => [...fit(at ? '' : label, labelWidth), ...row]);
  }

  function draw(title: string) {
    const room = height - helpRows - 1;
    const blocks = fields.map((each, at) => rowsOf(each, at === index));
    const spaced =
      blocks.flat().length + blocks.length <= room ? blocks.map((block) => [...block, []]) : blocks;
    const start = spaced.slice(0, index).flat().length;
    top.current = clamp(top.current, start + (blocks[index]?.length ?? 0) - room, start);
    const all = spaced.flat();
    top.current = clamp(top.current, 0, Math.max(0, all.length - room));
    const rows = Array.from(
      { length: room + 1 },
      (_, at) => (at < room && all[top.current + at]) || [],
    );
    const more = all.length > top.current + room ? 'more below' : '';
    return panel(title, [...rows, ...wrap([styled('dim', field.help)], width)], size, more);
  }

  return { controls, draw };
}
