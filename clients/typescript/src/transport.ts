// Sends requests with retries, pages through lists, and follows streams.

import { EventSourceParserStream } from "eventsource-parser/stream";
import { APIConnectionError, APIError, RetinueError, SecretNotShownError } from "./errors.js";
import { type Paginator, paginate } from "./paging.js";
import { OUTAGE_SECONDS, Retries, sleep } from "./timing.js";

export interface ClientOptions {
  /** By default RETINUE_URL. */
  url?: string;
  /** By default RETINUE_API_KEY. A browser shows the key to its user, so give a browser only that user's own key. */
  apiKey?: string;
  /** For one try at a request. By default 120. */
  timeoutSeconds?: number;
  /** By default 4. */
  maxRetries?: number;
  fetch?: typeof fetch;
}

export interface RequestOptions {
  /** For a POST. By default a new random key, which the client's own retries reuse. */
  idempotencyKey?: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** Keep retrying for this long, instead of `maxRetries` times. */
  retrySeconds?: number;
}

/** One use of an API operation. */
export interface Call {
  method: string;
  path: string;
  query?: Record<string, unknown>;
  body?: unknown;
  content?: BodyInit;
  needsKey?: false;
  hasSecret?: true;
}

export type StreamEvent = { type: string } & Record<string, unknown>;

const ENDINGS = ["run.completed", "run.failed", "run.cancelled"];
const SILENCE_SECONDS = 35; // The server sends a heartbeat every ten seconds.

/** Node's `process`, which a browser lacks. */
export const { process } = globalThis as {
  process?: { env: Record<string, string | undefined> } & Record<
    "once" | "off",
    (name: string, on: () => void) => void
  >;
};

/** Encode a part of a URL's path, so that the text cannot lead to another route. */
export function encodeSegment(text: string): string {
  if (!text || text === "." || text === "..") throw new TypeError(`"${text}" is not an id, a name or a path.`);
  return encodeURIComponent(text);
}

export function makeKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-"); // `randomUUID` is missing on a page without TLS.
}

export class Transport {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  get url(): string {
    const url = this.#options.url ?? process?.env.RETINUE_URL ?? "";
    if (!/^https?:\/\//.test(url))
      throw new RetinueError("Pass `url` or set RETINUE_URL, such as http://127.0.0.1:8000.");
    return url.replace(/(\/v1)?\/*$/, "");
  }

  /** Return the JSON of the response, or undefined if the response has no content. */
  async fetch<Result>(call: Call, options: RequestOptions = {}): Promise<Result> {
    const { response, text } = await this.#send(call, options, async (response) => ({
      response,
      text: await response.text(),
    }));
    const result = this.#parse(response.status === 204 ? undefined : text);
    if (call.hasSecret && !options.idempotencyKey && response.headers.has("Idempotent-Replayed")) {
      const made = result.id ?? "a secret";
      throw new SecretNotShownError(`The request made ${made}, but the response that showed the secret was lost.`);
    }
    return result;
  }

  /** Return the response as soon as its headers arrive, so that the caller can stream a large file. */
  download(call: Call, options: RequestOptions = {}): Promise<Response> {
    return this.#send(call, options, async (response) => response);
  }

  page<Item>(call: Call, options?: RequestOptions): Paginator<Item> {
    const first = call.query?.cursor as string | undefined;
    return paginate((cursor) => this.fetch({ ...call, query: { ...call.query, cursor } }, options), first);
  }

