// Registers declared functions as tools. Code can make a registered tool stricter, and never looser.

import { BadRequestError, NotFoundError, RetinueError } from "./errors.js";
import type { Definition } from "./functions.js";
import type { ToolsResource } from "./generated/resources.js";
import type { AdvisedTool } from "./generated/schemas.js";

const RISKS = ["low", "medium", "high"] as const;
const PERMISSIVE_FLAGS = ["reversible", "idempotent", "repeatable", "fails_cleanly"] as const;

export async function register(tools: ToolsResource, definition: Definition): Promise<AdvisedTool> {
  const { name } = definition;
  let stored: AdvisedTool;
  try {
    stored = await tools.get(name);
  } catch (error) {
    if (!(error instanceof NotFoundError)) throw error;
    try {
      return await tools.create({ client: {}, ...definition });
    } catch (error) {
      // With `unique`, another process has just registered the tool.
      if (!(error instanceof BadRequestError && error.code === "unique")) throw error;
      stored = await tools.get(name);
    }
  }
  if (!stored.client || stored.source) {
    throw new RetinueError(`The tool ${name} exists, and is not a \`client\` tool. Choose another name.`);
  }
  const strictest = chooseStrictest(stored, definition);
  if (JSON.stringify(strictest) !== JSON.stringify(definition)) {
    console.warn(
      `${name} keeps its registered settings where they are stricter than its declaration's.`,
      "To loosen them, an admin edits the tool.",
    );
  }
  return tools.update(stored.id, strictest);
}

function chooseStrictest(stored: AdvisedTool, wanted: Definition): Definition {
  const before = stored.side_effects;
  const effects = { ...wanted.side_effects };
  if (before?.access === effects.access) {
    for (const flag of PERMISSIVE_FLAGS) effects[flag] &&= before[flag];
  } else if (before?.access === "write") {
    effects.access = "write";
    for (const flag of PERMISSIVE_FLAGS) effects[flag] = before[flag];
  }
  const risk = RISKS.findLast((risk) => risk === stored.risk || risk === wanted.risk) ?? "high";
  const strictest = { ...wanted, risk, side_effects: effects };
  if (wanted.destinations)
    strictest.destinations = [...new Set([...wanted.destinations, ...(stored.destinations ?? [])])];
  if (wanted.untrusted_output === false && stored.untrusted_output) strictest.untrusted_output = true;
  return strictest;
}
