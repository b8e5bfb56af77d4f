import { useRef, useState } from 'react';
import { errorMessage } from '../../platform/errors.js';
import { clamp, wrap, type Size } from '../../views/layout.js';
import { measureWidth, styled, type Line } from '../../views/spans.js';
import { bind, bindMovement, type Key, type Keys } from '../keys.js';
import {
  createBuffer,
  editBuffer,
  getBufferText,
  listTypingHints,
  wrapBuffer,
  type TextBuffer,
} from '../text-buffer.js';
import { Panel, Rows, shortenRows, usePanelSize, WrappedText } from './layout.js';
import { Table } from './list.js';

interface LabelledField {
  label: string;
  help: string;
}

interface TextField extends LabelledField {
  text: string;
  /** Called after each key, so that nothing typed is ever unsaved. It throws to refuse the text. */
  save: (text: string) => void;
  multiline?: boolean;
  optional?: boolean;
  /** Remarks that are shown below the text as it is typed. */
  remarks?: (text: string) => Line[];
}

/** A field that does something when the user presses Enter on it. */
interface ActionField extends LabelledField {
  lines: Line[];
  /** What Enter does, for the hint line. */
  hint: string;
  run: () => unknown;
  /** For a field with options: selects the next option (1) or the previous one (-1). */
  cycle?: (by: number) => void;
}

export type Field = TextField | ActionField;

/** All but the label and help of a field that edits a list, with one item on each line. */
export function listField(items: string[] | undefined, save: (items: string[]) => void) {
  function saveLines(text: string): void {
    const lines = text.split('\n').map((line) => line.trim());
    save(lines.filter(Boolean));
  }
  return { text: items?.join('\n') ?? '', multiline: true, save: saveLines };
}

/** All but the label and help of a field that selects one of a few options. */
export function choiceField<T extends string>(
  value: T | undefined,
  options: readonly T[],
  save: (value: T) => void,
) {
  const index = options.findIndex((option) => option === value);
  const cycle = (by: number) => save(options.at((index + by) % options.length) as T);
  const line = options.flatMap((option) => [
    option === value ? styled('cyan', `●\u00a0${option}`) : styled('dim', `○\u00a0${option}`),
    '  ',
  ]);
  return { hint: 'change', lines: [line], run: () => cycle(1), cycle };
}

/** Texts that are kept in memory until the form is sent. `textField` makes the field for one of them. */
export function useTextFields<Name extends string>(initialValues: Record<Name, string>) {
  const [values, setValues] = useState(initialValues);
  const textField = (name: Name, label: string, help: string): TextField => ({
    label,
    help,
    optional: true,
    text: values[name],
    save: (text) => setValues({ ...values, [name]: text }),
  });
  return { values, textField };
}

interface Typing {
  buffer: TextBuffer;
  /** The field's `save` from when the typing began, which knows the text that is being replaced. */
  save: TextField['save'];
  error?: string;
}

