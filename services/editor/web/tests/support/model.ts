// A Chat Completions server that plays what a test has scripted.
import type { RequestListener, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";

/** Holds a response at one point until the test opens it. */
export class Gate {
  open!: () => void;
  readonly opened = new Promise<void>((resolve) => (this.open = resolve));
}

interface ToolCall {
  tool: string;
  input: Record<string, unknown>;
}

/** One response, piece by piece; or a request that the provider turns down. */
export type Reply = (string | { thinking: string } | ToolCall | Gate)[] | Error;

export const write = (path: string, content: string): ToolCall => ({ tool: "write_file", input: { path, content } });
export const read = (path: string): ToolCall => ({ tool: "read_file", input: { path } });
export const ask = (input: ToolCall["input"]): ToolCall => ({ tool: "ask", input });
export const plan = (items: Record<string, "pending" | "active" | "done">): ToolCall => ({
  tool: "update_plan",
  input: { items: Object.entries(items).map(([text, status]) => ({ text, status })) },
});

interface Request {
  model: string;
  tools?: unknown[];
  messages: { role: string; content?: string | null }[];
}

export class ScriptedModel {
  /** The latest request of an agent, rather than for a title or a summary. */
  lastRequest: Request | undefined;
  private scripts = new Map<string, { replies: Reply[]; title: string }>();

  serve: RequestListener = async (request, response) => this.answer((await json(request)) as Request, response);

  /** The responses to a message that starts with `prompt`, in order. Once they run out the model says "Done.". */
  on(prompt: string, replies: Reply[], title = "NONE") {
    this.scripts.set(prompt, { replies, title });
  }

  forget() {
    this.scripts.clear();
  }

  private replyTo({ messages, tools }: Request): Reply {
    // A report of a conflict quotes the other chat's message, but not at the start of a line.
    const asks = (text: string, prompt: string) =>
      tools?.length ? `\n${text}`.includes(`\n${prompt}`) : text.includes(prompt);
    let responses = 0;
    for (const { role, content } of messages.toReversed()) {
      if (role === "assistant") responses++;
      const [, script] = [...this.scripts].find(([prompt]) => asks(content ?? "", prompt)) ?? [];
      if (role === "user" && script) return tools?.length ? (script.replies[responses] ?? ["Done."]) : [script.title];
    }
    return [tools?.length ? "Done." : "NONE"];
  }

  private async answer(request: Request, response: ServerResponse) {
    if (request.tools?.length) this.lastRequest = request;
    const reply = this.replyTo(request);
    if (reply instanceof Error) {
      response.writeHead(400).end(JSON.stringify({ error: { message: reply.message } }));
      return;
    }
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    let calls = 0;
    for (const piece of reply) {
      if (piece instanceof Gate) await piece.opened;
      else if (typeof piece === "string") send({ choices: [{ index: 0, delta: { content: piece } }] });
      else if ("thinking" in piece) send({ choices: [{ index: 0, delta: { reasoning_content: piece.thinking } }] });
      else {
        const invocation = { name: piece.tool, arguments: JSON.stringify(piece.input) };
        const call = { index: calls++, id: crypto.randomUUID(), type: "function", function: invocation };
        send({ choices: [{ index: 0, delta: { tool_calls: [call] } }] });
      }
    }
    send({ choices: [{ index: 0, delta: {}, finish_reason: calls > 0 ? "tool_calls" : "stop" }] });
    send({ choices: [], usage: { prompt_tokens: 1200, completion_tokens: 150 } });
    response.end("data: [DONE]\n\n");
  }
}
