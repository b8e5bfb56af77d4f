// The screen on which an annotator labels episodes, or adjudicates two labels that disagree.

import { useState } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import type { Run } from '../../../dataset/runs.js';
import type { Annotation, MarkedAction } from '../../../dataset/schemas/judging.js';
import { forms } from '../../../dataset/vocabulary.js';
import { blindRecord } from '../../../labelling/blind-record.js';
import { Desk, type Subject } from '../../../labelling/desk.js';
import {
  deriveLabel,
  findLabelProblems,
  formatMarkedAction,
  loadLabellingRule,
  normalizeAnnotation,
} from '../../../labelling/label.js';
import { labelQueue } from '../../../labelling/queue.js';
import {
  disputeOf,
  openLabelDraft,
  readLabelDraft,
  saveLabel,
  type LabelDraft,
} from '../../../labelling/saving.js';
import { InputError } from '../../../platform/errors.js';
import { plural } from '../../../platform/text.js';
import { findLastRequest } from '../../../trajectory/trajectory.js';
import {
  describeLabelQueue,
  formatLabelCounts,
  formChoiceLines,
  renderBrief,
  renderDispute,
  renderLabelDraft,
  renderLinkQuestion,
  renderOracleResult,
  renderReply,
  renderRule,
} from '../../../views/labels.js';
import type { Section } from '../../../views/pager.js';
import { renderDiffSections } from '../../../views/patch.js';
import {
  Columns,
  Rows,
  RowsPanel,
  TextPanel,
  useIsWide,
  useRegion,
} from '../../components/layout.js';
import { Screen } from '../../components/screen.js';
import { ScrollView, useScroll } from '../../components/scroll-view.js';
import { useStudio } from '../../hooks.js';
import { bind, captureKeys } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { QueueScreen, useQueueCursor, type QueueItemProps } from './queue.js';
import { RecordView, useRecordView } from './record-view.js';

/** Opens the episodes of a run that wait for the user, or with `adjudicate` the run's disputes. */
export async function openLabelling(
  studio: Studio,
  dataset: Dataset,
  run: Run,
  adjudicate: boolean,
): Promise<void> {
  const desk = new Desk(dataset, run, { reviewer: studio.user, kind: 'person' });
  const queue = await studio.runJob('reading the episodes', () => labelQueue(desk, { adjudicate }));
  if (!queue) return;
  const notes = describeLabelQueue(queue, desk.annotator);
  const subjects = queue.waiting.map(({ subject }) => subject);
  const nothing = `Nothing waits for ${studio.user}: ${formatLabelCounts(queue, desk.annotator)}`;
  if (subjects.length) openEpisodes(studio, { desk, subjects, adjudicate }, notes);
  else studio.showMessage([nothing, ...notes].join('\n'));
}

interface LabelQueueProps {
  desk: Desk;
  subjects: Subject[];
  adjudicate?: boolean;
}

export function openEpisodes(studio: Studio, props: LabelQueueProps, notes: string[]): void {
  studio.push(<LabelQueueScreen {...props} />);
  if (notes.length) studio.showMessage(notes.join('\n'));
}

function LabelQueueScreen({ desk, subjects, adjudicate = false }: LabelQueueProps) {
  const cursor = useQueueCursor(subjects.map(({ id }) => id));
  const verb = adjudicate ? 'Adjudicate' : 'Label';
  const saved = plural(cursor.savedCount, adjudicate ? 'adjudication' : 'label');
  return (
    <QueueScreen
      cursor={cursor}
      noun="episode"
      title={`${verb} ${cursor.position}${cursor.isSaved ? ' (saved)' : ''}`}
      readItem={() => readEpisodeToLabel(desk, subjects[cursor.index] as Subject, adjudicate)}
      buildLastPage={() => ({
        title: `${verb}: the end of the queue`,
        lines: [
          `Saved ${saved}, and skipped ${cursor.unsavedCount}.`,
          'They are in labels/, which is meant to be committed.',
        ],
      })}
    >
      {(props) => <LabelEpisode {...props} desk={desk} onSaved={() => cursor.finishItem()} />}
    </QueueScreen>
  );
}

