// A scripted OpenAI-compatible server, on loopback, for chat and speech.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";

/** @typedef {{ text?: string, call?: [string, object], status?: number, takes?: number }} Reply */
/** @typedef {(said: string, toolResult: string | undefined) => Reply} Script */

/** @param {import("node:http").RequestListener} handler */
export async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}

/** @param {Script} script @param {string} [heard] The transcript of any speech. */
export const startModel = (script, heard = "") =>
  serve(async (request, response) => {
    if (request.url === "/v1/models") return response.end(JSON.stringify({ data: [{ id: "mock" }] }));
    if (request.url === "/v1/audio/speech") return response.end(hum(6));
    if (request.url === "/v1/audio/transcriptions") return response.end(JSON.stringify({ text: heard }));
    if (request.url !== "/v1/chat/completions") return response.writeHead(503).end();

    const { messages } = /** @type {{ messages: { role: string, content: string }[] }} */ (await json(request));
    const said = String(messages.findLast((it) => it.role === "user")?.content);
    const { text = "", call, status, takes = 0 } = script(said, messages.findLast((it) => it.role === "tool")?.content);
    if (status) return response.writeHead(status).end('{"error":{"message":"scripted failure"}}');
    const send = (/** @type {object} */ event) => response.write(`data: ${JSON.stringify(event)}\n\n`);
    const calls = call && [{ index: 0, id: "call_0", function: { name: call[0], arguments: JSON.stringify(call[1]) } }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    await pause(takes / 2);
    send({ choices: [{ delta: { content: text, tool_calls: calls } }] });
    await pause(takes / 2);
    send({ choices: [{ delta: {}, finish_reason: call ? "tool_calls" : "stop" }] });
    send({
      choices: [],
      usage: { prompt_tokens: JSON.stringify(messages).length >> 2, completion_tokens: (text.length >> 2) + 1 },
    });
    return response.end("data: [DONE]\n\n");
  });

/** A WAV file. @param {number} seconds */
function hum(seconds) {
  const rate = 16_000;
  const samples = Int16Array.from(
    { length: rate * seconds },
    (_, n) => 6000 * Math.sin((n / rate) * 2 * Math.PI * 220),
  );
  const numbers = (/** @type {number[]} */ ...values) => Buffer.from(Uint32Array.from(values).buffer);
  const format = numbers(16, 0x10001, rate, rate * 2, 0x100002);
  const parts = [
    "RIFF",
    numbers(36 + samples.byteLength),
    "WAVEfmt ",
    format,
    "data",
    numbers(samples.byteLength),
    Buffer.from(samples.buffer),
  ];
  return Buffer.concat(parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part)));
}
