// Finds the numbers that a maintainer might tune: default values of parameters, and constants.
import { isFunction } from '../../../code/edits.js';
import type { Project } from '../../../code/project.js';
import { findAncestor, getField, listNodes } from '../../../code/syntax.js';
import { listSources } from './chore.js';
import { listMatchingLines } from './substitutions.js';

export interface Default {
  file: string;
  name: string;
  /** The function whose parameter it is. For a constructor it is the class. */
  owner?: string;
  value: string;
  /** The source of a pattern that matches its line, and no other in the file, up to the value. */
  start: string;
}

const holdsDefault =
  /^((typed_)?default_parameter|assignment(_pattern)?|object_assignment_pattern|required_parameter|variable_declarator|(const|var)_spec)$/;

export async function listDefaults(project: Project): Promise<Default[]> {
  const byFile = listSources(project).map(async ([file, text]) => {
    const tree = await project.parse(file);
    return (tree ? listNodes(tree.root) : []).flatMap((node): Default[] => {
      const match =
        holdsDefault.test(node.type) && /^(\w+)[^=\n]*= *([2-9]|[1-9]\d+)$/.exec(node.text);
      if (!match) return [];
      const [, name = '', value = ''] = match;
      const scope = findAncestor(node, (each) => isFunction(each) || each.type.includes('class'));
      const isParameter = findAncestor(node, ({ type }) => type.endsWith('parameters'));
      const called = scope && getField(scope, 'name')?.text;
      const holder = scope && findAncestor(scope, ({ type }) => /^class_de/.test(type));
      const className = holder && getField(holder, 'name')?.text;
      if (scope && !(isParameter && called)) return [];
      const isConstructor = called === '__init__' || called === 'constructor';
      const owner = isConstructor ? className : [className, called].filter(Boolean).join('.');
      const opening = scope?.line === node.line ? `\\b${called ?? ''}\\(.*` : '';
      const start = `${opening}\\b${name}\\b[^=,]*= *`;
      const isAlone = listMatchingLines(text, new RegExp(`${start}\\d`)).length === 1;
      return isAlone ? [{ file, name, value, start, ...(owner && { owner }) }] : [];
    });
  });
  return (await Promise.all(byFile)).flat();
}

/** Tells a setting from a fact, such as the code of a character or the days in a week. */
export const isTunable = ({ name }: Default): boolean =>
  /limit|timeout|retries|attempts|ttl|interval|delay|capacity|threshold|(max|default|buf|cache|chunk|batch)\w*(size|depth|length|width|count|items)/i.test(
    name,
  );
