import assert from "node:assert/strict";
import { test } from "node:test";
import { z } from "zod";
import { CallError, ToolError, WaitTimeoutError } from "../src/index.js";
import { input, losing, openTenant, REFUND } from "./support.js";

test("the refund waits and is paid once, although a claim and a result are lost", async () => {
  const lost = new Set<string>();
  const isFirst = (url: string, body: string) => /tool-calls/.test(url) && /call_/.test(body) && !lost.has(url);
  const fetch = losing((url, body) => isFirst(url, body) && Boolean(lost.add(url)));
  const { client, reviewer, paid, nextApproval } = await openTenant({ fetch });
  const tools = await client.startTools();
  const run = await client.runs.wait((await client.runs.create({ agent: "support", input: REFUND })).id);
  assert.deepEqual([run.status, paid], ["waiting_for_approval", []]);
  await reviewer.approvals.approve(await nextApproval());
  assert.equal((await client.runs.wait(run.id)).outcome, "success");
  await tools.stop();
  assert.deepEqual([paid, lost.size], [[4000], 2]);
});

test("the caller is told the truth about a function", async (t) => {
  t.mock.method(console, "error", () => {});
  const { client } = await openTenant();
  const cases: [() => unknown, string, RegExp][] = [
    [() => Promise.reject(new RangeError("password")), "outcome_unknown", /threw RangeError\.$/],
    [() => Promise.reject(new ToolError("No such order.", { nothingHappened: true })), "failed", /No such order/],
    [() => 1n, "succeeded", /not JSON/],
    [() => "x".repeat(2 ** 21), "succeeded", /left out/],
    [() => undefined, "succeeded", /null/],
  ];
  const numbered = z.object({ n: z.int().refine((n) => n < cases.length, "is too high") });
  client.tool({ name: "pay", description: "Pay.", risk: "low", input: numbered }, ({ n }) => cases[n]?.[0]());
  const tools = await client.startTools({ concurrency: 1 });
  await client.agents.create({ name: "clerk", instructions: "Help.", tools: ["pay"] });
  for (const [n, [, status, result]] of [...cases, [null, "failed", /n: is too high/] as const].entries()) {
    const run = await client.runs.create({ agent: "clerk", input: `/call pay n=${n}`, confirmed: [{ tool: "pay" }] });
    const [call] = (await client.runs.toolCalls((await client.runs.wait(run.id)).id)).data;
    assert.equal(call?.status, status);
    assert.match(`${call?.result}`, result);
  }
  await tools.stop();
});

test("a restart never loosens what an admin has tightened", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const { client, reviewer } = await openTenant();
  assert.deepEqual([(await client.registerTools())[0]?.version, warn.mock.callCount()], [1, 0]);
  client.tool({ name: "refund", description: "New words.", risk: "low", access: "read", input }, () => {});
  const [tool] = await client.registerTools();
  assert.deepEqual([tool?.description, tool?.risk, tool?.side_effects?.access], ["New words.", "high", "write"]);
  assert.equal(warn.mock.callCount(), 1);
  await client.tools.update("refund", { destinations: ["order"], untrusted_output: true });
  client.tool({ name: "refund", description: "Refund.", input, destinations: [], untrusted_output: false }, () => {});
  const [kept] = await client.registerTools();
  assert.deepEqual([kept?.destinations, kept?.untrusted_output], [["order"], true]);
  reviewer.tool({ name: "refund", description: "Refund.", input }, () => {});
  await assert.rejects(reviewer.startTools(), /tool_runner/);
});

test("a guarded function runs only after its approval, and its caller learns of an edit", async () => {
  const { client, connect, reviewer, nextApproval } = await openTenant();
  const agent = connect({ apiKey: (await client.agents.createKey("support", { name: "own" })).secret });
  const paid: number[] = [];
  const pay = ({ cents }: z.infer<typeof input>) => ({ refunds: paid.push(cents) });
  const refund = agent.guard("refund", pay);

  const plain = refund({ order: "A-17", cents: 1 });
  const approval = await nextApproval();
  assert.deepEqual(paid, []);
  await reviewer.approvals.approve(approval);
  assert.deepEqual(await plain, { refunds: 1 });

  const edited = refund({ order: "A-17", cents: 2 });
  await reviewer.approvals.approve(await nextApproval(), { arguments: { order: "A-17", cents: 20 } });
  assert.match(`${await edited}`, /"cents": ?20/);

  const rejected = assert.rejects(refund({ order: "A-17", cents: 3 }), CallError);
  await reviewer.approvals.reject(await nextApproval());
  await rejected;

  await assert.rejects(
    agent.guard("refund", pay, { timeoutSeconds: 0.2 })({ order: "A-17", cents: 4 }),
    WaitTimeoutError,
  );
  assert.deepEqual([paid, (await client.approvals.list()).data[0]?.status], [[1, 20], "cancelled"]);
});

test("a guarded function gets its arguments as its schema parses them", async () => {
  const { client, connect, reviewer, nextApproval } = await openTenant();
  const agent = connect({ apiKey: (await client.agents.createKey("support", { name: "own" })).secret });
  const input = z.object({ order: z.string().transform((id) => new Set([id])), cents: z.int() });
  const pay = ({ order }: z.output<typeof input>) => ({ size: order.size, order });
  const explicit = agent.guard("refund", pay, { input });
  const declared = agent.guard("refund", agent.tool({ name: "refund", description: "Pay.", input }, pay));

  for (const [cents, refund] of [explicit, declared as unknown as typeof explicit].entries()) {
    const result = refund({ order: "A-17", cents });
    await reviewer.approvals.approve(await nextApproval());
    assert.deepEqual(await result, { size: 1, order: new Set(["A-17"]) });
  }
  assert.deepEqual((await client.toolCalls.list()).data[0]?.result, { size: 1, order: ["A-17"] });
});
