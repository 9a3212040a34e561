import type { components, operations } from "./schema";

export type Schema = components["schemas"];
export type Block = Schema["Block"];
export type BlockOf<Type extends Block["type"]> = Extract<Block, { type: Type }>;
export type Chat = Schema["Chat"];
export type Job = Schema["Job"];
export type Message = Schema["Message"];
export type Site = Schema["SiteDetails"];
export type Workspace = Schema["Workspace"];

export type SiteEvent = Schema["Event"] | Schema["LiveEvent"];

type Json<Body> = { content: { "application/json": Body } };

export type Operation = {
  [Name in keyof operations]: operations[Name] extends { requestBody: Json<unknown> } ? Name : never;
}[keyof operations];
export type Input<Name extends Operation> = operations[Name]["requestBody"]["content"]["application/json"];
export type Output<Name extends Operation> = operations[Name]["responses"][200]["content"]["application/json"];
