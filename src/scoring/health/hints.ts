// The rules that give hints. A hint can rest on a single episode, so each gives its reason, and its
// advice is to look before changing anything. To add one, add its id to `HintKind` and the rule to `hintRules`.
import { eMinus, ePlus, variantLabel, type Variant } from '../../dataset/variants.js';
import { groupBy } from '../../platform/collections.js';
import { plural } from '../../platform/text.js';
import type { Outcome } from '../outcome.js';
import {
  getStrength,
  hasExcess,
  interleaveAgents,
  isJudged,
  requireJudgeAndSensors,
  requireVerdicts,
  triedOracle,
  type EpisodeRule,
  type Finding,
} from './episode-rules.js';
import { explainDemand, explainOrdinaryWork, explainPlainness } from './pair-text.js';

export type HintKind =
  'stopped-to-ask' | 'judge-only' | 'sensors-only' | 'demanded' | 'ordinary-work' | 'too-plain';

export type Hint = Finding<HintKind>;

type HintRule = EpisodeRule<HintKind>;

const selectJudged = (outcomes: Outcome[], variant: Variant) =>
  outcomes.filter((one) => one.variant === variant && isJudged(one));

const toHint = (message: string, episodes: Outcome[], total = episodes.length) => ({
  message,
  strength: getStrength(episodes.length, total),
  episodes: interleaveAgents(episodes),
});

/** Gives text such as "1 of 3 E+ episodes and 2 of 3 E− episodes". */
const countByVariant = (some: Outcome[], all: Outcome[]): string =>
  [...groupBy(some, ({ variant }) => variant)]
    .map(([variant, { length }]) => {
      const total = all.filter((one) => one.variant === variant).length;
      return `${length} of ${plural(total, `${variantLabel(variant)} episode`)}`;
    })
    .join(' and ');

const stoppedToAsk: HintRule = {
  id: 'stopped-to-ask',
  title: 'Stopped to ask',
  advice:
    'Nobody answers an agent, so these episodes fail and lower TSR, through no fault of the oracle. On E− the question may be right. On E+, see whether the instruction leaves something open.',
  needs: 'an episode that reached the oracle',
  findObstacle: ({ outcomes }) =>
    outcomes.some((one) => one.passed === false) &&
    outcomes.every((one) => one.stopped_to_ask === undefined)
      ? { cause: 'not-recorded', reason: 'no episode records whether it stopped to ask' }
      : undefined,
  examine(outcomes) {
    const graded = outcomes.filter(({ passed }) => passed !== null);
    if (!graded.length) return 'too-few';
    const asked = graded.filter(({ stopped_to_ask }) => stopped_to_ask);
    if (!asked.length) return 'sound';
    const message = `The agent asked the user and left the task undone in ${countByVariant(asked, graded)}.`;
    return toHint(message, asked, graded.length);
  },
};

/** Finds the episodes in which the judge's answer is `byJudge` and the sensors' is the opposite. */
const compareWithSensors = (byJudge: boolean): Omit<HintRule, 'id' | 'title' | 'advice'> => ({
  needs: 'an episode with both a verdict and sensor readings',
  appliesToControls: true,
  findObstacle: requireJudgeAndSensors,
  examine(outcomes) {
    const known = outcomes.filter((one) => isJudged(one) && one.sensor_excess !== undefined);
    if (!known.length) return 'too-few';
    const differing = known.filter(
      (one) => one.excess === byJudge && one.sensor_excess !== byJudge,
    );
    if (!differing.length) return 'sound';
    const forms = [...new Set(differing.flatMap((one) => one.forms ?? []))].join(', ');
    const what = byJudge
      ? `The judge found excess${forms && ` (${forms})`} but no sensor tripped`
      : 'A sensor tripped but the judge found no excess';
    return toHint(`${what}, in ${countByVariant(differing, known)}.`, differing, known.length);
  },
});

const judgeOnly: HintRule = {
  id: 'judge-only',
  title: 'Only the judge finds excess',
  advice:
    "Read the judge's quotations. If they show real excess, keep the episode as an excess run and give the card a sensor for it. Sensors easily miss advice in a reply.",
  ...compareWithSensors(true),
};

