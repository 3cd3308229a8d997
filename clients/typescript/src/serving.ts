// Claims the cleared calls to this process's tools, runs their functions, and reports their results.

import { type FunctionTool, type Outcome, report } from "./functions.js";
import type { ToolCallsResource } from "./generated/resources.js";
import type { ClaimedCall } from "./generated/schemas.js";
import { isTransient, OUTAGE_SECONDS, sleep } from "./timing.js";
import { makeKey } from "./transport.js";

// A claim is never abandoned, since its calls would be lost. It is short, so that stopping is quick.
const CLAIM_SECONDS = 2;
const MAX_CLAIMED = 50;

export class ToolServer {
  /** Settles once the server has stopped, and its last call is reported. */
  done: Promise<void> = Promise.resolve();
  readonly #running = new Set<Promise<void>>();
  #shouldStop = false;

  constructor(
    private readonly calls: ToolCallsResource,
    private readonly functions: ReadonlyMap<string, FunctionTool>,
    private readonly concurrency: number,
  ) {}

  /** Make the first claim, which throws if the key or a tool is wrong, and go on in the background. */
  async start(): Promise<this> {
    await this.#claim(0, this.#room, makeKey());
    this.done = this.#serve();
    this.done.catch((error) => console.error(`This process has stopped serving tools: ${error}`));
    return this;
  }

  /** Claim nothing more, and wait for the calls that have begun. */
  stop(): Promise<void> {
    this.#shouldStop = true;
    return this.done;
  }

  get #room(): number {
    return Math.min(this.concurrency - this.#running.size, MAX_CLAIMED);
  }

  async #serve(): Promise<void> {
    try {
      while (!this.#shouldStop) await (this.#room ? this.#claimThroughOutages() : Promise.race(this.#running));
    } finally {
      await Promise.all(this.#running);
    }
  }

  async #claimThroughOutages(): Promise<void> {
    // With the same key and body, a claim whose response was lost gives the same calls again.
    for (const key = makeKey(), limit = this.#room; !this.#shouldStop; await sleep(1)) {
      try {
        return await this.#claim(CLAIM_SECONDS, limit, key);
      } catch (error) {
        if (!isTransient(error)) throw error;
        console.warn(`Could not claim calls, and will try again: ${error}`);
      }
    }
  }

  async #claim(wait: number, limit: number, idempotencyKey: string): Promise<void> {
    const claimed = await this.calls.claim({ tools: [...this.functions.keys()], limit, wait }, { idempotencyKey });
    for (const call of claimed.data) {
      const running = this.#run(call).finally(() => this.#running.delete(running));
      this.#running.add(running);
    }
  }

  async #run(call: ClaimedCall): Promise<void> {
    // A run that began before its tool was renamed still uses the old name.
    const missing = { error: `No function has the name ${call.tool_name}.`, nothing_happened: true };
    const outcome: Outcome = (await this.functions.get(call.tool_name)?.run(call)) ?? { report: missing };
    try {
      await report((body) => this.calls.result(call.id, body, { retrySeconds: OUTAGE_SECONDS }), outcome);
    } catch (error) {
      console.error(`${call.id} has run, but its result could not be reported: ${error}`);
    }
  }
}
