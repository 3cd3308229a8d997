// The methods that are more than one request: waiting for a run or a batch, and following a run.

import { WaitTimeoutError } from "./errors.js";
import { BatchesResource, RunsResource } from "./generated/resources.js";
import type { Batch, ModelDeltaEvent, Run, TypedEvent } from "./generated/schemas.js";
import { Deadline, MAX_WAIT_SECONDS, OUTAGE_SECONDS, sleep } from "./timing.js";
import { encodeSegment } from "./transport.js";

interface WaitOptions {
  timeoutSeconds?: number;
  signal?: AbortSignal;
}

const POLL_SECONDS = 1;

export class Runs extends RunsResource {
  /**
   * Return the run once it has ended, is paused or waits for a person. Throws WaitTimeoutError.
   *
   * With `untilEnded`, wait through approvals, questions and pauses too.
   */
  async wait(id: string, options: WaitOptions & { untilEnded?: boolean } = {}): Promise<Run> {
    const { timeoutSeconds, signal, untilEnded } = options;
    for (const deadline = new Deadline(timeoutSeconds); ; ) {
      const retrySeconds = deadline.limit(OUTAGE_SECONDS);
      const run = await this.get(id, { wait: deadline.limit(MAX_WAIT_SECONDS) }, { signal, retrySeconds });
      const isActive = ["queued", "running"].includes(run.status);
      if (run.ended_at || !(untilEnded || isActive)) return run;
      if (deadline.hasPassed)
        throw new WaitTimeoutError(`${id} is still ${run.status} after ${timeoutSeconds} seconds.`);
      if (!isActive) await sleep(deadline.limit(POLL_SECONDS), signal);
    }
  }

  /**
   * Yield the run's events, and the model's live text, until the run ends. A broken stream resumes by itself.
   *
   * To continue from an earlier stream, pass its last event's `sequence` as `after`.
   */
  stream(id: string, options: { after?: number; signal?: AbortSignal } = {}) {
    const call = { method: "GET", path: `/v1/runs/${encodeSegment(id)}/events` };
    const patiently = { signal: options.signal, retrySeconds: OUTAGE_SECONDS };
    const hasEnded = async () => (await this.get(id, {}, patiently)).ended_at !== null;
    return this.transport.follow<TypedEvent | ModelDeltaEvent>(call, options, hasEnded);
  }
}

export class Batches extends BatchesResource {
  /** Return the batch once it is completed, paused or cancelled. Throws WaitTimeoutError. */
  async wait(id: string, options: WaitOptions & { onProgress?: (batch: Batch) => void } = {}): Promise<Batch> {
    const { timeoutSeconds, signal, onProgress } = options;
    for (const deadline = new Deadline(timeoutSeconds); ; ) {
      const batch = await this.get(id, { signal, retrySeconds: deadline.limit(OUTAGE_SECONDS) });
      onProgress?.(batch);
      if (batch.status !== "running") return batch;
      if (deadline.hasPassed) throw new WaitTimeoutError(`${id} is still running after ${timeoutSeconds} seconds.`);
      await sleep(deadline.limit(POLL_SECONDS), signal);
    }
  }
}
