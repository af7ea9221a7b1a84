package dev.reins.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.cli.YamlFile;
import dev.reins.harnesses.Harnesses;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RequestValidator;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.StrictReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that make up a run request, laid over the request file if there is one. */
final class RequestOptions {
    private static final String DEFAULT_HARNESS = "codex";
    private static final String SOURCE = "/workspace/source";
    private static final Pattern DURATION = Pattern.compile("(\\d{1,9})([smh]?)");

    @Option(
            names = {"-f", "--file"},
            paramLabel = "REQUEST.yaml",
            description = "A request in YAML or JSON. Flags override it.")
    private @Nullable Path file;

    @Option(
            names = "--harness",
            paramLabel = "H",
            description = "The agent. Default: codex, or exec for a command after -- with no --model.")
    private @Nullable String harness;

    @Option(names = "--model", paramLabel = "NAME", description = "The model; `scripted` needs no key.")
    private @Nullable String model;

    @Option(
            names = "--repo",
            paramLabel = "PATH_OR_URL",
            description = "What to work on: a copy of a directory, an https URL, or owner/repo on GitHub.")
    private @Nullable String repo;

    @Option(names = "--ref", paramLabel = "REF", description = "The branch, tag or commit to check out.")
    private @Nullable String ref;

    @Option(names = "--id", paramLabel = "ID", description = "The run's id. The same id and request never run twice.")
    private @Nullable String id;

    @Option(
            names = "--thread",
            paramLabel = "ID",
            description = "Begin or continue a thread: one workspace and one conversation, a run at a time.")
    private @Nullable String thread;

    @Option(names = "--label", paramLabel = "KEY=VALUE", description = "A label to find the run by. Repeatable.")
    private Map<String, String> labels = new HashMap<>();

    @Option(
            names = "--env",
            paramLabel = "NAME=VALUE",
            description = "An environment variable, stored with the run. Repeatable.")
    private Map<String, String> env = new HashMap<>();

    @Option(
            names = "--secret",
            paramLabel = "NAME",
            description = "A secret from the server's configuration, as a variable. Repeatable.")
    private List<String> secrets = new ArrayList<>();

    @Option(
            names = "--setup",
            paramLabel = "COMMAND",
            description = "A shell command to run before the agent. Repeatable.")
    private List<String> setup = new ArrayList<>();

    @Option(
            names = "--artifact",
            paramLabel = "PATTERN",
            description = "Files to hand back, such as 'out/*.png'. Repeatable.")
    private List<String> artifacts = new ArrayList<>();

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long setup and the agent may take: 90s, 20m or 2h. Default: 1h.")
    private @Nullable String timeout;

    @Option(
            names = "--provider",
            paramLabel = "NAME",
            description = "The kind of sandbox. Default: the server's first.")
    private @Nullable String provider;

    @Option(names = "--pool", paramLabel = "NAME", description = "The pool of launchers to run in. Default: default.")
    private @Nullable String pool;

    @Option(
            names = "--priority",
            paramLabel = "N",
            description = "Queued runs with a higher one start first. Default: 0.")
    private @Nullable Integer priority;

    @Option(names = "--concurrency-key", paramLabel = "KEY", description = "Runs with the same key go one at a time.")
    private @Nullable String concurrencyKey;

