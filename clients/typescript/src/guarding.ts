// Takes one call of an outside agent's own function through the gate.

import { CallError, ConflictError, WaitTimeoutError } from "./errors.js";
import { type Outcome, report, runCall, type ToolFunction } from "./functions.js";
import type { GatewayCallsResource } from "./generated/resources.js";
import type { NewCallRequest } from "./generated/schemas.js";
import { Deadline, MAX_WAIT_SECONDS, OUTAGE_SECONDS } from "./timing.js";

const IN_PROGRESS = ["pending", "waiting_for_approval", "executing"];
const PATIENTLY = { retrySeconds: OUTAGE_SECONDS };

export async function callThroughGate<Arguments>(
  calls: GatewayCallsResource,
  request: NewCallRequest,
  run: ToolFunction<Arguments>,
  timeoutSeconds?: number,
): Promise<unknown> {
  const deadline = new Deadline(timeoutSeconds);
  let call = await calls.create(request);
  let outcome: Outcome = { report: {} };
  const { id, is_joined: isJoined } = call;
  try {
    while (IN_PROGRESS.includes(call.status)) {
      const claimed = await calls.claim(id, { wait: deadline.limit(MAX_WAIT_SECONDS) }, PATIENTLY).catch(keepConflict);
      if (claimed instanceof ConflictError) {
        // With `not_claimable`, the call is settled or someone else runs it.
        const wait = claimed.code === "not_cleared" ? 0 : deadline.limit(MAX_WAIT_SECONDS);
        call = await calls.get(id, { wait }, PATIENTLY);
        if (IN_PROGRESS.includes(call.status) && deadline.hasPassed) {
          throw new WaitTimeoutError(`${id} is still ${call.status} after ${timeoutSeconds} seconds.`);
        }
      } else {
        outcome = await runCall(run, claimed);
        call = await report((body) => calls.result(id, body, PATIENTLY), outcome);
      }
    }
  } catch (error) {
    // Otherwise a reviewer could approve a call that nobody is left to run.
    if (!isJoined) await calls.cancel(id).catch(() => {});
    throw error;
  }
  if (call.status !== "succeeded") throw new CallError(call, outcome.error);
  // The model must learn that a reviewer changed its call, or that a result is withheld.
  if (call.original_arguments || call.note) return call.message;
  return JSON.stringify(outcome.report.result) === JSON.stringify(call.result) ? outcome.value : call.result;
}

function keepConflict(error: unknown): ConflictError {
  if (error instanceof ConflictError) return error;
  throw error;
}
