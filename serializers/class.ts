/** Any class, whatever its constructor takes. */
export type Class<T = unknown> = abstract new (...parameters: never[]) => T;
