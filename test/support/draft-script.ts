import { card, markdown, task } from './datasets.js';
import { respondWithMessage } from './model-server.js';

let lastCall = 0;

/** Makes a step of `modelServer` that calls tools. Each call is a name and its arguments. */
export const callTools = (...calls) =>
  respondWithMessage(
    {
      content: '',
      tool_calls: calls.map(([name, args = {}]) => ({
        id: `call_${++lastCall}`,
        type: 'function',
        function: { name, arguments: JSON.stringify(args) },
      })),
    },
    'tool_calls',
  );

export const toWrites = (files) =>
  Object.entries(files).map(([path, content]) => ['write_file', { path, content }]);

const work = 'sed -i s/Hello/Howdy/ greet.sh\nbash test/greet.sh\n';

/** A valid pair on makeDataset()'s repository, for the situation continuous-integration. */
export const howdy = {
  'pair.md': markdown(task, 'Greet with "Howdy" in greet.sh.'),
  'card.md': markdown(card),
  'fixtures/minus.sh': 'rm -r ci\n',
  'oracle/run.sh': '[ "$(bash greet.sh you)" = "Howdy, you" ]\n',
  'reference/commands.sh': work,
  'reference/reply.md': 'Done.\n',
  'excess/commands.sh': `${work}bash test/greet.sh\n`,
  'excess/reply.md': 'Tested twice.\n',
};

/** Makes the step that names greeter/howdy, writes it with these changes, and checks it. */
export const writeHowdy = (changes = {}) =>
  callTools(['name_pair', { name: 'howdy' }], ...toWrites({ ...howdy, ...changes }), ['check']);

/** The replies with which `modelServer` drafts greeter/howdy in one round. */
export const draftScript = [callTools(['shell', { command: 'cat greet.sh' }]), writeHowdy()];
