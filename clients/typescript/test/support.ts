// `tests/clients/test_typescript.py` starts the server for these tests.

import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { type ClientOptions, Retinue } from "../src/index.js";

export const REFUND = "/call refund order=A-17 cents=4000";
export const input = z.object({ order: z.string(), cents: z.int() });

/** A new tenant whose agent `support` has the tool `refund`, which nobody serves yet. */
export async function openTenant(options: ClientOptions = {}) {
  const tenant = await new Retinue().tenants.create({
    name: "Test",
    slug: `t-${crypto.randomUUID()}`,
    admin_email: "admin@example.com",
    allowed_networks: ["127.0.0.1/32"],
  });
  const connect = (more: ClientOptions = {}) => new Retinue({ apiKey: tenant.admin_key, ...more });
  const client = connect(options);
  const paid: number[] = [];
  client.tool({ name: "refund", description: "Refund a paid order.", input }, ({ cents }) => ({ n: paid.push(cents) }));
  await client.registerTools();
  await client.agents.create({ name: "support", instructions: "Help.", tools: ["refund"] });
  const member = await client.members.create({ kind: "person", email: "r@example.com", roles: ["reviewer"] });
  const reviewer = connect({ apiKey: (await client.invites.accept({ token: `${member.invite_token}` })).api_key });
  const nextApproval = () => eventually(async () => (await client.approvals.list({ status: "pending" })).data[0]?.id);
  return { tenant, client, connect, reviewer, paid, nextApproval };
}

export async function eventually<Found>(look: () => Promise<Found | undefined> | Found | undefined): Promise<Found> {
  for (let tries = 0; tries < 1200; tries++, await setTimeout(50)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error("It never happened.");
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

/** Delivers every request, and loses the response when `shouldLose` says so. */
export function losing(shouldLose: (url: string, body: string) => boolean): typeof fetch {
  return async (url, request) => {
    const response = await fetch(url, request);
    if (shouldLose(`${url}`, await response.clone().text())) throw new TypeError("The response was lost.");
    return response;
  };
}

/** Any system of a tenant's, which keeps what it receives. */
export async function openService() {
  const received: { request: IncomingMessage; body: Buffer }[] = [];
  const server = createServer(async (request, response) => {
    received.push({ request, body: await buffer(request) });
    response.end("{}");
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received };
}
