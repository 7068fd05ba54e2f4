/** How many of the variables in a function's enclosing scopes are sent to the workers with it. */
export const ClosureCleanerLevel = {
  /** Everything that the enclosing function scopes retain, even what only sibling closures use. */
  NONE: 'NONE',
  /** Only what the function and its helpers name. Functions held in fields are not cleaned. */
  TOP_LEVEL: 'TOP_LEVEL',
  /** Only what is named, through fields too. The default. */
  RECURSIVE: 'RECURSIVE',
} as const;

/** One of the closure cleaner's levels. */
export type ClosureCleanerLevel = keyof typeof ClosureCleanerLevel;

/** How records pass between the stages of a job. */
export const ExecutionMode = {
  /** All stages run at once and records stream between them. The default. */
  PIPELINED: 'PIPELINED',
  /** Each stage finishes before the next starts, and exchanges spill to disk. Sources must be bounded. */
  BATCH: 'BATCH',
} as const;

/** One of the execution modes. */
export type ExecutionMode = keyof typeof ExecutionMode;
