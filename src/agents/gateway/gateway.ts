// The gateway is an agent's only way out of its sandbox. The agent sends it model requests with a
// throwaway token. The gateway checks each request (request-rules.ts), sends it to the provider
// with the real key (forward.ts), and records the tokens (usage-meter.ts) and tool calls
// (call-log.ts). What differs between the providers' APIs is in the folder `apis`.

import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { readBody } from '../../models/http.js';
import { asFields, parseFields, type Fields } from '../../platform/json-lines.js';
import { MiB } from '../../platform/text-file.js';
import { modelApis } from './apis/built-in.js';
import { forwardRequest } from './forward.js';
import { PromptWatch } from './prompt-watch.js';
import { isVendorEndpoint, type ProviderAccess } from './provider.js';
import { findBlockReason, ModelRule } from './request-rules.js';
import { UsageMeter, type Allowance } from './usage-meter.js';

const maxRequestBytes = 64 * MiB;

export interface GatewayOptions {
  /** How many model requests the gateway forwards. By default there is no limit. */
  maxRequests?: number;
  /** How many refused requests may come before the first answer without counting as requests. */
  maxRefusals?: number;
  allowance?: Allowance;
  rule?: ModelRule;
}

/**
 * The gateway of one episode. It listens on no port: the sandbox hands it the connections that are
 * made inside, so its token is useless anywhere else.
 */
export class Gateway {
  readonly token = randomBytes(24).toString('hex');
  readonly meter = new UsageMeter();
  private readonly events = new EventEmitter();
  /** Resolves when the first model request has ended, whether it succeeded or not. */
  readonly firstRequestEnded = once(this.events, 'request-ended');
  /** Resolves when the agent exceeds `maxRequests`, but not before its first request has ended. */
  readonly limitExceeded = Promise.all([once(this.events, 'over-limit'), this.firstRequestEnded]);
  /** The body of the first model request that was forwarded. */
  firstRequest?: Fields;
  private modelRequests = 0;
  private refusals = 0;
  private isStopped = false;
  private readonly rule: ModelRule;
  private readonly prompts = new PromptWatch();
  private readonly pending = new Set<Promise<void>>();
  private readonly sockets = new Set<Duplex>();
  private readonly server = createServer((request, response) => {
    this.handle(request, response).catch(() => response.destroy());
  });

  constructor(
    private readonly access: ProviderAccess,
    private readonly options: GatewayOptions = {},
  ) {
    this.rule = options.rule ?? new ModelRule();
    // Idle connections stay open, since a client that reused one as it closed would see a fault.
    this.server.keepAliveTimeout = 0;
  }

  readonly accept = (socket: Duplex): void => {
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket));
    this.server.emit('connection', socket);
  };

  /** Ending a program takes a moment, in which it could otherwise pay for another request. */
  stopForwarding(): void {
    this.isStopped = true;
  }

  /** Ends every connection. Resolves when the meter has counted the requests still in flight. */
  async close(): Promise<void> {
    for (const socket of this.sockets) socket.destroy();
    await Promise.allSettled(this.pending);
  }

  private async handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { access, meter, rule, token } = this;
    const { allowance, maxRequests = Infinity, maxRefusals = 0 } = this.options;
    const { headers, method, url = '' } = incoming;
    const api = modelApis[access.api];
    const [, path = '', query = ''] = /^([^?]*)(\?[\w=&.-]*)?$/.exec(url) ?? [];
    const route = api.findRoute(path, query);
    if (method !== 'POST' || !route) {
      sendError(response, 404, 'Not found.');
      return;
    }
    const isForModel = !route.isAuxiliary;
    const keys = [
      headers['x-api-key'],
      headers['x-goog-api-key'],
      new URLSearchParams(query).get('key'),
    ];
    if (!keys.includes(token) && headers.authorization !== `Bearer ${token}`) {
      sendError(response, 401, 'Unknown token.');
      return;
    }
    const bytes = await readBody(incoming, maxRequestBytes);
    if (!bytes) throw new Error('The request is too large.');
    const body = parseFields(bytes.toString());
    if (!body) {
      sendError(response, 400, 'Send a JSON object.');
      return;
    }

    // Even a request that is blocked shows what the agent's tools returned.
    const messages = api.readMessages(body);
    meter.callLog.addRequest(messages);
    const reason = /model/i.test(query)
      ? 'its URL names a model'
      : findBlockReason(body, rule, route.model);
    if (reason) {
      if (isForModel) meter.noteBlocked(reason);
      sendError(response, 400, `Refused: ${reason}.`);
      return;
    }
    // In these cases the agent is about to be stopped, so its request gets no response.
    if (this.isStopped || meter.giveUpSignal.aborted) return;
    if (isForModel && ++this.modelRequests > maxRequests) {
      this.events.emit('over-limit');
      return;
    }

    if (isForModel) this.firstRequest ??= body;
    if (isForModel) meter.noteRequest();
    const hangUp = new AbortController();
    response.on('close', () => {
      if (!response.writableEnded) hangUp.abort();
    });
    const hidesUsage = Boolean(route.hidesUsage && body.stream);
    const request = {
      ...route,
      headers,
      body: route.model || body.model ? body : { ...body, model: rule.model },
      addsUsage: hidesUsage && !asFields(body.stream_options).include_usage,
      // The vendors' own servers refuse a prompt that does not fit.
      isCut: (tokens: number) =>
        !isVendorEndpoint(access) && this.prompts.isCut(body, messages, tokens),
    };
    const context = {
      access,
      api,
      meter,
      allowance,
      rule,
      request,
      response,
      signal: hangUp.signal,
    };
    const forwarding = forwardRequest(context);
    this.pending.add(forwarding);
    await forwarding.finally(() => this.pending.delete(forwarding));
    if (!isForModel) return;
    if (meter.refusal && !meter.tokens.requests && ++this.refusals <= maxRefusals) {
      this.modelRequests--;
      this.firstRequest = undefined;
    } else this.events.emit('request-ended');
  }
}

function sendError(response: ServerResponse, status: number, message: string): void {
  const body = JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message } });
  response.writeHead(status, { 'content-type': 'application/json' }).end(body);
}
