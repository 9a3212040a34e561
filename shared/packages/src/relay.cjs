// Runs a command with a loopback port that leads to the worker's registry proxy. The sandbox has no other network.
const net = require("node:net");
const { spawn } = require("node:child_process");

const relay = net.createServer({ noDelay: true }, (client) => {
  const proxy = net.connect("/opt/plait/registry.sock");
  client.on("error", () => proxy.destroy()).pipe(proxy);
  proxy.on("error", () => client.destroy()).pipe(client);
});

relay.listen(48730, "127.0.0.1", () => {
  const [program, ...rest] = process.argv.slice(2);
  spawn(program, rest, { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
});
