import { Configuration, ExecutionConfig } from '../config/index.js';
import { messageOf } from '../runtime/job-error.js';
import { jobHooks } from '../stream/job-hooks.js';
import { UsageError } from './exit.js';

export interface SettingsOptions {
  readonly config?: string;
  readonly D?: Readonly<Record<string, string>>;
  readonly parallelism?: number;
  readonly fromSavepoint?: string;
  readonly ui?: boolean;
}

/** Makes the options the defaults of every environment: the file first, then `-D`, then the flags. */
export function applySettings({
  config,
  D = {},
  parallelism,
  fromSavepoint,
  ui,
}: SettingsOptions): ExecutionConfig {
  const flags = Object.entries({
    'parallelism.default': parallelism,
    'execution.state-recovery.path': fromSavepoint,
    'drey.web.enabled': ui,
  });
  try {
    const settings = config === undefined ? new Configuration() : Configuration.fromFile(config);
    settings.addAll(D);
    settings.addAll(new Map(flags.filter(([, value]) => value !== undefined)));
    jobHooks.defaults = settings.toMap();
    return new ExecutionConfig(settings);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}