    /**
     * The checked request, with its id.
     *
     * @param words what stood before any {@code --}
     * @param rest what stood after it
     */
    RunRequest request(
            List<String> words, List<String> rest, InputStream stdin, SourcePaths paths, Path workingDirectory)
            throws IOException {
        if (file == null && words.isEmpty() && rest.isEmpty()) {
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "There is nothing to run. Give a prompt (- reads it from standard input), a program after --, or a request file with -f.");
        }
        ObjectNode request = file == null ? Json.object() : fromFile(workingDirectory.resolve(file), paths);
        override(request, "runId", id);
        override(request, "threadId", thread);
        override(request, "pool", pool);
        override(request, "concurrencyKey", concurrencyKey);
        if (priority != null) {
            request.put("priority", priority);
        }
        override(request, "harness", harness);
        override(request, "model", model);
        if (request.path("harness").asText().isEmpty()) {
            // A program takes no model, so with one the words after -- are a prompt.
            request.put("harness", rest.isEmpty() || request.hasNonNull("model") ? DEFAULT_HARNESS : "exec");
        }
        boolean bringsOwnProgram = Harnesses.require(
                        request.path("harness").asText().toLowerCase(Locale.ROOT))
                .pin()
                .isEmpty();
        overrideList(request, "command", bringsOwnProgram ? rest : List.of());
        override(
                request,
                "prompt",
                prompt(
                        bringsOwnProgram
                                ? words
                                : Stream.concat(words.stream(), rest.stream()).toList(),
                        stdin));
        overrideSource(request, paths, workingDirectory);
        override(request.withObject("/sandbox"), "provider", provider);
        overrideList(request, "secrets", secrets);
        overrideList(request, "artifacts", artifacts);
        overrideList(request.withObject("/workspace"), "setup", setup);
        labels.forEach(request.withObject("/labels")::put);
        env.forEach(request.withObject("/env")::put);
        if (timeout != null) {
            request.withObject("/limits").put("timeoutSeconds", seconds(timeout));
        }
        RunRequest typed = StrictReader.JSON.read(request, RunRequest.class);
        RequestValidator.check(typed);
        Harnesses.check(typed);
        return typed.runId() == null ? typed.withRunId(RunKey.newRunId()) : typed;
    }

    private ObjectNode fromFile(Path path, SourcePaths paths) {
        ObjectNode request = Json.MAPPER.valueToTree(YamlFile.read(path, RunRequest.class));
        Path base = requireNonNull(path.getParent());
        if (repo == null && request.at(SOURCE) instanceof ObjectNode source && source.has("url")) {
            source.put(
                    "url",
                    paths.repository("workspace.source.url", source.path("url").asText(), base));
        }
        for (JsonNode pack : request.at("/workspace/skills")) {
            if (pack instanceof ObjectNode skills && skills.has("url")) {
                skills.put(
                        "url",
                        paths.absolute(
                                "workspace.skills.url", skills.path("url").asText(), base));
            }
        }
        return request;
    }

    private void overrideSource(ObjectNode request, SourcePaths paths, Path workingDirectory) {
        if (repo != null) {
            request.withObject(SOURCE).put("url", paths.repository("--repo", repo, workingDirectory));
        }
        if (ref != null) {
            if (request.at(SOURCE).isMissingNode()) {
                throw Field.invalid("--ref", "needs a repository. Name one with --repo");
            }
            request.withObject(SOURCE).put("ref", ref);
        }
    }

    private static @Nullable String prompt(List<String> words, InputStream stdin) throws IOException {
        if (words.size() > 1) {
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "The prompt must be one argument: put it in quotes. To run a program, use `reins run -- PROGRAM ARGS`.");
        } else if (words.equals(List.of("-"))) {
            byte[] text = stdin.readNBytes(RequestValidator.MAX_REQUEST_BYTES + 1);
            if (text.length > RequestValidator.MAX_REQUEST_BYTES) {
                throw RequestValidator.tooLarge();
            }
            return new String(text, UTF_8);
        }
        return words.isEmpty() ? null : words.getFirst();
    }

    private static long seconds(String time) {
        Matcher parts = DURATION.matcher(time);
        if (!parts.matches()) {
            throw Field.invalid(
                    "--timeout", "must be a whole number of seconds, minutes or hours, such as 90s, 20m or 2h");
        }
        return Long.parseLong(parts.group(1)) * Map.of("m", 60, "h", 3600).getOrDefault(parts.group(2), 1);
    }

    private static void override(ObjectNode section, String field, @Nullable String value) {
        if (value != null) {
            section.put(field, value);
        }
    }

    private static void overrideList(ObjectNode section, String field, List<String> values) {
        if (!values.isEmpty()) {
            values.forEach(section.putArray(field)::add);
        }
    }
}
