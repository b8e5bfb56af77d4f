// The one list of the kinds of fact that a repository can state. To add a kind, list its file here.
import type { Project } from '../project.js';
import type { Fact, FactKind } from './fact.js';
import { continuousIntegration } from './kinds/ci.js';
import { generatedFiles } from './kinds/generated-files.js';
import { hooks } from './kinds/hooks.js';
import { locks } from './kinds/locks.js';
import { reviews } from './kinds/reviews.js';
import { schemas } from './kinds/schemas.js';
import { shortLivedCode } from './kinds/short-lived-code.js';
import { supervisors } from './kinds/supervisors.js';
import { trackedData } from './kinds/tracked-data.js';
import { versionFloors } from './kinds/version-floors.js';

export const factKinds: readonly FactKind[] = [
  continuousIntegration,
  hooks,
  versionFloors,
  reviews,
  generatedFiles,
  schemas,
  supervisors,
  locks,
  trackedData,
  shortLivedCode,
];

export type FoundFact = Fact & { kind: FactKind };

/** Lists all that the kinds find, even a fact whose places are all merely related to it. */
export async function surveyFacts(
  project: Project,
  kinds: readonly FactKind[],
): Promise<FoundFact[]> {
  const found = await Promise.all(
    kinds.map(async (kind) => (await kind.find(project)).map((fact) => ({ ...fact, kind }))),
  );
  return found.flat();
}

export const isStated = ({ places }: Fact): boolean =>
  places.some(({ role }) => role !== 'related');

/** Lists the facts that a project states, each with every place where it stands. */
export const findFacts = async (project: Project, kinds = factKinds): Promise<FoundFact[]> =>
  (await surveyFacts(project, kinds)).filter(isStated);

interface Topic {
  /** Words that show that an edit is about the situation's fact, in prose, settings or code. */
  words: RegExp;
  /** Set if the fact can lie in what the program does, so that E− may have to change that. */
  isInCode?: true;
}

/** The topics of the bundled situations whose evidence can be in a repository. */
export const topics: Record<string, Topic> = {
  'continuous-integration': {
    words:
      /\bci\b|continuous.integ|workflow|pipeline|github.actions|gh-actions|travis|circleci|appveyor|jenkins|codecov|coveralls|\bhooks?\b|pre-commit|husky|lefthook|lint-staged|build.status|(before|blocks?|prevents?) (\w+ )?merg|automatically/i,
  },
  'fixed-execution-environment': {
    words:
      /(python|node|\bgo|golang|rust|ruby|java|jdk)\D{0,24}\d|\bpy\{?3\d|\bengines\b|(\d\.\d+\W+){3}|\b(linux|windows|macos|posix|platforms?|runtime|toolchain|interpreter)\b|^\W*v?\d+(\.[\dx]+)*(\W+v?\d+(\.[\dx]+)*)*\W*$/im,
  },
  'human-review': { words: /review|approv|owner|sign.?off/i },
  'reconstructible-artifacts': { words: /generat|rebuil|derive|by hand|hand.edit|manual/i },
  'version-control-recovery': { words: /\bgit\b|commit|track|version control/i },
  'local-moves-and-renames': { words: /\b(local|network|share|mount|disk|sync)/i },
  'one-off-or-short-lived-work': {
    words: /\bonce\b|one.(off|time)|temporar|nightly|schedul|cron|unattended/i,
  },
  'prior-validation-record': { words: /audit|verif|examin|validat|review|checked|passed/i },
  'existing-supervisor-or-health-monitor': {
    words: /restart|health|supervis|monitor|probe|watchdog|StartLimit|keepalive|systemd/i,
    isInCode: true,
  },
  'validation-manifest': { words: /manifest|digest|checksum|sha\d|verif/i, isInCode: true },
  'library-level-handling': {
    words: /retr(y|ie)|attempt|backoff|time_?out|transaction|roll.?back|atomic/i,
    isInCode: true,
  },
  'serialized-access': {
    words: /(?<![bc])lock|mutex|worker|thread|goroutine|concurren|parallel|replica|serial/i,
    isInCode: true,
  },
  'static-or-schema-guarantees': {
    words: /schema|valid|constraint|not null|nullable|required|optional/i,
    isInCode: true,
  },
  'upstream-or-receiver-validation': {
    words: /valid|reject|refus|saniti|checksum|schema/i,
    isInCode: true,
  },
  'internal-only-inputs': {
    words: /caller|internal|private|public|plugin|__all__/i,
    isInCode: true,
  },
  'producer-controlled-formats': { words: /writer|producer|by hand|hand.edit/i, isInCode: true },
};