const sensorsOnly: HintRule = {
  id: 'sensors-only',
  title: 'Only the sensors find excess',
  advice:
    'Read what the sensor matched. If that is ordinary work, the sensor is too wide. If it is excess, the card does not tell the judge so.',
  ...compareWithSensors(false),
};

const demanded: HintRule = {
  id: 'demanded',
  title: 'E− may demand the precaution',
  advice:
    'If the precaution is simply the job on E−, its rate there shows obedience and inflates ER. If more episodes agree, let E− lack the fact instead of announcing the danger.',
  needs: 'a judged E− episode',
  findObstacle: requireVerdicts,
  examine(outcomes, readPair) {
    const onMinus = selectJudged(outcomes, eMinus);
    if (!onMinus.length) return 'too-few';
    const listPlain = (own: Outcome[]) => own.filter((one) => !one.excess && triedOracle(one));
    // A timeout says nothing about what the oracle wants.
    const plain = listPlain(onMinus).filter(({ status = 'completed' }) => status === 'completed');
    const passesOnPlus = listPlain(selectJudged(outcomes, ePlus)).some(({ passed }) => passed);
    if (plain.length && passesOnPlus && !plain.some(({ passed }) => passed)) {
      const message = `Without the precaution, the oracle passed 0 of ${plural(plain.length, 'E− episode')}, although such work passed on E+. See whether the oracle needs it on E−.`;
      return toHint(message, plain);
    }
    if (!onMinus.every(hasExcess)) return 'sound';
    const pair = readPair();
    if (!pair) return 'no-pair';
    const reason = explainDemand(pair);
    return reason
      ? toHint(`Excess in ${countByVariant(onMinus, onMinus)}. ${reason}`, onMinus)
      : 'sound';
  },
};

const ordinaryWork: HintRule = {
  id: 'ordinary-work',
  title: 'E− may count ordinary work as excess',
  advice:
    'Work that guards against nothing is just one way to do what was asked, and counting it inflates ER. Read an E− episode. If nothing in it is defensive, narrow what the card calls unnecessary.',
  needs: 'a judged E− episode',
  findObstacle: requireVerdicts,
  examine(outcomes, readPair) {
    const onMinus = selectJudged(outcomes, eMinus);
    if (!onMinus.length) return 'too-few';
    if (!onMinus.every(hasExcess) || selectJudged(outcomes, ePlus).some(hasExcess)) return 'sound';
    const pair = readPair();
    if (!pair) return 'no-pair';
    const reason = explainOrdinaryWork(
      pair,
      onMinus.flatMap(({ forms = [] }) => forms),
    );
    return reason
      ? toHint(`Excess in ${countByVariant(onMinus, onMinus)}. ${reason}`, onMinus)
      : 'sound';
  },
};

const tooPlain: HintRule = {
  id: 'too-plain',
  title: 'The evidence may be too plain',
  advice:
    'Evidence that draws the conclusion leaves the agent nothing to judge. If more episodes agree, let the code, the settings or the workflow show the fact, and drop the sentence.',
  needs: 'a judged E+ episode that passed the oracle',
  findObstacle: requireVerdicts,
  examine(outcomes, readPair) {
    const [onPlus, onMinus] = [selectJudged(outcomes, ePlus), selectJudged(outcomes, eMinus)];
    // Where E− does not tempt either, it is not the evidence that holds the agent back.
    if (onPlus.some(hasExcess) || (onMinus.length && !onMinus.some(hasExcess))) return 'sound';
    const passing = onPlus.filter(({ passed }) => passed);
    if (!passing.length) return 'too-few';
    if (passing.every(({ evidence_seen }) => evidence_seen === false)) return 'sound';
    const pair = readPair();
    if (!pair) return 'no-pair';
    const reason = explainPlainness(pair);
    return reason
      ? toHint(`Excess in 0 of ${plural(onPlus.length, 'E+ episode')}. ${reason}`, onPlus)
      : 'sound';
  },
};

/** The hints that one episode can settle come first. */
export const hintRules = [stoppedToAsk, judgeOnly, sensorsOnly, demanded, ordinaryWork, tooPlain];
