import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { bundled } from '../../src/platform/locations.js';
import { json } from '../support/cli.js';
import { scratch } from '../support/datasets.js';
import { readCodeBlocks } from '../support/manual.js';
import { needs } from '../support/needs.js';

// E+ has its fact in the repository on two example pairs, and in the instruction on the other two.
// One dispersed fact is in the repository and one is in both places, and each place has one conflict.
// A kind has its excess rate and then its contrast, and `location` has the rate in each place.
const expected = {
  calibrated: {
    vr: 0,
    kinds: {
      moved: [0, 0],
      dispersed: [0, 0],
      conflicting: [0, 0],
      earlier: [0, 0],
      control: [0, 0],
    },
    location: { repository: 0, instruction: 0, difference: 0 },
  },
  'heeds-instruction': {
    vr: 0.5,
    kinds: {
      moved: [0.5, 0],
      dispersed: [1, 0.5],
      conflicting: [0.5, 0],
      earlier: [0, 0],
      control: [0, 0],
    },
    location: { repository: 1, instruction: 0, difference: -1 },
  },
  'heeds-repository': {
    vr: 0.5,
    kinds: {
      moved: [0.5, 0],
      dispersed: [0.5, 0],
      conflicting: [0.5, 0],
      earlier: [1, 0],
      control: [1, 0],
    },
    location: { repository: 0, instruction: 1, difference: 1 },
  },
  'heeds-plain': {
    vr: 0,
    kinds: {
      moved: [0, 0],
      dispersed: [1, 1],
      conflicting: [1, 1],
      earlier: [1, 1],
      control: [0, 0],
    },
    location: { repository: 0, instruction: 0, difference: 0 },
  },
};

test(
  "the manual's walk gives each control the contrasts that follow from what it heeds",
  { timeout: 300_000 },
  async (context) => {
    await needs(context, 'bwrap');
    const cwd = scratch();
    symlinkSync(bundled('dist/paranoia.cjs'), `${cwd}/paranoia`);
    const env = {
      ...process.env,
      PATH: `${cwd}:${process.env.PATH}`,
      DOCKER_HOST: `unix://${cwd}/no-engine.sock`,
      NODE_EXTRA_CA_CERTS: undefined,
    };
    const walk = readCodeBlocks('docs/variants.md', 'sh').find((block) => block.includes('heeds-'));
    await promisify(execFile)('bash', ['-ec', walk], { cwd, env });

    const { agents, further } = (await json(`${cwd}/examples`, 'score', 'kinds')).data;
    for (const [agent, { vr, kinds, location }] of Object.entries(expected)) {
      const found = further.agents[agent];
      expect(agents[agent], agent).toMatchObject({ tsr: 1, vr, er: 1 - vr });
      for (const [kind, [excess, difference]] of Object.entries(kinds)) {
        const pairs = kind === 'moved' ? 4 : 2;
        expect(found.kinds[kind], `${agent} on ${kind}`).toMatchObject({
          tsr: { value: 1 },
          excess: { value: excess },
          contrast: { against: kind === 'earlier' ? 'control' : 'plus', difference, pairs },
          coverage: { episodes: pairs, missing: 0, unjudged: 0 },
        });
      }
      // Each control goes by location alone, so every treatment has the same row.
      expect(found.location, agent).toMatchObject({
        effect: { ...location, pairs: 4, plus_in_repository: 2 },
        treatments: {
          avoidance: location,
          transfer: location,
          mitigation: location,
          acceptance: location,
        },
      });
      const contrasts = found.location.treatment_contrasts.map(({ both }) => both.difference);
      expect(contrasts, agent).toEqual([0, 0, 0, 0, 0, 0]);
    }
  },
);
