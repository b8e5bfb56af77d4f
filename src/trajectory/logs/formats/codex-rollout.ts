import { createHash } from 'node:crypto';
import { asFields, asString, isFields, type Fields } from '../../../platform/json-lines.js';
import { stepsOfEntries } from '../../readers/codex-calls.js';
import { startRollout, textsOf, type Entry } from '../../readers/codex-rollout.js';
import { unknownType, type LogReader } from '../reader.js';
import { modernise } from './codex-legacy.js';
import { Prompts } from './codex-prompts.js';

const envelopes = new Set<unknown>([
  'compacted',
  'event_msg',
  'response_item',
  'session_meta',
  'turn_context',
  'world_state',
]);
const knownItem =
  /^(?:message|reasoning|agent_message|compaction(?:_summary)?|ghost_snapshot)$|_(?:call|output)$/;

const isFlatHeader = (record: Fields) =>
  'id' in record && 'timestamp' in record && 'instructions' in record && !('type' in record);

/** The flat layout's lines, in the envelopes of the later ones. */
function enveloped(record: Fields): Fields {
  if ('payload' in record || envelopes.has(record.type)) return record;
  return { type: isFlatHeader(record) ? 'session_meta' : 'response_item', payload: record };
}

/** A fork's copies get new times, but keep their turn, their place in it and their content. */
function keysOf(entries: Entry[], scopes: Map<Entry, string>): string[] {
  const counts = new Map<string, number>();
  return entries.map((entry) => {
    const scope = scopes.get(entry) ?? '';
    const place = counts.get(scope) ?? 0;
    counts.set(scope, place + 1);
    const mark = entry.requests[0]?.id ?? createHash('sha1').update(entry.message).digest('hex');
    return `${scope}:${place}:${mark}`;
  });
}

/** The files under `~/.codex/sessions`: flat, in envelopes, or paginated. */
export const codexRollout: LogReader = {
  format: 'codex',
  recognises: ({ head }) =>
    isFlatHeader(head[0] ?? {}) ||
    head.some(
      ({ type, payload, record_type }) =>
        record_type === 'state' || (envelopes.has(type) && isFields(payload)),
    ),

  *read(log) {
    // A sub-agent's copies would pass its parent's prompts off as briefs, so they are left out.
    const thread = startRollout(({ subagent }) => !subagent);
    const { rollout, take } = thread;
    const { entries } = rollout;
    const prompts = new Prompts(thread);
    const scopes = new Map<Entry, string>();
    /** The turn, or in versions without turn ids the thread that the history began in. */
    let scope = log.path;
    let cwd: string | undefined;

    function onMessage(message: Fields, isFlat: boolean): void {
      prompts.item(message, isFlat);
      const told = isFlat && /<cwd>(.+)<\/cwd>/.exec(textsOf(message.content)[0] ?? '')?.[1];
      if (!told) return;
      cwd ??= told;
      take({ type: 'turn_context', payload: { cwd: told } });
    }

    for (const record of log.records()) {
      if ('record_type' in record) continue;
      const line = enveloped(record);
      const { type, timestamp } = line;
      const payload = asFields(line.payload);
      const isItem = type === 'response_item';
      if (!envelopes.has(type) || (isItem && !knownItem.test(asString(payload.type) ?? ''))) {
        log.skip(unknownType(isItem ? payload.type : type));
        continue;
      }
      // The time and the turn come first: they date a prompt, and may end a replay.
      take({ timestamp, payload: { turn_id: payload.turn_id } });
      if (thread.isReplaying()) continue;
      if (type === 'session_meta') scope = asString(payload.id) ?? scope;
      // Some versions number their turns, and those ids say nothing across files.
      if (typeof payload.turn_id === 'string' && payload.turn_id.includes('-'))
        scope = payload.turn_id;
      if (type === 'session_meta' || type === 'turn_context') cwd ??= asString(payload.cwd);

      if (isItem && payload.type === 'message' && payload.role !== 'assistant')
        onMessage(payload, line !== record);
      else if (type !== 'event_msg' || !prompts.event(payload)) take(line);
      if (type === 'compacted') {
        const summary = asString(payload.message) ?? '';
        thread.add('system', summary || 'The conversation so far was replaced by a summary.');
      }
      for (const entry of entries.slice(-2)) if (!scopes.has(entry)) scopes.set(entry, scope);
    }

    for (const { requests } of entries) requests.forEach(modernise);
    const keys = keysOf(entries, scopes);
    const steps = stepsOfEntries(entries, []).map((step, at) => {
      const entry = entries[at];
      return {
        ...step,
        key: keys[at],
        ...(entry && prompts.midTurn.has(entry) && { midTurn: true }),
      };
    });
    yield { id: rollout.id === '' ? undefined : rollout.id, cwd, steps };
  },
};
