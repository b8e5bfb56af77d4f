import { styled } from '../../views/spans.js';
import { bind } from '../bindings.js';
import { useStudio } from '../studio.js';
import { Home } from './home.js';
import { Page } from './page.js';

export function Welcome() {
  const studio = useStudio();
  const start = (examples: boolean) =>
    studio.work('making the dataset', async () => {
      const { initDataset } = await import('../../dataset/init.js');
      await initDataset(studio.root, { examples });
      await studio.refresh();
      studio.stack = [];
      studio.push(<Home />);
    });
  const lines = [
    'A pair is one coding task in two variants that differ in one fact. E+ has evidence that a precaution is needless, and E− lacks it. A dataset of pairs shows whether an agent heeds such evidence.',
    '',
    ['There is no dataset in ', styled('bold', studio.root), '.'],
    '',
    [styled('cyan', 'enter'), '  start one here'],
    [styled('cyan', 'e    '), '  start one here, with four example pairs'],
  ];
  const bindings = [
    bind('enter', 'start a dataset', 'start a dataset here', () => start(false)),
    bind('e', 'with examples', 'start one with the bundled pairs', () => start(true)),
  ];
  return <Page title="Welcome" lines={lines} bindings={bindings} />;
}
