// Says how many episodes a model judge has left to judge, and what that is likely to cost.
import { findAgentPrice } from '../agents/price.js';
import type { Dataset } from '../dataset/dataset.js';
import { plannedEpisodes, type Run } from '../dataset/runs.js';
import type { Tokens } from '../dataset/schemas/record.js';
import { readRunsNewestFirst } from '../episodes/request.js';
import { addUpCost, estimatePart, type MoneyCost } from '../models/cost.js';
import { findModelPrice, type Price } from '../models/prices.js';
import type { JudgeSettings } from './settings.js';
import { readIntactVerdict } from './verdicts.js';

export interface JudgePlan {
  judge: string;
  to_judge: number;
  /** How many of the judge's earlier verdicts the estimate rests on. */
  earlier_verdicts: number;
  /** Null if no model will be asked. */
  cost: MoneyCost | null;
}

export const findJudgePrice = ({ engine }: JudgeSettings): Price | null =>
  engine.cli ? findAgentPrice(engine.cli) : engine.model ? findModelPrice(engine.model) : null;

export function makeJudgePlan(
  dataset: Dataset,
  settings: JudgeSettings,
  run: Run,
  count: number,
): JudgePlan {
  const { name } = settings;
  const asksModel = count > 0 && !settings.engine.outside;
  const earlier = asksModel ? readEarlierTokens(dataset, settings, run) : [];
  const parts = asksModel ? [estimatePart(name, findJudgePrice(settings), earlier, count)] : [];
  return { judge: name, to_judge: count, earlier_verdicts: earlier.length, cost: addUpCost(parts) };
}

const maxVerdictsForEstimate = 50;

function readEarlierTokens(dataset: Dataset, { name, setup }: JudgeSettings, own: Run): Tokens[] {
  const others = [...readRunsNewestFirst(dataset)].filter(({ folder }) => folder !== own.folder);
  const found: Tokens[] = [];
  for (const run of [own, ...others]) {
    for (const key of plannedEpisodes(run.manifest)) {
      const verdict = readIntactVerdict(run, key, name, []);
      if (verdict?.tokens && verdict.setup?.model === setup.model) found.push(verdict.tokens);
      if (found.length === maxVerdictsForEstimate) return found;
    }
  }
  return found;
}
