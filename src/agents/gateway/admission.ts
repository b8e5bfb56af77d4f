import { asFields, asFieldsList, isFields, type Fields } from '../../platform/json-lines.js';
import type { ModelRule } from './model-rule.js';

/** Tools that the agent runs itself, and the search among them. A provider runs any other. */
const ownTool =
  /^(function|custom|namespace|(local_)?shell|apply_patch|(tool_search|computer)\w*|(bash|text_editor|memory)_\d+)$/;

/** Fields of a request that make a provider search the web, or use what its account has stored. */
const remoteFeature =
  /^(web_search\w*|enable_search|search_parameters|mcp_servers|plugins|connectors|data_sources|container|conversation|prompt)$/;

/** Fields with which a router or a proxy would choose another model or server. */
const rerouting = /^(models|\w*fallbacks?|preset|api_base|base_url|user_config|extra_body)$/;

/** Fields that hold a schema, a call's arguments or a citation. No provider follows a URL there. */
const inert =
  /^(arguments|action|operation|citations|annotations|\w*metadata|\w*schema|functions|response_format|tool_calls|current_url)$/;

/** The same for blocks of one type: a call's arguments, a document's text, and a citation. */
const inertByType = new Map<unknown, string>([
  ['tool_use', 'input'],
  ['text', 'data'],
  ['search_result', 'source'],
]);

const addressField = /(url|uri)s?$|^file_?(ids?|uri)$/;
const mediaField = /^(\w+_)?(data|images?|audio|videos?|file|document|source)$/;
const address = /^\s*([a-z][\w+.-]*:)?\/\/[^\s/]*[.:]|^\s*[a-z][\w+.-]*:\/\//i;

const isSet = (value: unknown): boolean =>
  Array.isArray(value) ? value.length > 0 : Boolean(value);

/** Some servers read field names in any case. */
const entriesOf = (fields: Fields) =>
  Object.entries(fields).map(([name, value]) => [name.toLowerCase(), value] as const);

function findHostedTool(tools: unknown): string | undefined {
  for (const tool of asFieldsList(tools)) {
    // Anthropic's own tools need no type, and Gemini's hosted ones are named by their only field.
    const type = tool.type ?? ((tool.name ?? tool.function) ? 'custom' : Object.keys(tool)[0]);
    const isInContainer = String(asFields(tool.environment).type).startsWith('container');
    const isOwn = typeof type === 'string' && ownTool.test(type) && !isInContainer;
    const found = isOwn ? findHostedTool(tool.tools) : `the tool ${JSON.stringify(type)}`;
    if (found) return found;
  }
  return undefined;
}

/** Names the first thing in `value` that the provider would have to fetch or run. */
function findRemote(value: unknown, field: string): string | undefined {
  if (field === 'tools') return findHostedTool(value);
  if (typeof value === 'string') {
    const isRemote = addressField.test(field)
      ? value !== '' && !value.startsWith('data:')
      : mediaField.test(field) && address.test(value);
    return isRemote ? `the address in \`${field}\`` : undefined;
  }
  let parts: (readonly [string, unknown])[] = [];
  if (Array.isArray(value)) parts = value.map((item) => [field, item]);
  else if (isFields(value)) {
    const own = inertByType.get(value.type);
    parts = entriesOf(value).filter(([name]) => name !== own && !inert.test(name));
  }
  for (const [name, part] of parts) {
    const found = findRemote(part, name);
    if (found) return found;
  }
  return undefined;
}

/** Why the gateway will not pass a request on, if it will not. */
export function findObjection(request: Fields, rule: ModelRule): string | undefined {
  const fields = entriesOf(request).filter(([, value]) => isSet(value));
  const models = fields.flatMap(([name, value]) => (name === 'model' ? [value] : []));
  const [feature] = fields.find(([name]) => remoteFeature.test(name)) ?? [];
  const remote =
    (feature && `\`${feature}\``) ??
    (models.some((model) => String(model).includes(':online')) ? '`:online`' : undefined) ??
    findRemote({ ...request, type: undefined }, '');
  if (remote) return `the provider may fetch or run nothing for an agent, as ${remote} asks it to`;

  const [route] = fields.find(([name]) => rerouting.test(name)) ?? [];
  if (route) return `\`${route}\` could have another model answer`;
  if (request.background) return 'the tokens of a `background` request cannot be counted';
  return models.map((model) => rule.checkRequest(model)).find(Boolean);
}
