import { optionalDataset } from '../../dataset/dataset.js';
import { loadTaxonomy } from '../../dataset/taxonomy.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { styled } from '../../tui/spans.js';

export default function taxonomyShow({ args: [id = ''], folder, terminal }: Invocation) {
  const situation = loadTaxonomy(optionalDataset(folder)).get(id);
  const { name, treatment, evidence_in, summary, guidance } = situation;
  const where = evidence_in === 'either' ? 'repository or the instruction' : evidence_in;
  terminal.result(situation, () => [
    [styled('bold', name), styled('dim', `  ${treatment}, with evidence in the ${where}`)],
    summary,
    '',
    ...guidance
      .split('\n')
      .map((line) => (/^#+ /.test(line) ? styled('bold', line.replace(/^#+ /, '')) : line)),
  ]);
  return exitStatus.fine;
}