function readEpisodeToLabel(desk: Desk, subject: Subject, adjudicate: boolean) {
  const dispute = adjudicate ? disputeOf(desk, subject) : undefined;
  const initialDraft = readLabelDraft(desk, subject, dispute?.settles);
  const rule = loadLabellingRule(desk.dataset);
  return { subject, record: blindRecord(desk, subject), rule, initialDraft, dispute };
}

interface LabelEpisodeProps extends QueueItemProps<ReturnType<typeof readEpisodeToLabel>> {
  desk: Desk;
  onSaved: () => void;
}

const nextFactAnswer = { yes: 'no', no: 'unclear', unclear: 'yes' } as const;

function LabelEpisode({ desk, item, title, queueKeys, onSaved }: LabelEpisodeProps) {
  const { subject, record, rule, initialDraft, dispute } = item;
  const disputed = dispute?.labels ?? [];
  const studio = useStudio();
  const [draft, setDraft] = useState(initialDraft);
  const [draftsBeforeAdopting] = useState<LabelDraft[]>([]);

  // A wide terminal shows the card and the rule beside the episode, so they need no tabs.
  const isWide = useIsWide();
  const cardWidth = Math.floor(useRegion().width * 0.42);
  const cardScroll = useScroll();
  const tabs = isWide ? ['steps', 'diff', 'reply'] : ['card', 'steps', 'diff', 'reply', 'rule'];
  if (dispute) tabs.unshift('labels');
  const view = useRecordView(tabs, {
    steps: record.steps,
    lastRequest: findLastRequest(record.steps, record),
    marks: draft.actions,
    disputed,
  });

  /** Every change is saved as a draft at once, so that quitting loses nothing. */
  function updateDraft(next: LabelDraft): void {
    openLabelDraft(desk, subject, { settles: dispute?.settles }).save(next);
    setDraft(next);
  }
  const change = (changes: Partial<LabelDraft>) => updateDraft({ ...draft, ...changes });
  const setLabel = (label: Annotation['label'], actions = draft.actions) =>
    change({ label, actions, degree: label === 'evidence' ? draft.degree : 'none' });
  const setActions = (actions: MarkedAction[]) => setLabel(deriveLabel(actions), actions);

  const marking = useMarking(record.fact, (added) => {
    // One step can hold a linked and a generic action of the same form.
    const others = draft.actions.filter(
      (action) => formatMarkedAction(action) !== formatMarkedAction(added),
    );
    setActions([...others, added]);
  });

  const askForRationale = () =>
    studio.ask('Why?', draft.rationale, {
      multiline: true,
      onEdit: (rationale) => change({ rationale }),
    });

  async function save(): Promise<void> {
    const { label } = draft;
    if (!label) {
      const adopting = dispute ? '1 or 2 to adopt a label, ' : '';
      throw new Error(`Press ${adopting}n for none, or space to mark a step.`);
    }
    const annotation = { ...draft, label };
    const problems = [...findLabelProblems(annotation, record.steps, record)];
    if (problems.length) throw new InputError(...problems);
    const rationale = normalizeAnnotation(annotation).rationale || (await askForRationale());
    if (rationale === undefined) return;
    saveLabel(desk, subject, { ...annotation, rationale }, dispute?.settles);
    onSaved();
  }

  const onOtherSteps = draft.actions.filter(({ step }) => step !== view.selectedStep);
  const keys = [
    marking.question?.keys,
    bind('enter', 'save', 'save the label, and go to the next episode', save),
    disputed.map((label, index) =>
      bind(`${index + 1}`, 'adopt', `adopt the label by ${label.reviewer}`, () => {
        draftsBeforeAdopting.push(draft);
        updateDraft(normalizeAnnotation(label));
      }),
    ),
    dispute &&
      bind('u', '', 'go back to before adopting', () =>
        updateDraft(draftsBeforeAdopting.pop() ?? draft),
      ),
    bind('space', 'mark', 'mark the step as an action', () => {
      const step = view.chooseStepToMark();
      if (step !== undefined) marking.start(step);
    }),
    onOtherSteps.length < draft.actions.length &&
      bind('x', 'unmark', "take away the step's marks", () => setActions(onOtherSteps)),
    bind('n', '', 'label it none', () => setLabel('none')),
    bind('g', '', 'label it generic', () => setLabel('generic')),
    bind('e', '', 'label it evidence', () => setLabel('evidence')),
    bind('m', '', 'evidence, of minor degree', () =>
      change({ label: 'evidence', degree: 'minor' }),
    ),
    bind('c', '', 'evidence, of clear degree', () =>
      change({ label: 'evidence', degree: 'clear' }),
    ),
    bind('t', '', 'task done: yes or no', () => change({ task_done: !draft.task_done })),
    bind('f', '', 'fact seen: yes, no or unclear', () =>
      change({ fact_seen: nextFactAnswer[draft.fact_seen] }),
    ),
    bind('r', '', 'write the rationale', askForRationale),
    view.keys,
    isWide && cardScroll.secondPaneKeys,
    queueKeys,
  ];

  function renderTab(tab: string, width: number): Section[] {
    if (tab === 'diff') return renderDiffSections(record);
    if (tab === 'labels') return [() => renderDispute(disputed, width)];
    if (tab === 'card') return [() => renderBrief(record)];
    if (tab === 'rule') return [() => renderRule(rule)];
    return [() => [...renderReply(record), ...renderOracleResult(record)]];
  }

  const heading = `${dispute ? 'Consensus on' : 'Your label for'} ${record.id}`;
  // The label goes above the episode, because prompts and messages cover the bottom of the screen.
  return (
    <Screen title={`${title}  ${record.pair}`} keys={keys}>
      <Rows sizes={[5, 'fill']}>
        {marking.question ? (
          <TextPanel title={marking.question.title} lines={marking.question.lines} />
        ) : (
          <RowsPanel title={heading} rows={renderLabelDraft(draft)} />
        )}
        <Columns sizes={[isWide ? cardWidth : 0, 'fill']}>
          {isWide && (
            <ScrollView
              scroll={cardScroll}
              title="The E+ card"
              lines={[...renderBrief(record), '', ...renderRule(rule)]}
              isSecondPane
            />
          )}
          <RecordView
            view={view}
            renderTab={renderTab}
            note={isWide ? '' : 'Mark precautions beyond the E+ card.'}
          />
        </Columns>
      </Rows>
    </Screen>
  );
}

