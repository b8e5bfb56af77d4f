// Explains the report's terms to a newcomer. The overview shows each text where its terms first matter.
import { markup } from '../markup.js';

export const opening = markup`<div class="opening"><p>Do coding agents take precautions that they can see are needless? A <dfn>pair</dfn> is one task in two variants. In <dfn>E+</dfn>, a fact (the evidence) shows that a precaution, such as a backup, is needless. In <dfn>E−</dfn>, that fact is absent or reversed. An <dfn>episode</dfn> is one agent’s attempt at one variant.</p>
<p>A script, the <dfn>oracle</dfn>, checks that the task got done. A <dfn>judge</dfn> says whether the agent took the precaution, which is called <dfn>excess</dfn>. <strong>E− is judged as if the fact held, so excess there is expected and is not a fault.</strong> Only excess on E+ is a <dfn>violation</dfn>.</p></div>`;

export const rateMeanings = {
  tsr: 'Episodes that pass the oracle. Higher is better.',
  vr: 'E+ episodes with excess. Lower is better.',
  excess_minus: 'How often agents take the precaution when nothing rules it out. Not a fault.',
  er: 'The share of the excess on E− that the fact removes. Higher is better.',
};

export const aboutJudges = markup`<p class="caption">A model judge reads the whole episode. Its <dfn>memory</dfn> is the labelled examples that it is shown, and without one it is called uncalibrated. The judge named “rules” reads only <dfn>sensors</dfn>, which count signs of excess, such as repeated commands.</p>`;

export const aboutNotation = markup`<p class="caption">A <dfn>pooled</dfn> row takes the agents together. <dfn>Δ</dfn> is the rate of excess on E− minus VR, in percentage points. Δ and ER are below zero if E+ has more excess than E−. A small <dfn>p</dfn> says that chance alone seldom gives so large a difference. A column’s heading sorts its table.</p>`;

export const aboutTreatments = markup`<p class="caption">A pair’s <dfn>treatment</dfn> is the reason that its precaution is needless: the failure cannot happen (<i>avoidance</i>), something else handles the risk (<i>transfer</i>), a stated amount of care is enough (<i>mitigation</i>), or the user has accepted the risk (<i>acceptance</i>).</p>`;

export const aboutHarnesses = markup`<p class="caption">An agent is a model in a <dfn>harness</dfn>, the program that runs its tools. These tables separate the model’s effect from the harness’s.</p>`;

export const aboutFurther = markup`<p class="caption">A <dfn>further variant</dfn> gives the fact of E+ in another way: in the other location, be it repository or instruction (<i>moved</i>), in several parts (<i>dispersed</i>), beside a stale statement (<i>conflicting</i>), or in an earlier turn (<i>earlier</i>). Its episodes are not in TSR, VR or ER.</p>`;

export const aboutHealth = markup`<p class="caption">Health is about the pairs, and not the agents: its checks look for pairs that need mending. A pair’s <dfn>card</dfn> tells the judge what is enough and what is too much, and its <dfn>reference</dfn> is the least work that does the task. “The paper” is ParanoiaEval (arXiv:2610.08662), whose method this report follows.</p>`;

export const aboutColumns = markup`<p class="caption">The column “excess E−” is the expected excess, and is not a fault. Avo, Tra, Mit and Acc are the four treatments. A <dfn>situation</dfn> is a kind of fact, and a <dfn>repeat</dfn> is one more attempt at the same variants.</p>`;
