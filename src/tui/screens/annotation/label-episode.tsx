import { useMemo, useState } from 'react';
import type { Annotation, Label, MarkedAction } from '../../../dataset/schemas/judging.js';
import { forms } from '../../../dataset/vocabulary.js';
import type { BlindRecord } from '../../../labelling/blind-record.js';
import type { Desk, Subject } from '../../../labelling/desk.js';
import { deriveLabel, findLabelProblems, normalizeAnnotation } from '../../../labelling/label.js';
import {
  saveLabel,
  saveLabelDraft,
  type Dispute,
  type LabelDraft,
} from '../../../labelling/saving.js';
import { InputError } from '../../../platform/errors.js';
import {
  formChoiceLines,
  labellingRuleLines,
  renderBrief,
  renderDiffSections,
  renderDispute,
  renderLabelDraft,
  renderLinkQuestion,
  renderReply,
} from '../../../views/labels.js';
import type { Section } from '../../../views/pager.js';
import type { Line } from '../../../views/spans.js';
import {
  Columns,
  Panel,
  panelMargin,
  Rows,
  TextPanel,
  TextRows,
  useIsWide,
  useRegion,
} from '../../components/layout.js';
import { Screen } from '../../components/screen.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { Tabs } from '../../components/tabs.js';
import { useStudio } from '../../hooks.js';
import { bind, captureKeys, type Binding, type Keys } from '../../keys.js';
import { StepList, useStepList } from './step-list.js';

export interface OpenedEpisode {
  subject: Subject;
  record: BlindRecord;
  start: LabelDraft;
  dispute?: Dispute;
}

interface LabelEpisodeProps extends OpenedEpisode {
  desk: Desk;
  title: string;
  /** The keys that lead to other episodes. */
  moves: Keys;
  onSaved: () => void;
}

const nextAnswer = { yes: 'no', no: 'unclear', unclear: 'yes' } as const;

/** The label stands above the episode, since prompts and messages cover the foot. */
export function LabelEpisode({
  desk,
  subject,
  record,
  start,
  dispute,
  title,
  moves,
  onSaved,
}: LabelEpisodeProps) {
  const studio = useStudio();
  const [draft, setDraft] = useState(start);
  const [replaced] = useState<LabelDraft[]>([]);
  const labels = dispute?.labels ?? [];
  const reading = useReading(record, draft.actions, labels);

  function replace(next: LabelDraft): void {
    saveLabelDraft(desk, subject, next, dispute?.settles);
    setDraft(next);
  }
  const keep = (changes: Partial<LabelDraft>) => replace({ ...draft, ...changes });
  const withLabel = (label: Annotation['label']): Partial<LabelDraft> => ({
    label,
    degree: label === 'evidence' ? draft.degree : 'none',
  });
  const setActions = (actions: MarkedAction[]) =>
    keep({ actions, ...withLabel(deriveLabel(actions)) });
  const marking = useMarking(record.fact, (action) =>
    setActions([
      ...draft.actions.filter(({ step, form }) => step !== action.step || form !== action.form),
      action,
    ]),
  );
  const { step } = reading;

  function mark(): void {
    if (!step) reading.showSteps();
    else if (step.source === 'agent') marking.start(step.step);
    else studio.showError(`Step ${step.step} is not the agent's.`);
  }

  const askWhy = () =>
    studio.ask('Why?', draft.rationale, {
      multiline: true,
      onEdit: (rationale) => keep({ rationale }),
    });

  async function submit(): Promise<void> {
    const { label } = draft;
    if (!label)
      throw new Error(
        `Press ${dispute ? '1 or 2 to adopt a label, ' : ''}n for none, or space to mark a step.`,
      );
    const problems = [...findLabelProblems({ ...draft, label }, record.steps)];
    if (problems.length) throw new InputError(...problems);
    const rationale = normalizeAnnotation({ ...draft, label }).rationale || (await askWhy());
    if (rationale === undefined) return;
    saveLabel(desk, subject, { ...draft, label, rationale }, dispute?.settles);
    onSaved();
  }

  const unmarked = draft.actions.filter((action) => action.step !== step?.step);
  const { question } = marking;
  const keys = [
    question?.keys,
    bind('enter', 'save', 'save the label, and go to the next episode', submit),
    labels.map((label, index) =>
      bind(`${index + 1}`, 'adopt', `adopt the label by ${label.reviewer}`, () => {
        replaced.push(draft);
        replace(normalizeAnnotation(label));
      }),
    ),
    dispute && bind('u', '', 'go back to before adopting', () => replace(replaced.pop() ?? draft)),
    bind('space', 'mark', 'mark the step as an action', mark),
    unmarked.length < draft.actions.length &&
      bind('x', 'unmark', "take away the step's marks", () => setActions(unmarked)),
    (['none', 'generic', 'evidence'] as const).map((label) =>
      bind(label.charAt(0), '', `label it ${label}`, () => keep(withLabel(label))),
    ),
    (['minor', 'clear'] as const).map((degree) =>
      bind(degree.charAt(0), '', `evidence, of ${degree} degree`, () =>
        keep({ label: 'evidence', degree }),
      ),
    ),
    bind('t', '', 'task done: yes or no', () => keep({ task_done: !draft.task_done })),
    bind('f', '', 'fact seen: yes, no or unclear', () =>
      keep({ fact_seen: nextAnswer[draft.fact_seen] }),
    ),
    bind('r', '', 'write the rationale', askWhy),
    reading.keys,
    moves,
  ];
  return (
    <Screen title={`${title}  ${record.pair}`} keys={keys}>
      <Rows sizes={[5, 'fill']}>
        {question ? (
          <TextPanel title={question.title} lines={question.lines} />
        ) : (
          <Panel title={`${dispute ? 'Consensus on' : 'Your label for'} ${record.id}`}>
            <TextRows rows={renderLabelDraft(draft)} />
          </Panel>
        )}
        {reading.content}
      </Rows>
    </Screen>
  );
}

