// A command is defined as one object: its arguments, its flags and its handler. The types that the
// handler sees are inferred from the first two, so they cannot drift apart. program.ts hands these
// objects to Commander.
import type { Dataset } from '../dataset/dataset.js';
import type { ProgressOptions } from '../platform/progress.js';
import type { Printable, Terminal } from './terminal.js';

export const exitStatus = {
  fine: 0,
  failed: 1,
  input: 2,
  environment: 3,
  interrupted: 130,
} as const;

export type Status = keyof typeof exitStatus;

interface FlagSettings<Item> {
  choices?: readonly Item[];
  /** Converts each word, and throws Commander's InvalidArgumentError to refuse it. */
  parse?: (word: string) => Item;
  /** Lets one word hold several items, so that `--agent a,b` means `--agent a b`. */
  separator?: string | RegExp;
  /** The flags that cannot be given with this one, such as `--list`. */
  conflicts?: string[];
  hidden?: boolean;
}

/** A flag or a positional argument, from which a handler gets a `Value`. */
export interface Input<Value = unknown> extends FlagSettings<unknown> {
  /** Commander's notation, such as `-j, --jobs <n>` or `[pair...]`. */
  syntax: string;
  description: string;
  defaultValue?: unknown;
  preset?: string;
  isRequired?: boolean;
  isRepeatable?: boolean;
  /** Never set. This field only carries the type of the value. */
  valueType?: () => Value;
}

export type Inputs = Record<string, Input>;

/** The values of some flags or arguments, under the keys that their definition gives them. */
export type Values<Defined> = {
  [Key in keyof Defined]: Defined[Key] extends Input<infer Value> ? Value : never;
};

/** `--pair <glob...>` gives a list, `--name <run>` one item, and `--force` a boolean. */
type FlagValue<Syntax, Item> = Syntax extends `${string}...>`
  ? Item[]
  : Syntax extends `${string}>`
    ? Item
    : Syntax extends `${string}...]`
      ? Item[] | true
      : Syntax extends `${string}]`
        ? Item | true
        : boolean;

type ArgumentValue<Syntax, Item> = Syntax extends `${string}...${string}`
  ? Item[]
  : Syntax extends `<${string}>`
    ? Item
    : Item | undefined;

export function flag<Syntax extends string, const Item = string>(
  syntax: Syntax,
  description: string,
  settings?: FlagSettings<Item>,
): Input<NoInfer<FlagValue<Syntax, Item>> | undefined> {
  return { syntax, description, ...settings };
}

export function argument<Syntax extends string, const Item = string>(
  syntax: Syntax,
  description: string,
  choices?: readonly Item[],
): Input<NoInfer<ArgumentValue<Syntax, Item>>> {
  return { syntax, description, choices };
}

/** Defines a flag that takes one value, and may be given several times. */
export function repeatableFlag(
  syntax: string,
  description: string,
  settings?: FlagSettings<string>,
): Input<string[] | undefined> {
  return { syntax, description: `${description} (repeatable)`, isRepeatable: true, ...settings };
}

export function required<Value>(input: Input<Value>): Input<NonNullable<Value>> {
  return { ...input, isRequired: true } as Input<NonNullable<Value>>;
}

export function withDefault<Value>(
  input: Input<Value>,
  defaultValue: NoInfer<NonNullable<Value>>,
): Input<NonNullable<Value>> {
  return { ...input, defaultValue } as Input<NonNullable<Value>>;
}

/** Makes a flag with an optional value, such as `--next [n]`, mean `preset` when it stands alone. */
export function withPreset<Value>(
  input: Input<Value>,
  preset: string,
): Input<Exclude<Value, true>> {
  return { ...input, preset } as Input<Exclude<Value, true>>;
}

export interface Invocation<Options = object, Args = object> {
  args: Args;
  options: Options;
  /** The dataset's folder, if -C names one. */
  folder: string | undefined;
  /** Reading this field opens the dataset, and throws if there is none. */
  readonly dataset: Dataset;
  /** Like `dataset`, for a command that also works outside one. */
  readonly optionalDataset: Dataset | undefined;
  terminal: Terminal;
  /** Aborted by Ctrl-C. */
  signal: AbortSignal;
  /** The signal, and callbacks that print steps and notices. Pass these to any slow stage. */
  progress: ProgressOptions & { signal: AbortSignal };
}

export interface CommandResult extends Printable {
  /** The default is `fine`. */
  status?: Status;
}

export interface CommandDefinition<
  Args extends Inputs = Inputs,
  Flags extends Inputs = Inputs,
  ParentFlags extends Inputs = Inputs,
> {
  name: string;
  description: string;
  alias?: string;
  hidden?: boolean;
  /** Whether this subcommand runs when none is named. */
  isDefault?: boolean;
  args?: Args;
  flags?: Flags;
  /** Flags that each make the command do something different, so that only one may be given. */
  modes?: string[];
  /** Flags that the parent command declares, and that this handler reads too. */
  parentFlags?: ParentFlags;
  subcommands?: CommandDefinition[];
  run?: (
    invocation: Invocation<Values<Flags> & Values<ParentFlags>, Values<Args>>,
  ) => CommandResult | Promise<CommandResult>;
}

export type NoInputs = Record<symbol, never>;

/** Infers the handler's types from the definition, and otherwise returns it unchanged. */
export function defineCommand<
  Args extends Inputs = NoInputs,
  Flags extends Inputs = NoInputs,
  ParentFlags extends Inputs = NoInputs,
>(definition: CommandDefinition<Args, Flags, ParentFlags>): CommandDefinition {
  return definition as CommandDefinition;
}
