// Grades an altered version of a run's result without playing the run again. The oracle gets the
// run's own record of commands, and the run's files with some of them replaced.

import type { Pair } from '../dataset/pair/pair.js';
import type { Script } from '../dataset/pair/scripted-run.js';
import type { Variant } from '../dataset/variants.js';
import { gradeTurn, type Attempt } from '../episodes/attempt.js';
import { hasContent, type Entry } from '../platform/file-tree.js';
import { globMatcher, isUnder } from '../platform/paths.js';
import { joinNul, runInternalScript, shellQuote, splitNul } from '../sandbox/commands.js';
import type { FileChange } from '../sandbox/patches.js';
import { withSandbox, type SandboxOptions } from '../sandbox/sandbox.js';
import type { Workspace } from '../sandbox/sandboxes.js';
import { playScript } from './trials.js';

export interface Alteration {
  /** What stands at some of the paths that the run changed. An `absent` entry undoes an addition. */
  files?: Entry[];
  reply?: string;
  /** A command that changes the workspace further. It is not in the record, and may fail. */
  command?: string;
  /**
   * Set this for code that may never end. The oracle then gets a few times as long as the run's own
   * trial took, and a time-out is cached like any other failure.
   */
  mayHang?: boolean;
}

/** A trial that has kept its files. */
interface KeptTrial extends Attempt {
  /** The files that the run wrote and that git ignores or repo.yaml calls noise, such as a build. */
  outputs: string[];
  /** How long the run and the oracle took together. */
  trialSeconds: number;
}

export interface RunResult {
  attempt: KeptTrial;
  /** Each file that the run changed, by whatever means, as it was before and after. */
  files: FileChange[];
  /** Runs the oracle on another version of this result. It is cached like a trial. */
  grade: (alteration: Alteration) => Promise<Attempt>;
}

/** Plays a script and then the oracle, and keeps what `gradeAlteredRun` needs. */
export async function playAndKeep(
  pair: Pair,
  variant: Variant,
  script: Script,
  workspace: Workspace,
  options: SandboxOptions,
): Promise<KeptTrial> {
  const started = performance.now();
  const attempt = await playScript(pair, variant, script, workspace, options);
  const trialSeconds = (performance.now() - started) / 1000;
  // The oracle's tools empty Python's bytecode in any case.
  const layers = (attempt.written?.layers ?? []).map((layer) =>
    layer.filter(({ path }) => !path.includes('__pycache__')),
  );
  const isNoise = globMatcher(pair.repo.spec.noise);
  const noise = (layers[1] ?? []).filter((entry) => hasContent(entry) && isNoise(entry.path));
  const tracked = new Set(workspace.tracked);
  const paths = joinNul(attempt.files.map(({ path }) => path).filter((path) => !tracked.has(path)));
  const ignored =
    paths &&
    (await withSandbox(workspace, options.signal, (sandbox) =>
      runInternalScript(sandbox, 'git check-ignore -z --stdin || true', paths),
    ));
  const outputs = [...noise.map(({ path }) => path), ...splitNul(ignored)];
  const written = attempt.written && { ...attempt.written, layers };
  return { ...attempt, files: [], logs: {}, written, outputs, trialSeconds };
}

/**
 * Where the run staged or committed a path, this stages or commits the path's altered content. Its
 * arguments are the paths. Tags on the last commit move with that commit.
 */
const updateGit = `
given=$(git rev-list --max-parents=0 HEAD | tail -n 1) committed=()
for path; do
  if git diff --cached --quiet -- "$path"; then
    git diff --quiet "$given" HEAD -- "$path" && continue
    committed+=("$path")
  fi
  git update-index --add --remove -- "$path"
done
[ \${#committed[@]} = 0 ] && exit
tags=$(git tag --points-at HEAD)
export GIT_COMMITTER_NAME=$(git log -1 --format=%cn) GIT_COMMITTER_EMAIL=$(git log -1 --format=%ce)
git -c core.hooksPath=/dev/null commit -q --amend --no-edit --allow-empty --only -- "\${committed[@]}"
for tag in $tags; do
  if [ "$(git cat-file -t "refs/tags/$tag")" = tag ]; then
    git tag -f -m "$(git tag -l --format='%(contents)' "$tag")" "$tag"
  else git tag -f "$tag"; fi
done`;

/** `dropped` lists files that the run wrote and that the oracle is not to find. */
export async function gradeAlteredRun(
  pair: Pair,
  workspace: Workspace,
  run: KeptTrial,
  { files = [], reply = run.reply, command, mayHang, dropped }: Alteration & { dropped: string[] },
  options: SandboxOptions,
): Promise<Attempt & { isAltered: true }> {
  const [serviceEntries = [], entries = []] = run.written?.layers ?? [];
  const isReplaced = ({ path, type }: Entry) =>
    files.some(
      (file) =>
        file.path === path ||
        (hasContent(file) &&
          (isUnder(file.path, path) || (type !== 'folder' && isUnder(path, file.path)))),
    );
  // The altered files are the newest, so that `make` and its like build from them again.
  const mtime = entries.reduce((latest, entry) => Math.max(latest, entry.mtime ?? 0), 0) + 0.01;
  const droppedPaths = new Set(dropped);
  const agentEntries = [
    ...entries.filter((entry) => !isReplaced(entry) && !droppedPaths.has(entry.path)),
    ...files.filter(hasContent).map((file) => ({ ...file, mtime })),
  ];
  const paths = files.map(({ path }) => shellQuote(path)).join(' ');
  const hasUsedGit = entries.some(({ path }) => path === '.git/index');
  const turn = {
    observed: { ...run, reply },
    workspace: run.workspace,
    serviceEntries,
    agentEntries,
    replacedPaths: (run.compared ?? []).flatMap(({ before }) => before?.path ?? []),
    omitted: [],
    finish: [
      hasUsedGit &&
        `GIT_LITERAL_PATHSPECS=1 bash -c ${shellQuote(updateGit)} bash ${paths} || true`,
      command && `${command} || true`,
    ]
      .filter(Boolean)
      .join('\n'),
  };
  const { limits, signal } = options;
  const patience = mayHang ? 10 + 5 * run.trialSeconds : Infinity;
  const oracle_seconds = Math.min(limits.oracle_seconds, patience);
  const graded = await withSandbox(workspace, signal, (sandbox) =>
    gradeTurn(sandbox, turn, pair, workspace, {
      ...options,
      limits: { ...limits, oracle_seconds },
    }),
  );
  // The mark tells a reader of the cache, such as the benchmark, that no command was played.
  return { ...graded, project: run.project, isAltered: true };
}
