package dev.reins.harnesses;

import java.util.List;

/** The programs that Reins installs for its harnesses, each for this machine's architecture. */
public final class Pins {
    private static final String CODEX_PROGRAM =
            "node_modules/@openai/codex-linux-{cpu}/vendor/{machine}-unknown-linux-musl/bin/codex";

    public static final Pin CODEX = new Pin("codex", Pin.Form.NATIVE, false, List.of(CODEX_PROGRAM));

    public static final Pin GROK =
            new Pin("grok", Pin.Form.BROTLI, false, List.of("node_modules/@xai-official/grok-linux-{cpu}/bin/grok.br"));

    public static final Pin CLAUDE_CODE = new Pin(
            "claude-code", Pin.Form.NATIVE, true, List.of("node_modules/@anthropic-ai/claude-code-linux-{cpu}/claude"));

    public static final Pin CODEX_ACP = new Pin(
            "codex-acp",
            Pin.Form.NODE_SCRIPT,
            true,
            List.of("node_modules/@agentclientprotocol/codex-acp/dist/index.js", CODEX_PROGRAM));

    private Pins() {}
}
