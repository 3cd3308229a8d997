import assert from "node:assert/strict";
import { test } from "node:test";
import * as retinue from "../src/index.js";
import { collect, eventually, losing, openService, openTenant, REFUND } from "./support.js";

test("a list goes through its pages, and a batch is waited for", async () => {
  const { client } = await openTenant();
  const items = [0, 1, 2, 3, 4].map((n) => ({ input: `/say ${n}`, metadata: { odd: n % 2 } }));
  const batch = await client.batches.wait((await client.batches.create({ agent: "support", items })).id);
  assert.equal(batch.counts.completed, 5);
  const page = await client.runs.list({ limit: 2, since: new Date(Date.now() - 3_600_000) });
  assert.deepEqual([page.data.length, (await collect(page)).length], [2, 5]);
  const odd = await collect(client.runs.list({ limit: 1, metadata: { odd: 1 } }));
  assert.deepEqual(odd.map((run) => run.output).sort(), ["1", "3"]);
  assert.match(await (await client.batches.results(batch.id)).text(), /^number,status/);
});

test("files and odd names arrive unchanged", async () => {
  const { client } = await openTenant();
  await client.workspaces.create({ name: "shared" });
  await client.files.upload("shared", "a b/ü?#%.bin", Uint8Array.of(0, 255));
  const download = await client.files.download("shared", "a b/ü?#%.bin");
  assert.deepEqual([...new Uint8Array(await download.arrayBuffer())], [0, 255]);
  assert.equal(await client.files.delete("shared", "a b/ü?#%.bin"), undefined);
  await assert.rejects(async () => client.files.download("shared", "a/../b"), TypeError);
});

test("errors are typed and name their cause", async () => {
  const { client, connect, reviewer } = await openTenant();
  const unknown = { name: "BadRequestError", status: 400, code: "does_not_exist", attr: "agent" };
  await assert.rejects(client.runs.create({ agent: "suport", input: "Hi" }), unknown);
  await assert.rejects(reviewer.tools.list(), retinue.PermissionDeniedError);
  await assert.rejects(collect(client.runs.stream("run_0")), retinue.NotFoundError);
  await assert.rejects(connect({ apiKey: "" }).me.get(), /RETINUE_API_KEY/);
  const run = await client.runs.create({ agent: "support", input: REFUND });
  await assert.rejects(client.runs.wait(run.id, { untilEnded: true, timeoutSeconds: 0.3 }), retinue.WaitTimeoutError);
  await assert.rejects(collect(client.runs.stream(run.id, { signal: AbortSignal.timeout(500) })), {
    name: "TimeoutError",
  });
});

test("a lost response starts no second run, and hides no lost secret", async () => {
  const { client, connect } = await openTenant();
  const lose = (count: number) => connect({ fetch: losing(() => count-- > 0) });
  const run = await lose(2).runs.create({ agent: "support", input: "Hi" });
  assert.deepEqual(
    (await client.runs.list()).data.map(({ id }) => id),
    [run.id],
  );
  await assert.rejects(lose(1).apiKeys.create({ name: "lost" }), retinue.SecretNotShownError);
  await assert.rejects(lose(1).agents.update("support", { instructions: "New." }), retinue.APIConnectionError);
});

test("a stream that keeps breaking gives every event once", async () => {
  const { client, connect, reviewer } = await openTenant();
  let connections = 0;
  const breaking: typeof fetch = async (url, request) => {
    let sent = "";
    const cut = new TransformStream<string, string>({
      async transform(chunk, controller) {
        for (const line of chunk.split(/(?<=\n)/)) {
          const isLast = line.startsWith("data: ") && sent.split("id: ").length > 4;
          controller.enqueue(isLast ? line.slice(0, 20) : line);
          sent += line;
          if (!isLast) continue;
          await new Promise((resolve) => setTimeout(resolve, 50));
          throw new TypeError("The connection broke.");
        }
      },
    });
    const { body } = await fetch(url, request);
    connections++;
    return new Response(
      body?.pipeThrough(new TextDecoderStream()).pipeThrough(cut).pipeThrough(new TextEncoderStream()),
    );
  };
  const tools = await client.startTools();
  const run = await client.runs.create({ agent: "support", input: REFUND });
  const ids = [];
  for await (const event of connect({ fetch: breaking }).runs.stream(run.id)) {
    if (event.type !== "model.delta") ids.push(event.id);
    if (event.type === "approval.requested") await reviewer.approvals.approve(`${event.data?.approval}`);
  }
  await tools.stop();
  assert.deepEqual(
    ids,
    (await collect(client.runs.events(run.id))).map(({ id }) => id),
  );
  assert.ok(connections > 3);
  assert.deepEqual(await collect(client.runs.stream(run.id, { after: ids.length })), []);
});

test("a webhook is verified with either secret of an overlap", async (t) => {
  const { client } = await openTenant();
  const { url, received } = await openService();
  const hook = await client.webhooks.create({ url, events: ["run.completed"] });
  const { secret } = await client.webhooks.rotateSecret(hook.id);
  await client.runs.create({ agent: "support", input: "/say Très bien", metadata: { ticket: 7 }, thread: "chat" });
  const { request, body } = await eventually(() => received[0]);

  const event = await retinue.verifyWebhook(body, request.headers, hook.secret);
  assert.deepEqual([event.metadata, event.thread], [{ ticket: 7 }, "chat"]);
  await retinue.verifyWebhook(`${body}`, new Headers(request.headers as Record<string, string>), secret);
  await assert.rejects(retinue.verifyWebhook(`${body} `, request.headers, secret), retinue.SignatureError);
  await assert.rejects(retinue.verifyWebhook(body, {}, secret), retinue.SignatureError);
  await assert.rejects(retinue.verifyWebhook(body, request.headers, undefined), TypeError);
  await assert.rejects(retinue.verifyWebhook(JSON.parse(`${body}`), request.headers, secret), /raw body/);
  const later = Date.now() + 400_000;
  t.mock.method(Date, "now", () => later);
  await assert.rejects(retinue.verifyWebhook(body, request.headers, secret), /300 seconds/);
});

test("a request to a tool is verified", async () => {
  const { client, tenant } = await openTenant();
  const { url, received } = await openService();
  const text = { type: "string" };
  await client.tools.create({
    name: "find",
    description: "Find.",
    input_schema: { type: "object", required: ["who"], properties: { who: text, note: text, more: text } },
    http: { method: "POST", url: `${url}/a+b/{who}`, arguments: { note: { in: "query" } } },
    risk: "low",
    side_effects: { access: "read" },
  });
  await client.tools.tryOut("find", { arguments: { who: "zoë+1&=%@example.com", note: "a b&c+", more: "é" } });
  const { request, body } = await eventually(() => received[0]);
  const given = { method: "POST", url: url + request.url, headers: request.headers, body };

  assert.equal((await retinue.verifyToolRequest(given, tenant.signing_secret)).tenant, tenant.id);
  for (const change of [{ method: "PUT" }, { url: `${given.url}&x=1` }, { body: "{}" }]) {
    await assert.rejects(
      retinue.verifyToolRequest({ ...given, ...change }, tenant.signing_secret),
      retinue.SignatureError,
    );
  }
});
