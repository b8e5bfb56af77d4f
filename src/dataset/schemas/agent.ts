import { Type, type Static } from '@sinclair/typebox';
import { Fields, OneOf, Text } from './building-blocks.js';

export const harnessIds = ['claude-code', 'codex', 'command'] as const;
export type HarnessId = (typeof harnessIds)[number];

const apiIds = ['anthropic', 'openai'] as const;
export type ApiId = (typeof apiIds)[number];

export const agentDefaults = { timeout_seconds: 300, retries: 8 };

const Word = (description: string) =>
  Type.String({ pattern: '^\\w[\\w.:/@\\[\\]-]*$', description });
const TokenCount = (description: string) => Type.Integer({ minimum: 1000, description });

export const agentSchema = Fields({
  harness: OneOf(harnessIds),
  model: Type.Optional(Word("The model's id, as its provider knows it.")),
  answers_as: Type.Optional(
    Text("The name that the provider's answers give the model, if that is not its id."),
  ),
  group: Type.Optional(Text('The group that scores put it in. By default its harness.')),
  effort: Type.Optional(Word('Reasoning effort, a level that the CLI knows. By default high.')),
  context: Type.Optional(TokenCount("The context size in tokens. By default the CLI's.")),
  max_output: Type.Optional(TokenCount('For claude-code: the most tokens in one reply.')),
  version: Type.Optional(
    Type.String({
      pattern: '^\\d+\\.\\d+\\.\\d+(-[\\w.]+)?$',
      description: "An exact version of the CLI. By default the paper's.",
    }),
  ),
  run: Type.Optional(Text('For command: shell text, which gets the instruction on stdin.')),
  program: Type.Optional(Text('For command: a folder of the dataset, put first on the PATH.')),
  api: Type.Optional(OneOf(apiIds, 'For command: the API that the gateway serves it.')),
  // These two have no pattern, since its error would repeat a key that was pasted in by mistake.
  endpoint: Type.Optional(
    Text("The provider's URL, usually ending in /v1. By default the maker's."),
  ),
  key_env: Type.Optional(Text('The name of the variable that holds the key; never the key.')),
  auth: Type.Optional(OneOf(['key', 'subscription'], 'What that variable holds. By default key.')),
  timeout_seconds: Type.Optional(
    Type.Number({
      minimum: 0.1,
      maximum: 1800,
      default: agentDefaults.timeout_seconds,
      description: 'How long the provider may be silent.',
    }),
  ),
  retries: Type.Optional(
    Type.Integer({
      minimum: 0,
      maximum: 14,
      default: agentDefaults.retries,
      description: 'Further tries after a 429, a 5xx, silence or a cut stream.',
    }),
  ),
});
export type AgentSpec = Static<typeof agentSchema>;

export const judgeDefaults = { corrections: 2, turns: 30, page_chars: 12_000, seconds: 900 };

const count = (
  name: keyof typeof judgeDefaults,
  minimum: number,
  maximum: number,
  description: string,
) => Type.Optional(Type.Integer({ minimum, maximum, default: judgeDefaults[name], description }));

const cli = Type.Omit(agentSchema, ['harness', 'model', 'run', 'program', 'api']);

export const judgeSchema = Fields({
  harness: Type.Optional(OneOf(['built-in', 'codex', 'claude-code'], 'By default built-in.')),
  model: Text("For built-in, an entry of `models`. For a CLI, the model's id."),
  memory: Type.Optional(
    Type.Boolean({ default: true, description: 'Use the frozen memory, if there is one.' }),
  ),
  corrections: count('corrections', 0, 10, 'How often a bad verdict is sent back.'),
  turns: count('turns', 1, 500, 'Requests in which it may use its tools, for one verdict.'),
  page_chars: count('page_chars', 500, 1_000_000, 'How much of a file it is shown at once.'),
  seconds: count('seconds', 1, 86_400, 'For a CLI: its time for one answer.'),
  ...cli.properties,
});
export type JudgeSpec = Static<typeof judgeSchema>;
