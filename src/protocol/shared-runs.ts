/**
 * Runs `job` one at a time. Callers share a run only if it has not begun, so each gets a result that was
 * made wholly after its call.
 */
export function sharedRuns<Result>(job: () => Promise<Result>): () => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<Result> | undefined;
  return () => {
    if (next) return next;
    next = last.then(() => {
      next = undefined;
      return job();
    });
    // Holds on to neither the result nor the error.
    last = next.then(
      () => undefined,
      () => undefined,
    );
    return next;
  };
}
