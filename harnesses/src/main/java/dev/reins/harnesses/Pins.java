package dev.reins.harnesses;

import java.util.List;

/** The programs that Reins installs for its harnesses. */
public final class Pins {
    private static final boolean IS_ARM = System.getProperty("os.arch").equals("aarch64");
    private static final String PLATFORM = IS_ARM ? "linux-arm64" : "linux-x64";

    public static final Pin CODEX = new Pin(
            "codex",
            Pin.Form.NATIVE,
            List.of("node_modules/@openai/codex-%s/vendor/%s-unknown-linux-musl/bin/codex"
                    .formatted(PLATFORM, IS_ARM ? "aarch64" : "x86_64")));
    public static final Pin GROK = new Pin(
            "grok", Pin.Form.BROTLI, List.of("node_modules/@xai-official/grok-%s/bin/grok.br".formatted(PLATFORM)));
    public static final Pin CLAUDE_CODE = new Pin(
            "claude-code",
            Pin.Form.NATIVE,
            List.of("node_modules/@anthropic-ai/claude-code-%s/claude".formatted(PLATFORM)));
    public static final Pin CODEX_ACP = new Pin(
            "codex-acp",
            Pin.Form.NODE_SCRIPT,
            List.of("node_modules/@agentclientprotocol/codex-acp/dist/index.js", CODEX.shipped()));

    private Pins() {}
}
