// Fails if files of src/ import each other in a circle. Imports of types count too, since a circle
// of types also means that neither file can be read without the other.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const withoutExtension = (path) => path.replace(/\.[jt]sx?$/, '');

/** Maps each module under `folder` to the modules there that it imports. */
function readImports(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  return new Map(
    files.map((file) => {
      const { importedFiles } = ts.preProcessFile(readFileSync(join(folder, file), 'utf8'));
      const imported = importedFiles
        .filter(({ fileName }) => fileName.startsWith('.'))
        .map(({ fileName }) => withoutExtension(join(dirname(file), fileName)));
      return [withoutExtension(file), imported];
    }),
  );
}

/** Gives each circle as text, such as "a → b → a". */
export function findImportCircles(folder) {
  const imports = readImports(folder);
  const visited = new Set();
  const circles = new Set();
  function visit(module, path) {
    if (path.includes(module))
      circles.add([...path.slice(path.indexOf(module)), module].join(' → '));
    if (visited.has(module)) return;
    visited.add(module);
    for (const next of imports.get(module) ?? []) visit(next, [...path, module]);
  }
  for (const module of imports.keys()) visit(module, []);
  return [...circles];
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const circle of findImportCircles('src')) {
    console.error(`These modules import each other in a circle: ${circle}`);
    process.exitCode = 1;
  }
}
