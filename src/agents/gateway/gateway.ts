import { randomBytes } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { readBody } from '../../models/http.js';
import { asFields, parseFields } from '../../platform/json-lines.js';
import { MiB } from '../../platform/text-file.js';
import { findObjection } from './admission.js';
import type { Allowance } from './allowance.js';
import { apis } from './apis.js';
import { carry } from './exchange.js';
import { ModelRule } from './model-rule.js';
import type { Access } from './provider.js';
import { UsageMeter } from './usage-meter.js';

const largestRequest = 64 * MiB;

export interface GatewayOptions {
  /** How many requests for a model it passes on. */
  requests?: number;
  allowance?: Allowance;
  rule?: ModelRule;
}

/**
 * One episode's only way out. It listens nowhere: it is handed the connections that are made
 * inside that episode's sandbox, and its token is worth nothing elsewhere.
 */
export class Gateway {
  readonly token = randomBytes(24).toString('hex');
  readonly ledger = new UsageMeter();
  /** Resolves when the first request for a model has been dealt with. */
  readonly answered: Promise<void>;
  /** Resolves when a request is past the limit, though not before the first has been dealt with. */
  readonly exhausted: Promise<void>;
  private requestsLeft: number;
  private readonly allowance?: Allowance;
  private readonly rule: ModelRule;
  private readonly exchanges = new Set<Promise<void>>();
  private onAnswer?: () => void;
  private onExcess?: () => void;
  private readonly sockets = new Set<Duplex>();
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  });

  constructor(
    private readonly access: Access,
    { requests = Infinity, allowance, rule = new ModelRule() }: GatewayOptions = {},
  ) {
    this.requestsLeft = requests;
    this.allowance = allowance;
    this.rule = rule;
    this.answered = new Promise((resolve) => (this.onAnswer = resolve));
    this.exhausted = new Promise<void>((resolve) => (this.onExcess = resolve)).then(
      () => this.answered,
    );
    // A client that reuses a connection just as it is closed would see a fault.
    this.server.keepAliveTimeout = 0;
  }

  readonly accept = (socket: Duplex): void => {
    this.sockets.add(socket.on('close', () => this.sockets.delete(socket)));
    this.server.emit('connection', socket);
  };

  /** Resolves when the ledger has counted the requests that were still in flight. */
  async close(): Promise<void> {
    for (const socket of this.sockets) socket.destroy();
    await Promise.allSettled(this.exchanges);
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refuse = (status: number, message: string) => {
      const error = { type: 'invalid_request_error', message };
      response.writeHead(status, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ type: 'error', error }));
    };
    const { headers, method, url = '' } = request;
    const { routes, sideRoutes } = apis[this.access.api];
    const [, route = '', query = ''] = /^\/v1(\/[^?]*)(\?[\w=&.-]*)?$/.exec(url) ?? [];
    const isForModel = routes.includes(route);
    if (method !== 'POST' || !(isForModel || sideRoutes.includes(route))) {
      refuse(404, 'Not found.');
      return;
    }
    if (headers['x-api-key'] !== this.token && headers.authorization !== `Bearer ${this.token}`) {
      refuse(401, 'Unknown token.');
      return;
    }
    const body = await readBody(request, largestRequest);
    if (!body) throw new Error('too large');
    const fields = parseFields(body.toString());
    if (!fields) {
      refuse(400, 'Send a JSON object.');
      return;
    }
    const { access, ledger, allowance, rule } = this;
    // Even a request that goes no further shows what the agent's tools returned.
    ledger.calls.addRequest(fields);
    const objection = /model/i.test(query) ? 'its URL names a model' : findObjection(fields, rule);
    if (objection) {
      if (isForModel) ledger.object(objection);
      refuse(400, `Refused: ${objection}.`);
      return;
    }
    // These wait for the end of the sandbox, which is near.
    if (ledger.givenUp.aborted) return;
    if (isForModel && this.requestsLeft-- <= 0) return this.onExcess?.();

    const hungUp = new AbortController();
    response.on('close', () => {
      if (!response.writableEnded) hungUp.abort();
    });
    const isChatStream = route === '/chat/completions' && Boolean(fields.stream);
    const sent = {
      path: route + query,
      headers,
      fields: { ...fields, model: fields.model ? fields.model : rule.model },
      addsUsage: isChatStream && !asFields(fields.stream_options).include_usage,
      isAside: !isForModel,
    };
    const { signal } = hungUp;
    const exchange = carry({ access, ledger, allowance, rule, request: sent, response, signal });
    this.exchanges.add(exchange);
    await exchange.finally(() => this.exchanges.delete(exchange));
    if (isForModel) this.onAnswer?.();
  }
}
