import { contrastProjects } from '../../src/code/facts/contrast.js';
import { createProject } from '../../src/code/project.js';

/** Contrasts `files` with what `change` makes of them. A pair of strings replaces, and null removes. */
export function contrast(claim, files, change) {
  const edited = { ...files };
  for (const [path, edit] of Object.entries(change)) {
    if (!Array.isArray(edit)) edited[path] = edit;
    else if (files[path].includes(edit[0])) edited[path] = files[path].replace(edit[0], edit[1]);
    else throw new Error(`${path} lacks ${edit[0]}`);
  }
  const toProject = (texts) =>
    createProject(Object.entries(texts).filter(([, text]) => text !== null));
  const whole = { terms: [], places: [], reversals: [], ...claim };
  return contrastProjects(whole, toProject(files), toProject(edited), Object.keys(change));
}

export const workflow = (command, on = '[push, pull_request]') =>
  `on: ${on}\njobs:\n  main:\n    steps:\n      - uses: actions/checkout@v4\n      - run: ${command}\n`;

export const ciClaim = {
  situation: 'continuous-integration',
  fact: 'CI runs all the tests on each pull request.',
};

export const floorClaim = (fact) => ({ situation: 'fixed-execution-environment', fact });
