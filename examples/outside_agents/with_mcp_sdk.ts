// A refund through Retinue, with the official TypeScript MCP SDK. A script plays the model, as in script.py.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const url = new URL("/mcp", process.env.RETINUE_URL ?? "http://127.0.0.1:8000");
const headers = { Authorization: `Bearer ${process.env.AGENT_KEY}` };
const refund = {
  name: "issue_refund",
  arguments: { order: "B-42", cents: 100, retinue_rationale: "The apron came late." },
};

const retinue = new Client({ name: "support", version: "1" });
await retinue.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));

let result = await retinue.callTool(refund);
// Only a call that has no result yet has structured content.
for (let turn = 1; result.structuredContent; turn++) {
  const { id } = result.structuredContent as { id: string };
  console.log(`${id} is waiting.`);
  result = await retinue.callTool(turn === 1 ? refund : { name: "retinue_wait", arguments: { id } });
}
console.log(result.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n"));
await retinue.close();
