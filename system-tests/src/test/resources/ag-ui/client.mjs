// Runs the stock AG-UI client once for each job on stdin, and prints what it made of each.
// A job is {stream}, a recorded response, or {url, token, threadId, runId, prompt, forwardedProps}.
import { readFileSync } from "node:fs";
import { HttpAgent } from "@ag-ui/client";

const reports = [];
for (const job of JSON.parse(readFileSync(0, "utf8"))) {
  const complaints = [];
  const events = [];
  console.warn = console.error = (...words) => complaints.push(words.join(" "));
  const recorded = async () => new Response(job.stream, { headers: { "Content-Type": "text/event-stream" } });
  const agent = new HttpAgent({
    url: job.url ?? "unused:",
    headers: { Authorization: `Bearer ${job.token}` },
    threadId: job.threadId,
    initialMessages: job.prompt ? [{ id: "u1", role: "user", content: job.prompt }] : [],
    fetch: job.stream ? recorded : undefined,
  });
  const outcome = await agent
    .runAgent({ runId: job.runId, forwardedProps: job.forwardedProps }, { onEvent: ({ event }) => void events.push(event) })
    .catch((error) => void complaints.push(String(error)));
  reports.push({ complaints, events, messages: agent.messages, result: outcome?.result });
}
console.log(JSON.stringify(reports));
