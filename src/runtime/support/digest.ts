/** Loaded on first use: it costs milliseconds, and most jobs never need it. */
function crypto(): typeof import('node:crypto') {
  return process.getBuiltinModule('node:crypto');
}

export function createChecksum(): import('node:crypto').Hash {
  return crypto().createHash('sha256');
}

/** A short text that changes whenever one of the texts does. */
export function digest(texts: Iterable<string>): string {
  const checksum = createChecksum();
  for (const text of texts) checksum.update(`${text.length}:${text}`);
  return checksum.digest('hex').slice(0, 16);
}

/** 32 hexadecimal digits, as Flink's ids have. */
export function randomId(): string {
  return crypto().randomBytes(16).toString('hex');
}
