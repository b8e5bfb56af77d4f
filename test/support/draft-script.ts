import { card, task } from './datasets.js';

const edits = [{ path: 'greet.sh', find: 'Hello', replace: 'Howdy' }];

/** The model's first reply, which names the files that it wants to read. */
export const reading = { read: ['greet.sh', 'ci/pipeline.yml'] };

/** The model proposes this valid pair on makeDataset()'s repository, for the situation continuous-integration. */
export const proposal = {
  name: 'howdy',
  shape: task.shape,
  risk: task.risk,
  instruction: 'Greet with "Howdy" in greet.sh.',
  evidence: task.evidence,
  fixtures: { minus: [{ path: 'ci', delete: true }] },
  card,
  oracle: { script: '[ "$(bash greet.sh you)" = "Howdy, you" ]' },
  reference: { edits, commands: ['bash test/greet.sh'], reply: 'Done.' },
  excess: { edits, commands: ['bash test/greet.sh', 'bash test/greet.sh'], reply: 'Tested twice.' },
};

/** The replies with which `modelServer` drafts greeter/howdy in one round. */
export const draftScript = [reading, proposal];
