import { openOptionalDataset } from '../../dataset/dataset.js';
import { plural } from '../../platform/text.js';
import { verifyRelease } from '../../release/verify.js';
import { marks } from '../../views/blocks.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function releaseVerify({ args: [given = ''], folder, terminal }: Invocation) {
  const verification = verifyRelease(openOptionalDataset(folder), given);
  const { name, hash, pairs, intact, problems } = verification;
  terminal.result(verification, () =>
    intact
      ? [[marks.pass, ` ${name} is intact: ${plural(pairs, 'pair')}, with the hash ${hash}`]]
      : problems.map((problem) => [marks.fail, ` ${problem}`]),
  );
  return intact ? exitStatus.fine : exitStatus.failed;
}
