import { expect, test } from 'vitest';
import { listToolEdits } from '../../../src/authoring/keeping/tool-edits.js';

const before = 'def a():\n    pass\n\ndef b():\n    pass\n';
const edited = before.replace(/pass\n$/, () => 'return "$&"\n');
const [old, added] = ['b():\n    pass', 'b():\n    return "$&"'];
const patch = (body) => `*** Begin Patch\n${body}\n*** End Patch`;

test.for([
  [{ old_string: old, new_string: added }, edited],
  [{ oldString: old, newString: added }, edited],
  [{ command: 'str_replace', old_str: old, new_str: added }, edited],
  [
    {
      edits: [
        { old_string: old, new_string: 'X' },
        { old_string: 'X', new_string: added },
      ],
    },
    edited,
  ],
  [{ file_text: 'new' }, 'new'],
  [{ input: patch('*** Update File: f\n@@ def b():\n-    pass\n+    return "$&"') }, edited],
  [{ patchText: patch('*** Update File: f\n@@\n+end') }, `${before}end\n`],
  [{ patch: patch('*** Add File: f\n+one\n++two') }, 'one\n+two\n'],
  [{ patch: patch('*** Delete File: f') }, null],
  [{ old_string: 'absent', new_string: 'x' }, undefined],
  [{ new_source: 'x' }, undefined],
])('the arguments %j are read as an edit', ([args, after]) => {
  const edits = listToolEdits({ arguments: args, wrote: ['f'] });
  expect(edits.map(({ path, apply }) => [path, apply(before)])).toEqual([['f', after]]);
});
