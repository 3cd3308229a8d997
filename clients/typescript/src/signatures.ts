// Checks that a webhook, or a request to one of your HTTP tools, came from Retinue.

import { SignatureError } from "./errors.js";
import type { EventEnvelope, TypedEvent } from "./generated/schemas.js";

export type WebhookEvent = TypedEvent & Required<EventEnvelope>;

/** The signed headers of a request to a tool. An admin's trial of a tool has no run and no agent. */
export interface ToolRequest {
  tenant: string;
  run: string | null;
  agent: string | null;
  callback: string | null;
  idempotencyKey: string;
}

type Body = string | Uint8Array | ArrayBuffer;
type AnyHeaders = Headers | Record<string, string | string[] | undefined>;

const TOLERANCE_SECONDS = 300;
const SIGNED_HEADERS = ["retinue-tenant", "retinue-run", "retinue-agent", "retinue-callback", "idempotency-key"];

/** Return a webhook's event, or throw SignatureError. Pass the body exactly as it arrived. */
export async function verifyWebhook(body: Body, headers: AnyHeaders, secret?: string | null): Promise<WebhookEvent> {
  const [id, timestamp, signatures] = readHeaders(headers, ["webhook-id", "webhook-timestamp", "webhook-signature"]);
  await check([asBytes(`${id}.${timestamp}.`), asBytes(body)], signatures, timestamp, secret);
  return JSON.parse(new TextDecoder().decode(asBytes(body)));
}

/**
 * Return who a request to your tool is for, or throw SignatureError.
 *
 * `url` is the whole URL with its query, and with the host that the tool is registered with.
 */
export async function verifyToolRequest(
  request: { method: string; url: string | URL; headers: AnyHeaders; body?: Body },
  secret?: string | null,
): Promise<ToolRequest> {
  const url = new URL(request.url);
  const signed = readHeaders(request.headers, SIGNED_HEADERS);
  const [timestamp = "", signatures] = readHeaders(request.headers, ["retinue-timestamp", "retinue-signature"]);
  // `decodeURIComponent` would throw on bytes that are not UTF-8.
  const path = new URLSearchParams(`=${url.pathname.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? "";
  const texts = [timestamp, request.method.toUpperCase(), url.host.replace(/:(80|443)$/, ""), path, ...signed];
  const parts = [...texts, ...[...url.searchParams].flat(), request.body ?? ""].map(asBytes);
  const content = parts.flatMap((part) => [asBytes(`${part.length}:`), part]);
  await check(content, signatures, timestamp, secret);
  const [tenant = "", run, agent, callback, idempotencyKey = ""] = signed;
  return { tenant, run: run || null, agent: agent || null, callback: callback || null, idempotencyKey };
}

async function check(content: BlobPart[], signatures = "", timestamp = "", secret?: string | null): Promise<void> {
  const encoded = /^whsec_([A-Za-z0-9+/]{43}=)$/.exec(secret?.trim() ?? "")?.[1];
  if (!encoded) throw new TypeError("Pass the signing secret that Retinue showed you, which starts with whsec_.");
  if (!signatures) throw new SignatureError("The request has no signature.");
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", decodeBase64(encoded), algorithm, false, ["verify"]);
  const data = await new Blob(content).arrayBuffer();
  const given = signatures.split(" ").filter((one) => /^v1,[A-Za-z0-9+/]{43}=$/.test(one));
  const checks = given.map((one) => crypto.subtle.verify("HMAC", key, decodeBase64(one.slice(3)), data));
  if (!(await Promise.all(checks)).includes(true)) {
    throw new SignatureError("The signature does not match. Check the secret, and pass the request as it arrived.");
  }
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS)) {
    throw new SignatureError(`The signature's time is more than ${TOLERANCE_SECONDS} seconds from now.`);
  }
}

function readHeaders(headers: AnyHeaders, names: string[]): string[] {
  const pairs = Symbol.iterator in headers ? [...(headers as Headers)] : Object.entries(headers);
  const byName = new Map(pairs.map(([name, value]) => [name.toLowerCase(), value]));
  return names.map((name) => String(byName.get(name) ?? ""));
}

function asBytes(value: Body): Uint8Array<ArrayBuffer> {
  if (typeof value === "string") return new TextEncoder().encode(value);
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return new Uint8Array(value as ArrayBuffer);
  throw new TypeError("Pass the request's raw body. Parsed JSON cannot be verified.");
}

function decodeBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}
