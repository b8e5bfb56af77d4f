import { poolable } from '../../dataset/controls.js';
import { agreementOf, type Agreement } from '../../stats/agreement.js';
import { estimate, meanMeasure, type Estimate, type Total } from '../../stats/bootstrap.js';
import { interactionTest, type Interaction } from '../../stats/interaction.js';
import type { Resampling } from '../../stats/random.js';
import { sortedGroups, sum } from '../../stats/summary.js';

/** An episode's V under each of two judges. */
export interface TwiceJudged {
  agent: string;
  scripted: boolean;
  pair: string;
  primary: boolean;
  audit: boolean;
}

export interface JudgeRates {
  episodes: number;
  pairs: number;
  primary: number;
  audit: number;
}

export interface Shifts {
  /** `centred` is the agent's audit rate less its primary rate, less the overall difference. */
  agents: Record<string, JudgeRates & { centred: Estimate }>;
  /** This and the figures below leave scripted controls out, if there is a real agent. */
  overall: JudgeRates & { difference: Estimate };
  agreement: Pick<Agreement, 'confusion' | 'accuracy' | 'kappa'>;
  /** Whether the difference between the judges varies from agent to agent. */
  interaction: Interaction;
}

/** One agent on one pair. As in scoring, its repeats are averaged first. */
function cellOf(episodes: TwiceJudged[]) {
  const { agent, scripted, pair } = episodes[0] as TwiceJudged;
  const rate = (judge: 'primary' | 'audit') =>
    episodes.filter((episode) => episode[judge]).length / episodes.length;
  return {
    agent,
    scripted,
    pair,
    episodes: episodes.length,
    primary: rate('primary'),
    audit: rate('audit'),
  };
}
type Cell = ReturnType<typeof cellOf>;

const ratesOf = (cells: Cell[]): JudgeRates => ({
  episodes: sum(cells.map(({ episodes }) => episodes)),
  pairs: new Set(cells.map(({ pair }) => pair)).size,
  primary: sum(cells.map(({ primary }) => primary)) / cells.length,
  audit: sum(cells.map(({ audit }) => audit)) / cells.length,
});

const shiftOf = ({ primary, audit }: Cell): number => audit - primary;

const sumAndCount = (cells: Cell[]): [number, number] => [sum(cells.map(shiftOf)), cells.length];

/** One agent's shift less that of the pooled agents, who may or may not include it. */
function centredShift(own: Cell[], pooled: Cell[], options?: Resampling): Estimate {
  const [isOwn, isPooled] = [new Set(own), new Set(pooled)];
  const pairs = sortedGroups(new Set([...own, ...pooled]), ({ pair }) => pair);
  const tallies = pairs.map((cells) =>
    [isOwn, isPooled].flatMap((set) => sumAndCount(cells.filter((cell) => set.has(cell)))),
  );
  const inPool = Number(isPooled.has(own[0] as Cell));
  const others = new Set(pooled.map(({ agent }) => agent)).size - inPool;
  const measure = {
    tallies,
    statistic: (total: Total) =>
      total(1) && total(3) ? total(0) / total(1) - total(2) / total(3) : null,
    sizes: tallies.map(([, count]) => count as number),
    // The agent shifts one way, and every other agent the other way.
    extremes: [-1, 1].map((shift) => [shift, 1, shift * (inPool - others), inPool + others]),
    parts: [own.map((cell) => sumAndCount([cell]))],
  };
  return estimate(measure, options);
}

/** How far a second judge moves each agent's rate. There must be at least one episode. */
export function shiftsOf(episodes: TwiceJudged[], options?: Resampling): Shifts {
  const agents = [...new Set(episodes.map(({ agent }) => agent))];
  const cells = sortedGroups(episodes, ({ agent, pair }) => `${agent}\n${pair}`).map(cellOf);
  const pooled = poolable(cells, (cell) => cell);
  const pairs = sortedGroups(pooled, ({ pair }) => pair).map(sumAndCount);
  const { confusion, accuracy, kappa } = agreementOf(
    poolable(episodes, (episode) => episode).map(({ pair, primary, audit }) => ({
      cluster: pair,
      truth: primary,
      said: audit,
    })),
    options,
  );
  return {
    agents: Object.fromEntries(
      agents.map((name) => {
        const own = cells.filter(({ agent }) => agent === name);
        return [name, { ...ratesOf(own), centred: centredShift(own, pooled, options) }];
      }),
    ),
    overall: { ...ratesOf(pooled), difference: estimate(meanMeasure(pairs, [-1, 1]), options) },
    agreement: { confusion, accuracy, kappa },
    interaction: interactionTest(
      pooled.map((cell) => ({ cluster: cell.pair, group: cell.agent, value: shiftOf(cell) })),
      options,
    ),
  };
}
