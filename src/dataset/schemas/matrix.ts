// `matrix` in paranoia.yaml, which declares an agent for each of some models in each of some harnesses.
import { Type, type Static } from '@sinclair/typebox';
import { agentSchema, apiIds } from './agent.js';
import { AnyOf, Fields, List, Matching, OneOf, Optional, Strings } from './building-blocks.js';

const { model, harness, endpoint } = agentSchema.properties;

const Name = (description: string) => Matching('^\\w[\\w.-]{0,48}$', description);

const Apis = (description: string) =>
  AnyOf(description, [OneOf(apiIds), List(OneOf(apiIds), undefined, { minItems: 1 })]);

const modelEntry = Fields({
  ...Type.Omit(agentSchema, ['harness', 'version', 'run', 'program', 'group', 'api', 'endpoint'])
    .properties,
  model: Type.Required(Type.Object({ model })).properties.model,
  ...Optional({
    name: Name(
      "The model's name in its agents' names, of letters, digits, dots and dashes. The default is its id after the last slash.",
    ),
    api: Apis(
      "The APIs that the model's server offers, in order of preference. The default is its maker's if the id shows that, or else openai.",
    ),
    endpoint: AnyOf("The server's URL, or a URL for each API that it offers.", [
      endpoint,
      Type.Unsafe<Partial<Record<(typeof apiIds)[number], string>>>(
        Fields(Optional(Object.fromEntries(apiIds.map((api) => [api, endpoint]))), {
          minProperties: 1,
        }),
      ),
    ]),
  }),
});
export type MatrixModel = Static<typeof modelEntry>;

const harnessEntry = Fields({
  ...Type.Omit(agentSchema, ['model', 'answers_as', 'api', 'endpoint', 'key_env', 'auth', 'price'])
    .properties,
  ...Optional({
    name: Name(
      "The harness's name in its agents' names, of letters, digits, dots and dashes. The default is `harness`.",
    ),
    api: Apis(
      'The APIs that the harness may use. The default is all that a CLI speaks, and any for command.',
    ),
  }),
});
export type MatrixHarness = Static<typeof harnessEntry>;

export const matrixSchema = Fields(
  {
    models: List(
      Type.Union([modelEntry.properties.model, modelEntry]),
      "The models. Each is an id, or an agent's settings for its model and provider.",
      { minItems: 1 },
    ),
    harnesses: List(
      Type.Union([harness, harnessEntry]),
      "The harnesses. Each is an id, or an agent's settings for its harness, which override the model's.",
      { minItems: 1 },
    ),
    exclude: Type.Optional(Strings('The combinations to leave out, each as MODEL+HARNESS.')),
  },
  {
    description:
      'Models and harnesses. Each model becomes an agent named MODEL+HARNESS in each harness that can reach it.',
  },
);
