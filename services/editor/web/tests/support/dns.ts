// A DNS server that gives every name the same TXT record.
import { createSocket } from "node:dgram";
import { once } from "node:events";

const HEADER_BYTES = 12;
/** One question and one answer, from an authority. */
const FLAGS_AND_COUNTS = [0x85, 0x80, 0, 1, 0, 1, 0, 0, 0, 0];
/** The question's name, type TXT, class IN, and no time to live. */
const RECORD = [0xc0, HEADER_BYTES, 0, 16, 0, 1, 0, 0, 0, 0];

export async function startDns() {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  await once(socket, "listening");
  const dns = { address: `127.0.0.1:${socket.address().port}`, text: "something else", close: () => socket.close() };
  socket.on("message", (query, { port, address }) => {
    const question = query.subarray(HEADER_BYTES, query.indexOf(0, HEADER_BYTES) + 5);
    const text = Buffer.from(dns.text);
    const answer = [
      ...query.subarray(0, 2),
      ...FLAGS_AND_COUNTS,
      ...question,
      ...RECORD,
      0,
      text.length + 1,
      text.length,
      ...text,
    ];
    socket.send(Buffer.from(answer), port, address);
  });
  return dns;
}

export type Dns = Awaited<ReturnType<typeof startDns>>;
