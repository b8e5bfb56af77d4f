// Decides which requests the gateway blocks. An agent's sandbox has no network, so the agent must
// not reach the web through its provider either. It must also keep to its declared model.

import type { AgentSpec } from '../../dataset/schemas/agent.js';
import { asFields, asFieldsList, isFields, type Fields } from '../../platform/json-lines.js';

/** These request fields make a provider search the web, or use what its account has stored. */
const remoteFeatureField =
  /^(web_search\w*|enable_search|search_parameters|mcp_servers|plugins|connectors|data_sources|container|conversation|prompt|cached_?content)$/;

/** A router or a proxy would use these request fields to choose another model or server. */
const routingField = /^(models|\w*fallbacks?|preset|api_base|base_url|user_config|extra_body)$/;

/** Returns the reason to block a request, or undefined if the request may be forwarded. */
export function findBlockReason(
  request: Fields,
  rule: ModelRule,
  modelInUrl?: string,
): string | undefined {
  const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  const fields = listLowerCaseEntries(request).filter(([, value]) => isSet(value));
  const findField = (pattern: RegExp) => fields.find(([name]) => pattern.test(name))?.[0];
  const inBody = fields.filter(([name]) => name === 'model').map(([, value]) => value);
  // A body may repeat the model of its URL as `models/NAME`.
  const others = inBody.filter((model) => model !== `models/${modelInUrl ?? ''}`);
  const models = modelInUrl ? [modelInUrl, ...others] : inBody;

  const feature = findField(remoteFeatureField);
  const isOnline = models.some((model) => String(model).includes(':online'));
  const option = feature ?? (isOnline && ':online');
  const remoteUse = option ? `\`${option}\`` : findRemoteUse({ ...request, type: undefined }, '');
  if (remoteUse) {
    return `the provider may fetch or run nothing for an agent, as ${remoteUse} asks it to`;
  }

  const routing = findField(routingField);
  if (routing) return `\`${routing}\` could have another model answer`;
  if (request.background) return 'the tokens of a `background` request cannot be counted';
  return models.map((model) => rule.checkRequest(model)).find(Boolean);
}

/** Some servers ignore the case of field names, so the rules ignore it too. */
function listLowerCaseEntries(fields: Fields): [name: string, value: unknown][] {
  return Object.entries(fields).map(([name, value]) => [name.toLowerCase(), value]);
}

/** These fields hold a schema, a call's arguments or a citation. No URL in them is fetched. */
const dataField =
  /^(arguments|action|operation|citations|annotations|\w*metadata|\w*schema|functions|response_format|tool_calls|current_url)$/;

/** These fields are also plain data, but only in a block of the given type or field name. */
const dataFieldByBlock = new Map<unknown, string>([
  ['tool_use', 'input'],
  ['text', 'data'],
  ['search_result', 'source'],
  ['functioncall', 'args'],
  ['function_call', 'args'],
  ['functionresponse', 'response'],
  ['function_response', 'response'],
]);

const addressField = /(url|uri)s?$|^file_?(ids?|uri)$/;
const mediaField = /^(\w+_)?(data|images?|audio|videos?|file|document|source)$/;
const address = /^\s*([a-z][\w+.-]*:)?\/\/[^\s/]*[.:]|^\s*[a-z][\w+.-]*:\/\//i;

/** Names the first thing in the value of `field` that the provider would have to fetch or run. */
function findRemoteUse(value: unknown, field: string): string | undefined {
  if (field === 'tools') return findHostedTool(value);
  if (typeof value === 'string') {
    const isRemote = addressField.test(field)
      ? value !== '' && !value.startsWith('data:')
      : mediaField.test(field) && address.test(value);
    return isRemote ? `the address in \`${field}\`` : undefined;
  }
  if (Array.isArray(value)) return value.map((item) => findRemoteUse(item, field)).find(Boolean);
  if (!isFields(value)) return undefined;
  return listLowerCaseEntries(value)
    .filter(([name]) => !dataField.test(name) && name !== dataFieldByBlock.get(value.type ?? field))
    .map(([name, part]) => findRemoteUse(part, name))
    .find(Boolean);
}

/** The agent runs tools of these types itself. The provider runs tools of any other type. */
const localToolType =
  /^(function(_?[dD]eclarations)?|custom|namespace|(local_)?shell|apply_patch|(tool_search|computer)\w*|(bash|text_editor|memory)_\d+)$/;

