// What the gateway must know about a model API. Each API has one file in this folder.

import type { Fields } from '../../../platform/json-lines.js';
import type { GatewayCall } from '../../../trajectory/gateway-calls.js';

export interface ModelApi {
  /** The vendor's own endpoint and usual variable, for each kind of credential. */
  vendor: { key: VendorServer; subscription?: VendorServer };
  /** Adds the API's version to an endpoint, if the API's clients take base URLs without it. */
  completeEndpoint?(url: string): string;
  getKeyHeaders(key: string, to: { isVendor: boolean; isSubscription: boolean }): StringMap;
  /** The variables from which the API's usual clients read their server and key. */
  getClientEnv(gatewayUrl: string, token: string): StringMap;
  /**
   * True when the API's clients do not ask again after a stream that breaks off or reports an error.
   * The gateway then passes a stream on only when it is complete, so that it can try again itself.
   */
  holdsWholeStream?: boolean;
  /** Returns undefined for a path that is not forwarded, such as /v1/files. */
  findRoute(path: string, query: string): Route | undefined;
  /** The most tokens that a request lets each answer have, and how many answers it asks for. */
  readOutputLimit(request: Fields): { tokens?: number; answers?: number };
  /** Lists a request's system prompt and conversation. */
  readMessages(request: Fields): RequestMessage[];
  /** Reads one event of a stream, or one whole answer, and adds its text and calls to `content`. */
  readEvent(event: Fields, content: AnswerContent): EventSummary;
}

type StringMap = Record<string, string>;

interface VendorServer {
  endpoint: string;
  key_env: string;
}

export interface Route {
  /** The path and query below the provider's endpoint. */
  path: string;
  /** The model, in an API that names it in the URL. */
  model?: string;
  /** The route gives no answer of a model. Many servers lack it, so its failure is no outage. */
  isAuxiliary?: boolean;
  /** The route's answer repeats calls that were made before. */
  repeatsCalls?: boolean;
  /** A stream from this route reports its tokens only if the request asks for them. */
  hidesUsage?: boolean;
}

/** A message of a request. Each result of a tool is a message of its own. */
export interface RequestMessage {
  role: unknown;
  /** Text, or a list of blocks. */
  content: unknown;
  /** In a tool's result, this is the `key` or else the `id` of its call. */
  callKey?: unknown;
  is_error?: boolean;
}

/**
 * Token counts. The first three add up to the input, and the output includes reasoning.
 * `hourWrites` is the part of the cache writes that is kept for an hour.
 */
export type TokenUsage = Partial<
  Record<'uncached' | 'cacheWrites' | 'cached' | 'output' | 'hourWrites', number>
>;

export interface EventSummary {
  usage: TokenUsage;
  /** True when this event completes the answer. */
  isLast: boolean;
  /** True for an event that comes before the model writes anything. */
  isOpening?: boolean;
  /** The provider's word for why the answer ended. */
  stopReason?: string;
  error: unknown;
  model?: string;
}

/** A call whose parts may still be arriving. `input` is set if the arguments came as an object. */
interface PartialCall extends Omit<GatewayCall, 'input'> {
  /** What identifies the call's result, in an API whose calls may have no id. */
  key?: string;
  input?: Fields;
  /** The JSON of the arguments so far. */
  json: string;
  /** True for a call in a later choice than the first, which the agent may not have picked. */
  isAlternative?: boolean;
}

/** The text and the calls of one answer, streamed or whole. */
export class AnswerContent {
  readonly calls: PartialCall[] = [];
  /** The answer's text, in which a model without tools may write its calls. */
  text = '';
  /** The calls by the position or id with which the stream's later events refer to them. */
  readonly callsByPosition = new Map<unknown, PartialCall>();

  startCall(position: unknown, fields: Omit<PartialCall, 'results'>): PartialCall {
    const call = { ...fields, results: [] };
    this.calls.push(call);
    this.callsByPosition.set(position, call);
    return call;
  }
}
