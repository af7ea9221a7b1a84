package dev.reins.schemas;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.type.TypeReference;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a user asks for. Collections and sections are never null; what is required is checked by
 * {@link RequestValidator}.
 */
public record RunRequest(
        @Nullable String runId,
        @Nullable String threadId,
        String harness,
        List<String> command,
        @Nullable String model,
        @Nullable String prompt,
        @Nullable String instructions,
        SandboxChoice sandbox,
        Workspace workspace,
        Map<String, String> env,
        List<String> secrets,
        Map<String, McpServer> mcpServers,
        @Nullable Policy policy,
        Limits limits,
        Expect expect,
        @Nullable Publish publish,
        List<String> artifacts,
        String pool,
        int priority,
        @Nullable String concurrencyKey,
        Map<String, String> labels) {

    public static final String DEFAULT_POOL = "default";
    public static final String SCRIPTED_MODEL = "scripted";

    public RunRequest {
        harness = requireNonNullElse(lowerCase(harness), "");
        sandbox = requireNonNullElse(sandbox, new SandboxChoice(null, null, null, null, Map.of()));
        workspace = requireNonNullElse(workspace, new Workspace(null, List.of(), List.of(), List.of(), List.of()));
        limits = requireNonNullElse(limits, Limits.NONE);
        expect = requireNonNullElse(expect, new Expect(false, null, null));
        model = SCRIPTED_MODEL.equalsIgnoreCase(model) ? SCRIPTED_MODEL : model;
        pool = requireNonNullElse(pool, DEFAULT_POOL);
    }

    public RunRequest withRunId(String id) {
        return with(id, limits);
    }

    public RunRequest withLimits(Limits changed) {
        return with(runId, changed);
    }

    /** Whether it runs a program that is no agent: one with no handshake and no model. */
    public boolean isPlainProgram() {
        return harness.equals("exec");
    }

    private RunRequest with(@Nullable String id, Limits newLimits) {
        return new RunRequest(
                id,
                threadId,
                harness,
                command,
                model,
                prompt,
                instructions,
                sandbox,
                workspace,
                env,
                secrets,
                mcpServers,
                policy,
                newLimits,
                expect,
                publish,
                artifacts,
                pool,
                priority,
                concurrencyKey,
                labels);
    }

    public boolean restrictsCommands() {
        return policy != null && policy.restrictsCommands();
    }

    public boolean isReadOnly() {
        return policy != null && policy.readOnly();
    }

    /** The secrets that setup and the agent get as variables of the same names. */
    public List<String> secretVariables() {
        return Stream.concat(
                        secrets.stream(),
                        mcpServers.values().stream().flatMap(server -> server.headerSecrets().values().stream()))
                .distinct()
                .toList();
    }

    /** Equal for two requests that ask for the same thing, however they were spelt. */
    public String fingerprint() {
        return Sha256.hex(Json.bytes(this));
    }

    private static @Nullable String lowerCase(@Nullable String name) {
        return name == null ? null : name.toLowerCase(Locale.ROOT);
    }

    public record SandboxChoice(
            @Nullable String provider,
            @Nullable String image,
            @Nullable String snapshot,
            @Nullable Network network,
            Map<String, Integer> ports) {
        public SandboxChoice {
            provider = lowerCase(provider);
        }
    }

    public record Network(List<String> allow) {}

    public record Workspace(
            @Nullable Source source,
            List<InlineFile> files,
            List<SkillPack> skills,
            List<String> packages,
            List<String> setup) {
        public boolean isEmpty() {
            return source == null && !hasAdditions();
        }

        /** Whether it has anything besides a source. */
        public boolean hasAdditions() {
            return !Stream.of(files, skills, packages, setup).allMatch(List::isEmpty);
        }
    }

    public record Source(
            String url,
            @Nullable String ref,
            @Nullable Integer depth,
            @Nullable String tokenSecret) {}

    public record InlineFile(String path, String content, boolean executable) {}

    public record SkillPack(
            @Nullable String url,
            @Nullable String ref,
            @Nullable String tokenSecret,
            @Nullable String path) {}

    public record McpServer(@Nullable String url, Map<String, String> headerSecrets, List<String> command) {}

    public record Policy(@JsonProperty("default") String otherwise, Commands commands, boolean readOnly) {
        public Policy {
            otherwise = requireNonNullElse(lowerCase(otherwise), "allow");
            commands = requireNonNullElse(commands, new Commands(List.of(), List.of(), List.of()));
        }

        public boolean restrictsCommands() {
            return !otherwise.equals("allow")
                    || !commands.ask().isEmpty()
                    || !commands.deny().isEmpty();
        }
    }

    public record Commands(List<String> allow, List<String> ask, List<String> deny) {}

    public record Limits(
            @Nullable Integer timeoutSeconds,
            @Nullable Integer idleSeconds,
            @Nullable Integer startupSeconds,
            @Nullable Integer setupSeconds,
            @Nullable Integer queueSeconds,
            @Nullable Long maxTokens,
            @Nullable Double maxCostUsd) {

        public static final Limits NONE = new Limits(null, null, null, null, null, null, null);

        /** Those that are set. */
        public Map<String, Number> byName() {
            return Json.MAPPER.convertValue(this, new TypeReference<>() {});
        }

        public boolean capsSpending() {
            return maxTokens != null || maxCostUsd != null;
        }

        public Duration timeout() {
            return Duration.ofSeconds(requireNonNullElse(timeoutSeconds, 3600));
        }

        public Duration idle() {
            return Duration.ofSeconds(requireNonNullElse(idleSeconds, 900));
        }

        public Duration startup() {
            return Duration.ofSeconds(requireNonNullElse(startupSeconds, 120));
        }

        public Duration setup() {
            return Duration.ofSeconds(requireNonNullElse(setupSeconds, 1800));
        }

        public Duration queue() {
            return Duration.ofSeconds(requireNonNullElse(queueSeconds, 86_400));
        }
    }

    public record Expect(
            boolean changes,
            @Nullable String command,
            @Nullable Object schema) {}

    public record Publish(
            @Nullable String branch,
            @Nullable String message,
            @Nullable String author,
            @Nullable String tokenSecret) {}
}
