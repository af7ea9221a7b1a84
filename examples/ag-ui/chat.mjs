// A conversation through the stock AG-UI client. Each argument is one turn, and all share a workspace.
import { HttpAgent } from '@ag-ui/client'

const agent = new HttpAgent({
  url: `${process.env.REINS_URL}/v1/ag-ui`,
  headers: { Authorization: `Bearer ${process.env.REINS_TOKEN}` },
})

for (const content of process.argv.slice(2)) {
  agent.addMessage({ id: crypto.randomUUID(), role: 'user', content })
  await agent.runAgent(
    { forwardedProps: { harness: 'codex', model: 'scripted' } },
    {
      onToolCallEndEvent: ({ toolCallName, toolCallArgs }) => console.log(toolCallName, toolCallArgs),
      onTextMessageEndEvent: ({ textMessageBuffer }) => console.log('agent', JSON.stringify(textMessageBuffer)),
      onRunErrorEvent: ({ event }) => {
        console.error(event.code, JSON.stringify(event.message))
        process.exit(1)
      },
    },
  )
}