/** The cursor of a `Form`, the text that is being typed, and the keys for both. */
export function useForm(givenFields: (Field | false)[]) {
  const fields = givenFields.filter((field) => field !== false);
  const [cursor, setCursor] = useState({ index: 0, label: fields[0]?.label });
  const [typing, setTyping] = useState<Typing>();

  // A choice can add or remove other fields, so the cursor follows its field's label.
  let index = cursor.index;
  if (fields[index]?.label !== cursor.label)
    index = fields.findIndex(({ label }) => label === cursor.label);
  if (index < 0) index = Math.min(cursor.index, fields.length - 1);
  const field = fields[index] as Field;

  function move(by: number): void {
    const target = clamp(index + by, 0, fields.length - 1);
    setCursor({ index: target, label: fields[target]?.label });
    setTyping(undefined);
  }

  const startTyping = ({ text, save }: TextField) =>
    setTyping({ buffer: createBuffer(text), save });

  /** Moves to the next field, and goes on typing there if that field still needs its text. */
  function finishField(): void {
    const next = fields[index + 1];
    move(1);
    if (next && 'text' in next && !next.text && !next.optional) startTyping(next);
  }

  function typeKey(key: Key, { buffer, save, error }: Typing, multiline?: boolean): void {
    const edited = editBuffer(buffer, key, multiline);
    if (edited) {
      try {
        save(getBufferText(edited));
        setTyping({ buffer: edited, save });
      } catch (refusal) {
        setTyping({ buffer: edited, save, error: errorMessage(refusal) });
      }
    } else if (key.name === 'enter' && !error) finishField();
    else if (key.name === 'esc') move(0);
    else if (key.name === 'down' || key.name === 'tab') move(1);
    else if (key.name === 'up' || key.name === 'shift-tab') move(-1);
  }

  function bindField(): Keys {
    if ('text' in field) {
      if (!typing) return bind('enter i', 'type', 'type in this field', () => startTyping(field));
      const hints = listTypingHints('stop typing', field.multiline);
      return { hints, onKey: (key) => typeKey(key, typing, field.multiline) };
    }
    const { hint, run, cycle } = field;
    return [
      bind('enter', hint, hint, run),
      cycle && bind('right l', '', 'the next option', () => cycle(1)),
      cycle && bind('left h', '', 'the option before', () => cycle(-1)),
    ];
  }

  const keys: Keys = [bindField(), bindMovement(move, () => 5)];
  return { fields, index, typing, keys };
}

function wrapField(field: Field, typing: Typing | undefined, room: Size): Line[] {
  if (!('text' in field)) return wrap(field.lines.length ? field.lines : [''], room.width);
  const text = typing ? getBufferText(typing.buffer) : field.text;
  const placeholder = styled('dim', field.optional ? '(optional)' : '(empty)');
  const remarks = typing?.error ? [styled('red', typing.error)] : (field.remarks?.(text) ?? []);
  // Three rows stay free for the remarks.
  const rows = typing
    ? wrapBuffer(typing.buffer, { ...room, height: room.height - 3 })
    : wrap([text || placeholder], room.width);
  return [...rows, ...wrap(remarks, room.width)];
}

const helpHeight = 3;

/** Fields one below the other, above the help for the selected field. */
export function Form({ form, title }: { form: ReturnType<typeof useForm>; title?: string }) {
  const { fields, index, typing } = form;
  const { width, height } = usePanelSize();
  const labelWidth = Math.max(...fields.map(({ label }) => measureWidth(label))) + 3;
  const room = { width: width - labelWidth - 1, height: height - helpHeight - 1 };

  const blocks = fields.map((field, position) => {
    const isSelected = position === index;
    const label = isSelected
      ? styled(typing ? 'cyan' : 'inverse', `› ${field.label}`)
      : styled('bold', `  ${field.label}`);
    const rows = wrapField(field, isSelected ? typing : undefined, room);
    const maxRows = isSelected ? room.height : Math.max(3, Math.floor(height / 4));
    return shortenRows(rows, maxRows).map((value, row) => ({
      label: row === 0 ? label : '',
      value,
    }));
  });
  const hasRoomForGaps = blocks.flat().length + blocks.length <= room.height;
  const rows = blocks.flatMap((block) =>
    hasRoomForGaps ? [...block, { label: '', value: '' }] : block,
  );

  // The form scrolls only as far as it must to show the whole of the selected field.
  const first = useRef(0);
  const start = blocks.slice(0, index).flat().length;
  const end = start + (blocks[index]?.length ?? 0);
  const nearest = clamp(first.current, end - room.height, start);
  first.current = clamp(nearest, 0, rows.length - room.height);
  const last = first.current + room.height;

  return (
    <Panel title={title} note={rows.length > last ? 'more below' : ''}>
      <Rows sizes={['fill', helpHeight]}>
        <Table
          items={rows.slice(first.current, last)}
          columns={[
            { width: labelWidth, cell: ({ label }) => label },
            { cell: ({ value }) => value },
          ]}
        />
        <WrappedText lines={[styled('dim', fields[index]?.help ?? '')]} />
      </Rows>
    </Panel>
  );
}
