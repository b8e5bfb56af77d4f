import { useMemo, useState } from 'react';
import type { Dataset } from '../../../dataset/dataset.js';
import type { Run } from '../../../dataset/runs.js';
import { blindRecord } from '../../../labelling/blind-record.js';
import { Desk, type Subject } from '../../../labelling/desk.js';
import { labelQueue } from '../../../labelling/queue.js';
import { disputeOf, readLabelDraft } from '../../../labelling/saving.js';
import { collectProblems, formatProblem, type Problem } from '../../../platform/errors.js';
import { plural } from '../../../platform/text.js';
import { describeLabelQueue, formatLabelCounts } from '../../../views/labels.js';
import { styled } from '../../../views/spans.js';
import { Page } from '../../components/screen.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { LabelEpisode, type OpenedEpisode } from './label-episode.js';

interface LabellingProps {
  desk: Desk;
  subjects: Subject[];
  adjudicate?: boolean;
}

function openEpisode(desk: Desk, subject: Subject, adjudicate?: boolean): OpenedEpisode {
  const dispute = adjudicate ? disputeOf(desk, subject) : undefined;
  const start = readLabelDraft(desk, subject, dispute?.settles);
  return { subject, record: blindRecord(desk, subject), start, dispute };
}

/** One episode after another. The end is a page of its own, so that the last can be put right too. */
function Labelling({ desk, subjects, adjudicate }: LabellingProps) {
  const [index, setIndex] = useState(0);
  const [saved] = useState(() => new Set<Subject>());
  const subject = subjects[index];
  const { opened, problems } = useMemo(() => {
    const found: Problem[] = [];
    const episode = subject && collectProblems(found, () => openEpisode(desk, subject, adjudicate));
    return { opened: episode, problems: found };
  }, [subject]);

  const verb = adjudicate ? 'Adjudicate' : 'Label';
  const moves = [
    subject && bind('s', 'skip', 'leave this episode for later', () => setIndex(index + 1)),
    index > 0 && bind('p', 'previous', 'the episode before', () => setIndex(index - 1)),
  ];
  if (!subject) {
    const lines = [
      `Saved ${plural(saved.size, adjudicate ? 'adjudication' : 'label')}, and skipped ${subjects.length - saved.size}.`,
      'They are in labels/, which is meant to be committed.',
    ];
    return <Page title={`${verb}: the end of the queue`} lines={lines} keys={moves} />;
  }
  const title = `${verb} ${index + 1} of ${subjects.length}${saved.has(subject) ? ' (saved)' : ''}`;
  if (!opened) {
    return (
      <Page
        title={title}
        lines={problems.map((problem) => styled('red', formatProblem(problem)))}
        keys={moves}
      />
    );
  }
  const onSaved = () => {
    saved.add(subject);
    setIndex(index + 1);
  };
  return (
    <LabelEpisode
      key={subject.id}
      {...opened}
      desk={desk}
      title={title}
      moves={moves}
      onSaved={onSaved}
    />
  );
}

export function openEpisodes(studio: Studio, props: LabellingProps, notes: string[]): void {
  studio.push(<Labelling {...props} />);
  if (notes.length) studio.showMessage(notes.join('\n'));
}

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
