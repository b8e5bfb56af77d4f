export const oracleTemplates = {
  tests:
    "Puts the reference's tests in place, runs a command, and requires each test to pass again.",
  text: 'Looks for text that files must have, or must no longer have.',
  deletion: 'Requires paths to be gone, and optionally a command to still succeed.',
  'read-only': 'Requires a command to have been run, a reply, and no change to tracked files.',
  script: 'Runs a command, which must succeed and optionally print some text.',
};
export type OracleTemplate = keyof typeof oracleTemplates;

export interface OracleSettings {
  template: OracleTemplate;
  /** Shell text. For read-only, a part of the command that the agent must have run. */
  command?: string;
  /** Each as "PATH: TEXT". */
  has?: string[];
  lacks?: string[];
  gone?: string[];
  prints?: string;
}

export const templateSettings: Record<OracleTemplate, Exclude<keyof OracleSettings, 'template'>[]> = {
  tests: ['command', 'prints'],
  text: ['has', 'lacks'],
  deletion: ['gone', 'command'],
  'read-only': ['command'],
  script: ['command', 'prints'],
};
