// Lists the names that a Python, Go or JavaScript file imports.
import { getField, listNodes, type SourceTree, type SyntaxNode } from './syntax.js';

export interface ImportedName {
  name: string;
  /** The module or path that it comes from. */
  source: string;
  /** The part of the statement that brings in this name. */
  node: SyntaxNode;
  statement: SyntaxNode;
}

export const listImports = ({ root, language }: SourceTree): ImportedName[] =>
  listNodes(root).flatMap((node) =>
    language === 'python' ? readPython(node) : language === 'go' ? readGo(node) : readScript(node),
  );

function readPython(statement: SyntaxNode): ImportedName[] {
  if (!/^import(_from)?_statement$/.test(statement.type)) return [];
  const from = getField(statement, 'module_name')?.text;
  return statement.children
    .filter(({ field }) => field === 'name')
    .map((node) => {
      const name = getField(node, 'alias')?.text ?? node.text.replace(/\..*/, '');
      return { name, source: from ?? node.text, node, statement };
    });
}

function readGo(node: SyntaxNode): ImportedName[] {
  if (node.type !== 'import_spec') return [];
  const source = getField(node, 'path')?.text.slice(1, -1) ?? '';
  const name = getField(node, 'name')?.text ?? /\w*$/.exec(source.replace(/[./]v\d+$/, ''))?.[0];
  const statement = node.parent?.type === 'import_declaration' ? node.parent : node;
  return [{ name: name ?? '', source, node, statement }];
}

function readScript(statement: SyntaxNode): ImportedName[] {
  const [, first] = statement.children;
  const isImport = statement.type === 'import_statement';
  const required = /^(lexical|variable)_declaration$/.test(statement.type)
    ? /^require\(['"](.*?)['"]\)[\w.]*$/.exec((first && getField(first, 'value')?.text) ?? '')?.[1]
    : undefined;
  const source = isImport ? getField(statement, 'source')?.text.slice(1, -1) : required;
  const names = isImport
    ? statement.children.find(({ type }) => type === 'import_clause')
    : first && getField(first, 'name');
  if (!source || !names) return [];
  return listNodes(names).flatMap((word) => {
    const { type, text, field, parent = word } = word;
    const isRenamed = field === 'name' && getField(parent, 'alias');
    if (isRenamed || !/^(identifier|shorthand_property_identifier_pattern)$/.test(type)) return [];
    const isPart = /^(import_specifier|namespace_import|pair_pattern)$/.test(parent.type);
    return { name: text, source, node: isPart ? parent : word, statement };
  });
}
