export { type GuardOptions, Retinue } from "./client.js";
export * from "./errors.js";
export type { ToolFunction, ToolOptions } from "./functions.js";
export type * as models from "./generated/schemas.js";
export type { Batch, ClaimedCall, ModelDeltaEvent, Run, TypedEvent } from "./generated/schemas.js";
export type { Page, Paginator } from "./paging.js";
export type { ToolServer } from "./serving.js";
export { type ToolRequest, verifyToolRequest, verifyWebhook, type WebhookEvent } from "./signatures.js";
export type { ClientOptions, RequestOptions } from "./transport.js";