/** Marking a step takes two keys: its form, then whether it is linked. */
function useMarking(fact: string, onMark: (action: MarkedAction) => void) {
  const [marking, setMarking] = useState<{ step: number; form?: MarkedAction['form'] }>();
  const start = (step: number) => setMarking({ step });
  const ask = (title: string, lines: Line[], answers: Binding[]) => ({
    start,
    question: {
      title,
      lines,
      keys: captureKeys([...answers, bind('esc q', 'cancel', '', () => setMarking(undefined))]),
    },
  });

  if (!marking) return { start, question: undefined };
  const { step, form } = marking;
  if (!form) {
    const answers = forms.map((each, index) =>
      bind(`${index + 1}`, index ? '' : 'to 9 choose', each, () =>
        setMarking({ step, form: each }),
      ),
    );
    return ask(`Step ${step}: which form?`, formChoiceLines, answers);
  }
  const finish = (linked: boolean) => () => {
    onMark({ step, form, linked });
    setMarking(undefined);
  };
  return ask(`Step ${step}, ${form}: linked?`, renderLinkQuestion(fact), [
    bind('y', 'linked', '', finish(true)),
    bind('n', 'not linked', '', finish(false)),
  ]);
}

/** An episode in tabs. A wide terminal keeps the card and the rule beside the others. */
function useReading(record: BlindRecord, actions: MarkedAction[], labels: Label[]) {
  const isWide = useIsWide();
  const { width } = useRegion();
  const cardWidth = isWide ? Math.floor(width * 0.42) : 0;
  const ownTabs = isWide ? ['steps', 'diff', 'reply'] : ['card', 'steps', 'diff', 'reply', 'rule'];
  const tabs = labels.length ? ['labels', ...ownTabs] : ownTabs;
  const [chosen, setTab] = useState<string>();
  const index = chosen ? Math.max(0, tabs.indexOf(chosen)) : 0;
  const tab = tabs[index];

  const sections = useMemo((): Section[] => {
    if (tab === 'diff') return renderDiffSections(record);
    if (tab === 'labels') return [() => renderDispute(labels, width - cardWidth - panelMargin)];
    if (tab === 'card') return [() => renderBrief(record)];
    return [() => (tab === 'rule' ? labellingRuleLines : renderReply(record))];
  }, [tab, width]);
  const scroll = useScroll(tab);
  const cardScroll = useScroll();
  const steps = useStepList(record, actions, labels);

  const turn = (by: number) => setTab(tabs.at((index + by) % tabs.length));
  const keys = [
    bind('tab right l', tabs.at((index + 1) % tabs.length) ?? '', 'the next tab', () => turn(1)),
    bind('shift-tab left h', '', 'the tab before', () => turn(-1)),
    tab === 'steps' ? steps.keys : scroll.keys,
    isWide && cardScroll.secondPaneKeys,
  ];
  const content = (
    <Columns sizes={[cardWidth, 'fill']}>
      {isWide && (
        <ScrollView
          scroll={cardScroll}
          title="The E+ card"
          lines={[...renderBrief(record), '', ...labellingRuleLines]}
          isSecondPane
        />
      )}
      <Tabs
        names={tabs}
        selected={index}
        note={isWide ? '' : 'Mark needless defence, by the E+ card.'}
      >
        {tab === 'steps' ? (
          <StepList steps={steps} />
        ) : (
          <ScrollView scroll={scroll} sections={sections} sectionName="file" />
        )}
      </Tabs>
    </Columns>
  );
  return {
    keys,
    content,
    /** The step under the cursor, while the steps are in view. */
    step: tab === 'steps' ? steps.selected : undefined,
    showSteps: () => setTab('steps'),
  };
}
