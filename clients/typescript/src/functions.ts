// Describes a function as a tool, runs the function for a claimed call, and reports the result.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { BadRequestError, TooLargeError, ToolError } from "./errors.js";
import type { ClaimedCall, ReportRequest, SideEffectsRequest, ToolRequest } from "./generated/schemas.js";

export type ToolFunction<Arguments> = (args: Arguments, call: ClaimedCall) => unknown;

type Effects = Pick<SideEffectsRequest, "access" | "reversible" | "idempotent" | "repeatable" | "fails_cleanly">;

/** A tool's fields, as for `tools.create`. By default a tool is a high-risk write that cannot be reversed. */
export interface ToolOptions<Arguments>
  extends Omit<ToolRequest, "input_schema" | "side_effects" | "http" | "mcp">,
    Partial<Effects> {
  /** The arguments' schema, from Zod 4.2 or any other library that implements Standard JSON Schema. */
  input: StandardSchemaV1<unknown, Arguments> & StandardJSONSchemaV1<unknown, Arguments>;
}

export type Definition = ToolRequest & Required<Pick<ToolRequest, "risk" | "side_effects">>;

export interface Outcome {
  report: ReportRequest;
  value?: unknown;
  error?: unknown;
}

export interface FunctionTool {
  definition: Definition;
  run(call: ClaimedCall): Promise<Outcome>;
}

const inputs = new WeakMap<object, StandardSchemaV1>();

export function declareTool<Arguments>(options: ToolOptions<Arguments>, run: ToolFunction<Arguments>): FunctionTool {
  const { input, risk = "high", access = "write", ...rest } = options;
  const { reversible = false, idempotent = false, repeatable = false, fails_cleanly = false, ...fields } = rest;
  const standard = input?.["~standard"];
  if (!standard?.jsonSchema) throw new TypeError(`Give ${options.name} an \`input\` schema, such as z.object({}).`);
  const input_schema = standard.jsonSchema.input({ target: "draft-2020-12" });
  const side_effects = { access, reversible, idempotent, repeatable, fails_cleanly };
  inputs.set(run, input);
  const definition = { ...fields, risk, side_effects, input_schema };
  return { definition, run: (call) => runCall(withParsing(run, input), call) };
}

/** Give the function its arguments as the schema parses them. A declared tool's function has a schema by default. */
export function withParsing<Arguments>(run: ToolFunction<Arguments>, input = inputs.get(run)): ToolFunction<unknown> {
  return async (args, call) => {
    const parsed = input ? await input["~standard"].validate(args) : { value: args };
    if (!parsed.issues) return run(parsed.value as Arguments, call);
    const problems = parsed.issues.map(({ path = [], message }) => {
      return `${path.map((part) => String(typeof part === "object" ? part.key : part)).join(".")}: ${message}`;
    });
    throw new ToolError(`The arguments do not fit the function. ${problems.join("; ")}`, { nothingHappened: true });
  };
}

export async function runCall<Arguments>(run: ToolFunction<Arguments>, call: ClaimedCall): Promise<Outcome> {
  let value: unknown;
  try {
    value = await run(call.arguments as Arguments, call);
  } catch (error) {
    if (error instanceof ToolError) {
      return { report: { error: error.message, nothing_happened: error.nothingHappened }, error };
    }
    // The message stays in this process's log, because it may quote a secret or another customer's data.
    console.error(`The tool ${call.tool_name} threw an error.`, error);
    return {
      report: { error: `The tool's function threw ${error instanceof Error ? error.name : "an error"}.` },
      error,
    };
  }
  try {
    return { report: { result: JSON.parse(JSON.stringify(value, keepCollections) ?? "null") }, value };
  } catch (error) {
    // The function has done its work, so the call must not count as failed.
    console.error(`The tool ${call.tool_name} returned a value that cannot be JSON.`, error);
    return { report: { result: "The function succeeded. Its result is not JSON." }, value };
  }
}

// JSON.stringify would write a Map or a Set as {}.
function keepCollections(_: string, value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}

/** Post a call's result. If the server cannot take the result, still say whether the function succeeded. */
export async function report<Reply>(send: (body: ReportRequest) => Promise<Reply>, outcome: Outcome): Promise<Reply> {
  try {
    return await send(outcome.report);
  } catch (error) {
    if (!(error instanceof TooLargeError || error instanceof BadRequestError)) throw error;
    const field = "result" in outcome.report ? "result" : "error";
    return send({ ...outcome.report, [field]: `The function's ${field} was left out. ${error.message}` });
  }
}
