import type { StandardSchemaV1 } from "@standard-schema/spec";
import { PermissionDeniedError, RetinueError } from "./errors.js";
import { declareTool, type FunctionTool, type ToolFunction, type ToolOptions, withParsing } from "./functions.js";
import { Resources } from "./generated/resources.js";
import type { AdvisedTool, ClaimedCall } from "./generated/schemas.js";
import { callThroughGate } from "./guarding.js";
import { Batches, Runs } from "./helpers.js";
import { register } from "./registering.js";
import { ToolServer } from "./serving.js";
import { type ClientOptions, process, Transport } from "./transport.js";

export interface GuardOptions<Input = unknown, Arguments = Input> {
  /** Parses the cleared arguments for the function. By default, the schema that `tool` was given with the function. */
  input?: StandardSchemaV1<Input, Arguments>;
  /** Your name for the conversation. A key's calls with the same name go in one run. */
  session?: string;
  /** By default, the wrapper waits until the approval is decided or expires. */
  timeoutSeconds?: number;
}

const ENDINGS = ["SIGINT", "SIGTERM"];

/** A client for one key. Its resources have the API's operations, as in `client.runs.create({...})`. */
export class Retinue extends Resources {
  override readonly runs: Runs;
  override readonly batches: Batches;
  readonly #functions = new Map<string, FunctionTool>();

  constructor(options: ClientOptions = {}) {
    const transport = new Transport(options);
    super(transport);
    this.runs = new Runs(transport);
    this.batches = new Batches(transport);
  }

  /** Declare a function as a tool, for `registerTools` and `serveTools`. Returns the function unchanged. */
  tool<Arguments, Run extends ToolFunction<Arguments>>(options: ToolOptions<Arguments>, run: Run): Run {
    this.#functions.set(options.name, declareTool(options, run));
    return run;
  }

  /** Create or update the declared tools. This needs an admin's key, and grants the tools to no agent. */
  async registerTools(): Promise<AdvisedTool[]> {
    const registered = [];
    for (const { definition } of this.#functions.values()) registered.push(await register(this.tools, definition));
    return registered;
  }

  /**
   * Run the declared tools' cleared calls until Ctrl-C or SIGTERM, and then finish the calls that have begun.
   *
   * An admin's key registers the tools first. A tool runner's key serves tools that are already registered.
   */
  async serveTools(options: { concurrency?: number } = {}): Promise<void> {
    const server = await this.startTools(options);
    const stop = () => void server.stop();
    for (const ending of ENDINGS) process?.once(ending, stop);
    try {
      await server.done;
    } finally {
      for (const ending of ENDINGS) process?.off(ending, stop);
    }
  }

  /** Like `serveTools`, but in the background until you call the result's `stop`. */
  async startTools({ concurrency = 10 }: { concurrency?: number } = {}): Promise<ToolServer> {
    if (!this.#functions.size) throw new RetinueError("There is no tool to serve. Call `client.tool(...)` first.");
    if (!(Number.isInteger(concurrency) && concurrency >= 1)) throw new RangeError("`concurrency` must be at least 1.");
    await this.registerTools().catch((error) => {
      if (!(error instanceof PermissionDeniedError)) throw error;
    });
    return new ToolServer(this.toolCalls, new Map(this.#functions), concurrency).start();
  }

  /**
   * Wrap an agent's own function, so that it runs only once the gate has cleared the call. Needs an agent's key.
   *
   * The wrapper waits for any approval, and returns the result after the grant's filters. If a reviewer edited the
   * arguments, it returns a text that says so, with the result. Throws CallError if the call does not succeed.
   */
  guard<Arguments extends object, Result, Input extends object = Arguments>(
    name: string,
    run: (args: Arguments, call: ClaimedCall) => Result,
    { input, session, timeoutSeconds }: GuardOptions<Input, Arguments> = {},
  ): (args: Input) => Promise<Awaited<Result> | string> {
    return (args) => {
      const request = { tool: name, arguments: { ...args } as Record<string, unknown>, session };
      return callThroughGate(this.gatewayCalls, request, withParsing(run, input), timeoutSeconds) as Promise<
        Awaited<Result> | string
      >;
    };
  }
}
