package dev.reins.harnesses.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Ruling;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The hook through which an agent asks before it runs a command. */
public final class Gate {
    /** The timeout to give the hook in an agent's settings. An agent runs the command when it passes. */
    public static final int HOOK_TIMEOUT_SECONDS = 86_400;

    /** Grok's mark on an input that it has cut. */
    static final String TRUNCATED = "toolInputTruncated";

    /** Tools that must name a command. */
    static final List<String> COMMAND_TOOLS = List.of("Bash", "run_terminal_command", "monitor");

    private static final int DEADLINE_SECONDS = HOOK_TIMEOUT_SECONDS - 600;
    private static final String REFUSAL =
            "The policy of this run refused this command. If a variable, eval or a pipe into a shell hid what it runs, write that out in full. Otherwise do not try it in another form; go on without it.";

    private static final String SCRIPT = """
            # Exits with 0 only if the tool call on stdin may go ahead.
            export PATH="/usr/bin:/bin:$PATH" LC_ALL=C
            desk=${0%%/*}
            call=$(cat) || exit
            case $call in
            *'
            '*) ;;
            *) [ "${#call}" -le 65536 ] && [ "$(printf '%%s\\n' "$call" | sed -E -f "$desk/shortcut.sed")" = pass ] && exit ;;
            esac
            [ "$(printf %%s "$call" | timeout %d "$desk/ask")" = allow ]
            """.formatted(DEADLINE_SECONDS);

    private Gate() {}

    /** The files that the job's desk must hold. */
    public static Map<String, String> deskFiles(CommandPolicy policy) {
        return Map.of("gate", SCRIPT, "shortcut.sed", Shortcut.sedScript(policy));
    }

    /** The shell command for the agent's hook settings. Agents take only status 2, with a reason, as a refusal. */
    public static String hookCommand(String desk) {
        return "/bin/sh '%s/gate' || { echo '%s' >&2; exit 2; }".formatted(desk.replace("'", "'\\''"), REFUSAL);
    }

    /** The ruling on a question that the hook asked. */
    public static Ruling rule(CommandPolicy policy, String question, byte[] body) {
        JsonNode call = parse(body);
        String tool = call.path("tool_name").asText("");
        JsonNode command = call.path("tool_input").path("command");
        if (tool.isEmpty()) {
            return new Ruling(question, "(a tool call that could not be read)", Ruling.Decision.DENY, null);
        } else if (call.path(TRUNCATED).asBoolean()) {
            return new Ruling(
                    question, "(a call of %s too long to be read)".formatted(tool), Ruling.Decision.DENY, null);
        } else if (!runsCommand(tool, command)) {
            return new Ruling(question, "(%s)".formatted(tool), Ruling.Decision.ALLOW, null);
        } else if (!command.isTextual()) {
            return new Ruling(
                    question, "(a call of %s with no readable command)".formatted(tool), Ruling.Decision.DENY, null);
        }
        return new Ruling(question, command.asText(), policy.decide(command.asText()), null);
    }

    /** What the hook is told. */
    public static byte[] answer(boolean allow) {
        return (allow ? "allow" : "deny").getBytes(UTF_8);
    }

    /** Codex passes a patch as a command, and the parameters of an MCP tool ({@code server__tool}) are its own affair. */
    private static boolean runsCommand(String tool, JsonNode command) {
        return COMMAND_TOOLS.contains(tool)
                || (!command.isMissingNode() && !tool.equals("apply_patch") && !tool.contains("__"));
    }

    private static JsonNode parse(byte[] body) {
        try {
            return Json.MAPPER.readTree(body);
        } catch (IOException | NumberFormatException _) {
            return Json.object();
        }
    }
}