  /**
   * Yield a run's events after the sequence number `after`, and connect again until the run has ended.
   * `hasEnded` is asked whenever the server closes the stream before the run's last event.
   */
  async *follow<Event extends { type: string } = StreamEvent>(
    call: Call,
    { after = 0, ...options }: RequestOptions & { after?: number | null } = {},
    hasEnded = async () => false,
  ): AsyncGenerator<Event> {
    const retries = new Retries("GET", 0, OUTAGE_SECONDS);
    // With `after: null`, the stream is a thread's, which goes on from run to run.
    let lastId = `${after ?? ""}`;
    for (let sawEnding = false, isLastTry = false; !sawEnding; ) {
      const headers = { ...options.headers, Accept: "text/event-stream", ...(lastId && { "Last-Event-ID": lastId }) };
      const response = await this.download(call, { retrySeconds: OUTAGE_SECONDS, ...options, headers });
      if (response.status === 204 || !response.body) return;
      try {
        for await (const frame of this.#readFrames(response.body, options.signal)) {
          const event: Event = this.#parse(frame.data);
          lastId = frame.id ?? lastId;
          sawEnding ||= after !== null && ENDINGS.includes(event.type);
          retries.reset();
          yield event;
        }
      } catch (error) {
        await retries.pauseOrThrow(error, options.signal);
        continue;
      }
      if (sawEnding || isLastTry) return;
      isLastTry = await hasEnded();
      await sleep(0.25, options.signal);
    }
  }

  async #send<Read>(call: Call, options: RequestOptions, read: (response: Response) => Promise<Read>): Promise<Read> {
    const key = call.method === "POST" ? (options.idempotencyKey ?? makeKey()) : undefined;
    const headers = new Headers(options.headers);
    if (key) headers.set("Idempotency-Key", key);
    if (call.body) headers.set("Content-Type", "application/json");
    if (call.needsKey !== false) headers.set("Authorization", `Bearer ${this.#getApiKey()}`);
    const request = { method: call.method, headers, body: call.body ? JSON.stringify(call.body) : call.content };
    const url = this.#buildUrl(call);
    const seconds = (this.#options.timeoutSeconds ?? 120) + Number(call.query?.wait ?? 0);
    const retries = new Retries(call.method, this.#options.maxRetries ?? 4, options.retrySeconds);
    for (;;) {
      const timeout = new AbortController();
      const timer = setTimeout(() => timeout.abort(new Error("the time limit was reached")), seconds * 1000);
      let error: RetinueError;
      try {
        const signal = options.signal ? AbortSignal.any([options.signal, timeout.signal]) : timeout.signal;
        const response = await (this.#options.fetch ?? fetch)(url, { ...request, signal });
        if (response.ok) return await read(response);
        error = await APIError.from(response);
      } catch (cause) {
        options.signal?.throwIfAborted();
        error = this.#describeFailure(cause);
      } finally {
        clearTimeout(timer);
      }
      error.idempotencyKey = key;
      await retries.pauseOrThrow(error, options.signal);
    }
  }

  async *#readFrames(body: NonNullable<Response["body"]>, signal?: AbortSignal) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const parser = new EventSourceParserStream({ onComment: () => watch() });
    const reader = body.pipeThrough(new TextDecoderStream()).pipeThrough(parser).getReader();
    const close = () => reader.cancel().catch(() => {});
    const watch = () => {
      clearTimeout(timer);
      timer = setTimeout(close, SILENCE_SECONDS * 1000);
    };
    try {
      for (;;) {
        watch();
        const { done, value } = await reader.read();
        if (done) return;
        yield value;
      }
    } catch (cause) {
      signal?.throwIfAborted();
      throw this.#describeFailure(cause);
    } finally {
      await close();
      clearTimeout(timer);
    }
  }

  #getApiKey(): string {
    const key = (this.#options.apiKey ?? process?.env.RETINUE_API_KEY ?? "").trim();
    if (!/^[ -~]+$/.test(key)) throw new RetinueError("Pass `apiKey` or set RETINUE_API_KEY.");
    return key;
  }

  #buildUrl(call: Call): URL {
    const url = new URL(this.url + call.path);
    for (const [name, given] of Object.entries(call.query ?? {})) {
      const value = given instanceof Date ? given.toISOString() : given;
      if (value != null) url.searchParams.set(name, typeof value === "string" ? value : JSON.stringify(value));
    }
    return url;
  }

  #parse(text: string | undefined) {
    try {
      return text === undefined ? undefined : JSON.parse(text);
    } catch {
      throw new RetinueError(`${this.url} did not answer with JSON. Is it Retinue?`);
    }
  }

  #describeFailure(cause: unknown): APIConnectionError {
    const reason = cause instanceof Error ? (cause.cause ?? cause) : cause;
    return new APIConnectionError(`There is no answer from ${this.url}: ${reason}`, { cause });
  }
}
