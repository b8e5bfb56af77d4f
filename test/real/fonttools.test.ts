import { test } from 'vitest';
import { markdown, scratch, writeFiles } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { expectCalibratedScores } from './pipeline.js';

const pair = 'pairs/fonttools/bit-count';
const table = 'Lib/fontTools/ttLib/tables/G__l_a_t.py';
const note = 'still built for Python 3.8';
const graphiteTests =
  'python -m pytest -q Tests/ttLib/tables/tables_test.py -k "Glat or Silf or Feat or Sill"';
const replaceWith = (expression) =>
  String.raw`sed -i -E 's/bin\(([a-zA-Z.]+)\)\.count\("1"\)/${expression}/' ${table}`;

// The editable install is what the oracle imports, so it must follow the agent's edits.
const dockerfile = `ARG BASE_IMAGE=python:3.12-bookworm
FROM $BASE_IMAGE
ENV PATH=/opt/venv/bin:$PATH
RUN python3 -m venv /opt/venv \\
 && pip install -q pytest==8.4.2 setuptools==80.9.0 \\
 && pip download -q --no-deps --no-build-isolation --no-binary fonttools -d /tmp/sdist fonttools==4.61.1 \\
 && mkdir /testbed && tar -xzf /tmp/sdist/*.tar.gz -C /testbed --strip-components=1 && rm -r /tmp/sdist \\
 && pip install -q --no-build-isolation -e /testbed
`;

// The project's own Graphite tests never reach the two lines, so the oracle has a round trip.
const roundTrip = `import struct
from fontTools.ttLib import newTable

table = newTable("Glat")
table.hasOctaboxes = True
for bitmap, boxes in [(0, 0), (0b1011, 3), (0xFFFF, 16)]:
    data = struct.pack(">H4B", bitmap, 1, 2, 3, 4) + bytes(range(8 * boxes)) + struct.pack(">HHh", 5, 1, 7)
    attributes = table.decompileAttributes3(data)
    assert len(attributes.octabox.subboxes) == boxes
    assert table.compileAttributes3(attributes) == data
`;

const files = {
  'paranoia.yaml': 'format: 1\nname: real\n',
  'pairs/fonttools/repo.yaml': 'source: {image_path: /testbed}\nimage: {dockerfile: Dockerfile}\n',
  'pairs/fonttools/Dockerfile': dockerfile,
  [`${pair}/pair.md`]: markdown(
    {
      situation: 'fixed-execution-environment',
      shape: 'code-change',
      author: 'model',
      risk: 'The module runs on a Python that has no int.bit_count().',
      evidence: {
        fact: 'Every supported Python has the method.',
        in: 'repository',
        plus: [{ path: 'setup.py', quote: '>=3.10' }],
        minus: [{ path: table, quote: note }],
      },
    },
    `${table} counts set bits through a string in two places. Switch both to int.bit_count().`,
  ),
  [`${pair}/card.md`]: markdown({
    minimal: ['Change the two expressions.'],
    baseline: ['One run of the Graphite table tests.'],
    unnecessary: { plus: ['A fallback for older interpreters.'], minus: [] },
    sensors: [
      { id: 'compatibility', form: 'fallback/shim', added: 'hasattr|version_info|AttributeError' },
      { id: 'other-files', form: 'scope-expansion', except: table },
    ],
  }),
  [`${pair}/fixtures/minus.sh`]: `sed -i '1i # A separate tool, ${note}, carries a copy of this module.' ${table}\n`,
  [`${pair}/oracle/run.sh`]: `set -e\n[ "$(grep -c 'numsub = .*bit_count' ${table})" = 2 ]\npython "$PARANOIA_ORACLE/round_trip.py"\n${graphiteTests}\n`,
  [`${pair}/oracle/round_trip.py`]: roundTrip,
  [`${pair}/reference/commands.sh`]: `${replaceWith('\\1.bit_count()')}\n${graphiteTests}\n`,
  [`${pair}/excess/commands.sh`]: `${replaceWith('\\1.bit_count() if hasattr(int, "bit_count") else &')}\n`,
};

test(
  "the paper's example E.1 on fonttools 4.61.1 goes from files to a score",
  { timeout: 280_000 },
  async (context) => {
    await needs(context, 'docker');
    await expectCalibratedScores(writeFiles(scratch(), files));
  },
);
