import { openOptionalDataset } from '../../dataset/dataset.js';
import { loadTaxonomy } from '../../dataset/taxonomy.js';
import { renderSituation } from '../../views/situation.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function taxonomyShow({ args: [id = ''], folder, terminal }: Invocation) {
  const situation = loadTaxonomy(openOptionalDataset(folder)).get(id);
  terminal.result(situation, () => renderSituation(situation));
  return exitStatus.fine;
}
