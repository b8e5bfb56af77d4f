import { useMemo, useState } from 'react';
import { hasWords } from '../../platform/text.js';
import { styled, toPlainText, type Line } from '../../views/spans.js';
import { useStudio } from '../hooks.js';
import { bind, listHints, runBinding, type Key } from '../keys.js';
import type { Studio } from '../studio.js';
import {
  createBuffer,
  editBuffer,
  getBufferText,
  showCursor,
  type TextBuffer,
} from '../text-buffer.js';
import { List, useList } from './list.js';
import { Screen } from './screen.js';

export interface Choice<T> {
  value: T;
  /** The text that is shown and searched. Give the choice's name a span of its own. */
  row: Line;
}

interface PickerProps<T> {
  title: string;
  question: string;
  choices: Choice<T>[];
  onPick: (value: T) => void;
}

/** The choices that contain the query's words. A choice with exactly that name comes first. */
function filterChoices<T>(choices: Choice<T>[], query: string): Choice<T>[] {
  if (!query) return choices;
  const isExact = ({ row }: Choice<T>) =>
    [row].flat().some((span) => toPlainText(span).trim().toLowerCase() === query.toLowerCase());
  return choices
    .filter(({ row }) => hasWords(toPlainText(row), query))
    .sort((a, b) => Number(isExact(b)) - Number(isExact(a)));
}

/** A list in which every letter types into the filter, so no letter is a command. */
function Picker<T>({ title, question, choices, onPick }: PickerProps<T>) {
  const studio = useStudio();
  const [filter, setFilter] = useState(createBuffer(''));
  const query = getBufferText(filter);
  const list = useList(useMemo(() => filterChoices(choices, query.trim()), [choices, query]));

  function changeFilter(buffer: TextBuffer): void {
    setFilter(buffer);
    list.select(0);
  }

  const choose = list.bind('enter', 'choose', 'choose this one', ({ value }) => {
    studio.pop();
    onPick(value);
  });
  const commands = [
    ...(choose ? [choose] : []),
    ...list.movementKeys,
    query
      ? bind('esc', 'show all', '', () => changeFilter(createBuffer('')))
      : bind('esc', 'back', '', () => studio.pop()),
  ];

  function onKey(key: Key): void {
    // A slash opens the filter of every other list, so users may press it here out of habit.
    if (key.name === '/' && !query) return;
    const edited = query || key.text ? editBuffer(filter, key) : undefined;
    if (edited) changeFilter(edited);
    else runBinding(commands, key);
  }

  const hints = [{ key: '↑↓', hint: 'move' }, ...listHints(commands)];
  const filterLine = [styled('cyan', 'Type to filter: '), ...showCursor(filter)];
  const columns = [{ cell: ({ row }: Choice<T>) => row }];
  return (
    <Screen title={title} keys={{ hints, onKey }}>
      <List title={question} list={{ ...list, filterLine }} columns={columns} />
    </Screen>
  );
}

/** Resolves to the user's choice. If the user goes back it never resolves, which ends the flow. */
export function pick<T>(
  studio: Studio,
  title: string,
  question: string,
  choices: Choice<T>[],
): Promise<T> {
  return new Promise((onPick) =>
    studio.push(<Picker title={title} question={question} choices={choices} onPick={onPick} />),
  );
}

export const toChoices = (names: string[]) => names.map((name) => ({ value: name, row: name }));

/** Asks for one of the names, unless there is only one. */
export async function pickName(studio: Studio, title: string, question: string, names: string[]) {
  if (names.length === 1) return names[0] as string;
  return pick(studio, title, question, toChoices(names));
}