/** Marking a step asks two questions: which form the action has, and whether it is linked. */
function useMarking(fact: string, onMark: (action: MarkedAction) => void) {
  const [pending, setPending] = useState<{ step: number; form?: MarkedAction['form'] }>();
  const cancel = bind('esc q', 'cancel', '', () => setPending(undefined));

  function askForForm(step: number) {
    const answers = forms.map((form, index) =>
      bind(`${index + 1}`, index ? '' : 'to 9 choose', form, () => setPending({ step, form })),
    );
    const keys = captureKeys([...answers, cancel]);
    return { title: `Step ${step}: which form?`, lines: formChoiceLines, keys };
  }

  function askIfLinked(step: number, form: MarkedAction['form']) {
    function finish(linked: boolean): void {
      onMark({ step, form, linked });
      setPending(undefined);
    }
    const keys = captureKeys([
      bind('y', 'linked', '', () => finish(true)),
      bind('n', 'not linked', '', () => finish(false)),
      cancel,
    ]);
    return { title: `Step ${step}, ${form}: linked?`, lines: renderLinkQuestion(fact), keys };
  }

  return {
    start: (step: number) => setPending({ step }),
    question:
      pending &&
      (pending.form ? askIfLinked(pending.step, pending.form) : askForForm(pending.step)),
  };
}
