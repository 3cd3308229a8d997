// When to retry a request, and how long to wait.

import { APIConnectionError, APIError } from "./errors.js";

/** For one request that waits. Proxies often cut a silent connection after a minute. */
export const MAX_WAIT_SECONDS = 30;
/** How long a wait, a stream or a call's result keeps trying to reach the server. */
export const OUTAGE_SECONDS = 300;
const MAX_PAUSE_SECONDS = 60;

export function sleep(seconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      signal?.aborted ? reject(signal.reason) : resolve();
    };
    const timer = setTimeout(finish, seconds * 1000);
    signal?.addEventListener("abort", finish);
  });
}

export class Deadline {
  readonly #at: number;

  constructor(seconds = Number.POSITIVE_INFINITY) {
    this.#at = performance.now() + seconds * 1000;
  }

  get hasPassed(): boolean {
    return performance.now() >= this.#at;
  }

  /** Return `seconds`, or the time that is left if that is less. */
  limit(seconds: number): number {
    return Math.round(Math.max(0, Math.min(seconds * 1000, this.#at - performance.now()))) / 1000;
  }
}

export function isTransient(error: unknown): boolean {
  if (!(error instanceof APIError)) return error instanceof APIConnectionError;
  return [408, 429].includes(error.status) || error.status >= 500 || error.code === "request_in_progress";
}

/** Counts the failures of one request. With `forSeconds`, the request is retried for that long. */
export class Retries {
  #failures = 0;
  #deadline = new Deadline();

  constructor(
    private readonly method: string,
    private readonly maxRetries: number,
    private readonly forSeconds = 0,
  ) {}

  reset(): void {
    this.#failures = 0;
  }

  /** Wait before the next try, or throw `error`. */
  async pauseOrThrow(error: unknown, signal?: AbortSignal): Promise<void> {
    if (this.#failures++ === 0) this.#deadline = new Deadline(this.forSeconds);
    const hasTriesLeft = this.#failures <= this.maxRetries || !this.#deadline.hasPassed;
    // Only a POST has an idempotency key, so any other change is retried only if it surely had no effect.
    const isSafe = ["GET", "POST"].includes(this.method) || (error instanceof APIError && error.status === 429);
    if (!(hasTriesLeft && isSafe && isTransient(error))) throw error;
    const asked = error instanceof APIError ? Number(error.headers.get("Retry-After")) : 0;
    const backoff = Math.min(0.25 * 2 ** this.#failures, 8) * (1 - Math.random() / 4);
    await sleep(asked > 0 ? Math.min(asked, MAX_PAUSE_SECONDS) : backoff, signal);
  }
}
