/** The caller's thread counts as a new worker for each inline job, or once for inline jobs that overlap. */
export const thisWorker = { generation: 0, inlineJobs: 0 };

/** Returns the function that marks the job's end. */
export function beginInlineJob(): () => void {
  if (thisWorker.inlineJobs++ === 0) thisWorker.generation++;
  return () => void thisWorker.inlineJobs--;
}
