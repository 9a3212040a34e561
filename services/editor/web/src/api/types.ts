import type { components, operations } from "./schema";

export type Schema = components["schemas"];
export type Block = Schema["Block"];
export type BlockOf<Type extends Block["type"]> = Extract<Block, { type: Type }>;
export type Chat = Schema["Chat"];
export type Job = Schema["Job"];
export type Message = Schema["Message"];
export type Site = Schema["SiteDetails"];
export type Workspace = Schema["Workspace"];

/** The generator drops a `type` that stands beside a `$ref`, so those events get theirs here. */
export type SiteEvent =
  | Extract<Schema["Event"] | Schema["LiveEvent"], { type: string }>
  | (Job & { type: "turn.updated" })
  | (Job & { type: "turn.ended" })
  | (Schema["TextDelta"] & { type: "text.delta" })
  | (Schema["ChangeList"] & { type: "changes.updated" })
  | (Schema["PresenceList"] & { type: "presence.updated" });

type Json<Body> = { content: { "application/json": Body } };

export type Operation = {
  [Name in keyof operations]: operations[Name] extends { requestBody: Json<unknown> } ? Name : never;
}[keyof operations];
export type Input<Name extends Operation> = operations[Name]["requestBody"]["content"]["application/json"];
export type Output<Name extends Operation> = operations[Name]["responses"][200]["content"]["application/json"];
