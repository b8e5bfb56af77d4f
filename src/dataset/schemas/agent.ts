// The entries of `agents` and `judges` in paranoia.yaml.
import { Type, type Static } from '@sinclair/typebox';
import { Fields, Integer, Matching, OneOf, Optional, Text } from './building-blocks.js';
import { priceSchema } from './model.js';

export const apiIds = ['anthropic', 'gemini', 'openai'] as const;
export type ApiId = (typeof apiIds)[number];

export const agentDefaults = { timeout_seconds: 300, retries: 8 };

export const defaultIdleSeconds = 900;

const Word = (description: string) => Matching('^\\w[\\w.:/@\\[\\]-]*$', description);
const TokenCount = (description: string) => Integer(description, { minimum: 1000 });

export const agentSchema = Fields({
  harness: Word(
    'One of the CLIs (claude-code, codex, gemini-cli, opencode, mini-swe-agent), command, or a harness that is passed to the library.',
  ),
  ...Optional({
    model: Word(
      'The id of the only model that the agent may use, as its provider knows it. Every CLI requires it.',
    ),
    answers_as: Text(
      "The name by which the provider's answers call the model, if that differs from its id.",
    ),
    group: Text(
      'The group under which scores list the agent. The default is the name of its harness.',
    ),
    effort: Word(
      'For a CLI: the reasoning effort, as a level that the program knows. `none` turns thinking off, and `default` leaves the effort to the program. The preflight stops if the program sends another effort. Without this setting it is high for an agent, and for a judge none, or low if its model always reasons.',
    ),
    context: TokenCount(
      "For claude-code, codex and opencode: the size of the context, in tokens. The default is the program's own for the model. Claude Code accepts 100,000 to 1,000,000.",
    ),
    max_output: TokenCount(
      "For every CLI but codex: the most tokens in one reply. The default is the program's own.",
    ),
    version: Matching(
      '^\\d+\\.\\d+\\.\\d+(-[\\w.]+)?$',
      'For a CLI: the exact version of the program. The defaults are those on which the log readers are tested: claude-code 2.1.358, codex 0.177.4, gemini-cli 0.72.0, opencode 1.19.5 and mini-swe-agent 2.4.6.',
    ),
    unknown_model: OneOf(
      ['refuse', 'accept'],
      'For a CLI: whether it may run a model that it does not know, for which it falls back to a general prompt, tools or limits. The default is refuse, which stops the preflight.',
    ),
    run: Text(
      'For command: the shell text that starts the agent. It gets the instruction on stdin.',
    ),
    resume: Text(
      'For command: the shell text that goes on with the conversation, in an episode of several turns. It gets the next request on stdin. Without it, the agent cannot play `earlier` variants.',
    ),
    program: Text(
      "For command: a folder of the dataset that holds the agent's program. It is put first on the PATH.",
    ),
    players: OneOf(
      ['person', 'model'],
      'For external: whether people or models play. It is required, since the two are never counted together.',
    ),
    idle_seconds: Type.Number({
      minimum: 0.1,
      maximum: 86_400,
      description:
        'For external: how long a player or judge may do nothing before the task goes to another. The default is 900, or 3600 for a person.',
    }),
    api: OneOf(
      apiIds,
      "The model API that the gateway offers to the agent. opencode and mini-swe-agent speak all three, and by default use that of the model's maker if the id starts with claude- or gemini-, or else openai. Each other CLI speaks only its maker's. Without this setting, a command reaches no model.",
    ),
    // These two have no pattern, because the error about a pattern would repeat a key that was pasted in by mistake.
    endpoint: Text(
      "The URL of a server that speaks the agent's API, usually ending in /v1. The default is Anthropic's, Google's or OpenAI's own.",
    ),
    key_env: Text(
      'The name of the environment variable that holds the key; never the key itself. The default is the usual variable of the API, such as ANTHROPIC_API_KEY, or none if `endpoint` names another server.',
    ),
    auth: OneOf(
      ['key', 'subscription'],
      'For claude-code and codex: whether `key_env` holds an API key or the token of a subscription. The default is key.',
    ),
    price: priceSchema,
    timeout_seconds: Type.Number({
      minimum: 0.1,
      maximum: 1800,
      default: agentDefaults.timeout_seconds,
      description:
        'How many seconds the provider may be silent, or three times as many if it sends keep-alives. The default is 300.',
    }),
    retries: Integer(
      'How often a request is tried again after a 429, a 5xx, silence or a broken stream. The default is 8.',
      { minimum: 0, maximum: 14, default: agentDefaults.retries },
    ),
  }),
});
export type AgentSpec = Static<typeof agentSchema>;

export const judgeDefaults = { corrections: 2, turns: 30, page_chars: 12_000, seconds: 900 };

/** A judge that runs in an agent's program takes that program's settings too. */
const programSettings = Type.Omit(agentSchema, [
  'harness',
  'model',
  'run',
  'resume',
  'program',
  'players',
  'api',
]);

export const judgeSchema = Fields({
  harness: Type.Optional(
    OneOf(
      ['built-in', 'codex', 'claude-code', 'external'],
      'What runs the judge. The default is built-in, which calls the model directly. With external, people or models outside Paranoia take the cases.',
    ),
  ),
  ...Optional({
    model: Text(
      "For built-in, the name of an entry of `models` whose server supports tool calls and json_schema replies. For claude-code and codex, the model's id. Only external needs none, and takes it as a label.",
    ),
    judged_by: OneOf(
      ['person', 'model'],
      'For external, which requires it: whether people or models judge.',
    ),
    memory: Type.Boolean({
      default: true,
      description:
        'Whether the judge is shown labelled examples from the frozen memory, if there is one. The default is true.',
    }),
    corrections: Integer(
      'How often an invalid verdict is sent back to be corrected. The default is 2.',
      { minimum: 0, maximum: 10, default: judgeDefaults.corrections },
    ),
    turns: Integer(
      'In how many requests the judge may use its tools, for one verdict. The default is 30.',
      { minimum: 1, maximum: 500, default: judgeDefaults.turns },
    ),
    page_chars: Integer(
      'How many characters of a file the judge is shown at once. The default is 12000.',
      { minimum: 500, maximum: 1_000_000, default: judgeDefaults.page_chars },
    ),
    seconds: Integer(
      'For claude-code and codex: how many seconds one answer may take. The default is 900.',
      { minimum: 1, maximum: 86_400, default: judgeDefaults.seconds },
    ),
  }),
  ...programSettings.properties,
});
export type JudgeSpec = Static<typeof judgeSchema>;
