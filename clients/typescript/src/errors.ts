import type { ErrorDetail, GatewayCall } from "./generated/schemas.js";

/** Every error that the client throws for a request. */
export class RetinueError extends Error {
  /** For a POST, the key that was sent. Pass the key to the same method to try again without repeating the change. */
  idempotencyKey?: string;
  override name = this.constructor.name;
}

/** The server could not be reached, or its response was cut off. The request may have taken effect. */
export class APIConnectionError extends RetinueError {}

/** The server answered with an error. `code`, `detail` and `attr` are those of the first of its `errors`. */
export class APIError extends RetinueError {
  readonly code: string;
  readonly detail: string;
  readonly attr: string | null;

  constructor(
    readonly status: number,
    readonly headers: Headers,
    readonly errors: [ErrorDetail, ...ErrorDetail[]],
  ) {
    super(errors.map((one) => (one.attr ? `${one.attr}: ${one.detail}` : one.detail)).join(" "));
    ({ code: this.code, detail: this.detail, attr: this.attr } = errors[0]);
  }

  static async from(response: Response): Promise<APIError> {
    const { status, headers } = response;
    const errors = (await response.json().catch(() => null))?.errors;
    const detail = `The server answered HTTP ${status}, and not in the way that Retinue does.`;
    const Kind = BY_STATUS[status] ?? (status >= 500 ? ServerError : APIError);
    return new Kind(status, headers, errors?.[0]?.code ? errors : [{ code: "unknown", detail, attr: null }]);
  }
}

/** 400: the input is invalid. `attr` names the field. */
export class BadRequestError extends APIError {}
/** 401: the key is unknown, expired or revoked. */
export class AuthenticationError extends APIError {}
/** 403: the key's roles do not allow the request. */
export class PermissionDeniedError extends APIError {}
/** 404: the tenant has no such resource. */
export class NotFoundError extends APIError {}
/** 409: the request conflicts with the current state, such as a second decision on an approval. */
export class ConflictError extends APIError {}
/** 413: the request is too large. */
export class TooLargeError extends APIError {}
/** 429: there were too many requests, even after the client's retries. */
export class RateLimitError extends APIError {}
/** 5xx: the server or its database is failing. The request may have taken effect. */
export class ServerError extends APIError {}

/** The request succeeded, but the only response that had its secret was lost. Make or rotate the secret again. */
export class SecretNotShownError extends RetinueError {}
/** A webhook or a request to a tool did not come from Retinue, or is too old. */
export class SignatureError extends RetinueError {}
/** `timeoutSeconds` passed before the run, batch or call had stopped. */
export class WaitTimeoutError extends RetinueError {}

/** A guarded function's call did not succeed. The message is written for a model, and `call.status` says why. */
export class CallError extends RetinueError {
  constructor(
    readonly call: GatewayCall,
    cause?: unknown,
  ) {
    super(call.message, { cause });
  }
}

/**
 * Throw this in a tool's function to give the model a message.
 *
 * An error does not prove that a write did nothing, so a person may have to check. Pass `nothingHappened: true` if you
 * are sure, and the call simply fails.
 */
export class ToolError extends Error {
  readonly nothingHappened: boolean;

  constructor(message: string, options: { nothingHappened?: boolean } = {}) {
    super(message);
    this.nothingHappened = options.nothingHappened ?? false;
  }
}

const BY_STATUS: Record<number, typeof APIError> = {
  400: BadRequestError,
  401: AuthenticationError,
  403: PermissionDeniedError,
  404: NotFoundError,
  409: ConflictError,
  413: TooLargeError,
  429: RateLimitError,
};
