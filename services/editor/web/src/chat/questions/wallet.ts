import type { Schema } from "@/api/types";

declare global {
  interface Window {
    /** EIP-1193. */
    ethereum?: { request: (request: { method: string; params?: unknown }) => Promise<unknown> };
  }
}

export async function askWallet(method: string, params: unknown): Promise<Schema["Answer"]> {
  if (!window.ethereum) throw new Error("This browser has no wallet. Add one, or decline.");
  try {
    return { approved: true, result: await window.ethereum.request({ method, params: params ?? undefined }) };
  } catch (error) {
    const { code, message } = Object(error) as { code?: number; message?: string };
    return { approved: false, result: { code, message: message ?? String(error) } };
  }
}
