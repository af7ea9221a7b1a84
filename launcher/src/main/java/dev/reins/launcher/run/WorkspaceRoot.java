package dev.reins.launcher.run;

import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes {@code /workspace} in a request's commands, variables and policy mean the workspace, wherever that is. */
record WorkspaceRoot(String path) {
    static final String USUAL = "/workspace";

    /** Only a whole first component: not {@code ~/workspace}, {@code "$HOME"/workspace} or {@code /workspaces}. */
    private static final Pattern MENTION = Pattern.compile(
            "(?<=^|[\\s=:,;|&<>(\\[{]|:-|file://)([\"'`\\\\]*+)/workspace(?![^/\\s\"'`:,;|&<>)\\]}\\\\*])");

    /** Means the same to a shell inside any quotes and outside them. */
    private static final Pattern PLAIN = Pattern.compile("[\\p{L}\\p{N}_./+@-]+");

    /** An unconfined job sees this host's own /workspace, if there is one. */
    static WorkspaceRoot of(SandboxProvider provider, Sandbox sandbox) {
        boolean taken = !provider.isolates() && Files.exists(Path.of(USUAL));
        return new WorkspaceRoot(taken ? USUAL : sandbox.workspace());
    }

    RunRequest apply(RunRequest request) {
        if (path.equals(USUAL)) {
            return request;
        }
        RunRequest.Workspace workspace = request.workspace();
        RunRequest.Expect expect = request.expect();
        return new RunRequest(
                request.runId(),
                request.threadId(),
                request.harness(),
                apply(request.command()),
                request.model(),
                request.prompt(),
                request.instructions(),
                request.sandbox(),
                new RunRequest.Workspace(
                        workspace.source(),
                        workspace.files(),
                        workspace.skills(),
                        workspace.packages(),
                        apply(workspace.setup())),
                eachValue(request.env(), this::apply),
                request.secrets(),
                eachValue(
                        request.mcpServers(),
                        server -> new RunRequest.McpServer(
                                server.url(), server.headerSecrets(), apply(server.command()))),
                request.policy() == null ? null : apply(request.policy()),
                request.limits(),
                new RunRequest.Expect(
                        expect.changes(), expect.command() == null ? null : apply(expect.command()), expect.schema()),
                request.publish(),
                request.artifacts(),
                request.pool(),
                request.priority(),
                request.concurrencyKey(),
                request.labels());
    }

    String apply(String text) {
        return MENTION.matcher(text).replaceAll(mention -> Matcher.quoteReplacement(mention.group(1) + plainPath()));
    }

    private List<String> apply(List<String> texts) {
        return texts.stream().map(this::apply).toList();
    }

    private RunRequest.Policy apply(RunRequest.Policy policy) {
        RunRequest.Commands commands = policy.commands();
        return new RunRequest.Policy(
                policy.otherwise(),
                new RunRequest.Commands(
                        inBothSpellings(commands.allow()),
                        inBothSpellings(commands.ask()),
                        inBothSpellings(commands.deny())),
                policy.readOnly());
    }

    /** The agent's own commands are not rewritten, and may have either. */
    private List<String> inBothSpellings(List<String> patterns) {
        return Stream.concat(patterns.stream(), apply(patterns).stream())
                .distinct()
                .toList();
    }

    private String plainPath() {
        if (!PLAIN.matcher(path).matches()) {
            throw new Refusal(
                    ErrorCode.UNSUPPORTED,
                    "This sandbox's workspace is %s, which cannot safely replace /workspace in a command. Use paths relative to the workspace."
                            .formatted(path));
        }
        return path;
    }

    private static <T> Map<String, T> eachValue(Map<String, T> values, UnaryOperator<T> change) {
        var changed = new LinkedHashMap<>(values);
        changed.replaceAll((_, value) -> change.apply(value));
        return changed;
    }
}