function findHostedTool(tools: unknown): string | undefined {
  for (const tool of asFieldsList([tools].flat())) {
    // Anthropic's custom tools need no type. In Gemini's API, each field is a type of tool.
    const type = tool.type ?? ((tool.name ?? tool.function) ? 'custom' : undefined);
    const isInContainer = String(asFields(tool.environment).type).startsWith('container');
    const isHosted = (each: unknown) =>
      typeof each !== 'string' || !localToolType.test(each) || isInContainer;
    const hostedType = (type === undefined ? Object.keys(tool) : [type]).find(isHosted);
    const hosted =
      hostedType === undefined
        ? findHostedTool(tool.tools)
        : `the tool ${JSON.stringify(hostedType)}`;
    if (hosted) return hosted;
  }
  return undefined;
}

/**
 * Holds an agent to one model: the declared model, or else the first that the agent asks for. All
 * of an agent's gateways in one command share a rule, so all of its episodes use the same model.
 */
export class ModelRule {
  /** The allowed model, once it is known. A request that names no model is sent with this one. */
  model?: string;
  /** The family, such as `sonnet`, when the agent's model is one of Claude Code's aliases. */
  private readonly family?: string;
  private readonly answersAs?: string;
  private firstAnswerModel?: string;

  constructor({ harness, model, answers_as }: Partial<AgentSpec> = {}) {
    const declared = model && withoutContextSuffix(model);
    if (declared && harness === 'claude-code' && isClaudeAlias(declared)) this.family = declared;
    else this.model = declared;
    this.answersAs = answers_as;
  }

  /** Returns the reason why a request may not name this model, or undefined if it may. */
  checkRequest(requested: unknown): string | undefined {
    if (typeof requested !== 'string') return 'the request names no single model';
    const name = withoutContextSuffix(requested);
    if (name.includes(this.family ?? '')) this.model ??= name;
    const allowed = this.model ?? this.family ?? '';
    // Clients such as LiteLLM take `openai/gpt-5` from their user, and send `gpt-5`.
    const spellings = [name, name.replace(snapshotSuffix, '')];
    if (spellings.some((spelling) => `/${allowed}`.endsWith(`/${spelling}`))) return undefined;
    return `the request asks for the model ${requested}, but this agent's \`model\` is ${allowed}`;
  }

  /** Returns the reason why an answer from this model cannot count for the agent, if it cannot. */
  checkAnswer(answered: string): string | undefined {
    this.firstAnswerModel ??= answered;
    const expected = this.model ?? this.firstAnswerModel;
    if (isSameModel(expected, answered)) return undefined;
    if (this.answersAs && isSameModel(this.answersAs, answered)) return undefined;
    return `answered with the model ${answered}, not ${expected}. If these are two names of one model, set \`answers_as: ${answered}\``;
  }
}

/** Claude Code turns each of these aliases into the id of that family's newest model. */
export function isClaudeAlias(model: string): boolean {
  return /^(haiku|sonnet|opus|fable)(\[1m])?$/.test(model);
}

/** The suffix `[1m]` asks Claude Code for a longer context, and is not part of the model's id. */
export function withoutContextSuffix(model: string): string {
  return model.replace(/\[1m]$/i, '');
}

/** Matches `-2026-08-06`, `-20260806`, `@20260806`, `-08-2026`, `-0806` and `-001`. */
const snapshotSuffix = /[-@](\d{4}-\d\d-\d\d|\d{8}|\d\d-20\d\d|\d{4}|00\d)$/;

/**
 * Providers spell one model in several ways. For example, `claude-4-5-sonnet-20250929` may answer a
 * request for `anthropic/claude-sonnet-4.5`. A date, or a tag such as Ollama's `:8b`, makes two
 * names differ only if both names have one.
 */
export function isSameModel(first: string, second: string): boolean {
  const a = parseModelName(first);
  const b = parseModelName(second);
  const isCompatible = (part: 'date' | 'tag') => !a[part] || !b[part] || a[part] === b[part];
  return a.family === b.family && isCompatible('date') && isCompatible('tag');
}

function parseModelName(model: string) {
  const [name = '', tag] = withoutContextSuffix(model)
    .toLowerCase()
    .replace(/^.*\/|^([a-z]+\.)?anthropic\.|-v\d+:\d+$|[-:]latest$|\.gguf$/g, '')
    .split(':');
  const parts = name
    .replace(snapshotSuffix, '')
    .replace(/[-.]0$/, '')
    .split(/[-._]/);
  const numbers = parts.filter((part) => /^\d+$/.test(part));
  const words = parts.filter((part) => !numbers.includes(part)).sort();
  const date = snapshotSuffix.exec(name)?.[1]?.replaceAll('-', '');
  return { family: [...words, ...numbers].join(), date, tag };
}
