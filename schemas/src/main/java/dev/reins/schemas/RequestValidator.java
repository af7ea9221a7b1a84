package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.RunRequest.InlineFile;
import dev.reins.schemas.RunRequest.Limits;
import dev.reins.schemas.RunRequest.Source;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What makes a request well formed, whoever is to run it. Refuses the first fault, naming its field. */
public final class RequestValidator {
    public static final int MAX_REQUEST_BYTES = 1024 * 1024;

    /** Room for the id and the empty sections that reading a request adds to it. */
    private static final int ADDED_BYTES = 1024;
    /** Linux takes 128 KiB in one argument or variable. */
    private static final int MAX_ARGUMENT_BYTES = 100_000;

    private static final int MAX_LABELS = 64;
    private static final int MAX_NAME_CHARS = 256;
    private static final int MAX_PATTERNS = 256;
    private static final Pattern MCP_NAME = Pattern.compile("[A-Za-z0-9_-]{1,32}");
    private static final Pattern HEADER = Pattern.compile("[A-Za-z0-9_-]{1,128}");
    private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]{0,255}");

    private static final int MAX_PACKAGES = 256;
    private static final Pattern IMAGE = Pattern.compile("(?!.*\\.\\.)[A-Za-z0-9][\\w.:/@-]{0,511}");

    /** A name, then perhaps an architecture or a version. To apt, a dash at the end would mean "remove". */
    private static final Pattern PACKAGE =
            Pattern.compile("[A-Za-z0-9][\\w.+-]{0,127}(:[a-z0-9]{1,16})?(=[\\w.+:~-]{1,128})?(?<!-)");

    private RequestValidator() {}

    public static void check(RunRequest request) {
        if (Json.bytes(request).length > MAX_REQUEST_BYTES + ADDED_BYTES) {
            throw tooLarge();
        }
        if (request.runId() != null) {
            Field.identifier("runId", request.runId());
        }
        if (request.threadId() != null) {
            Field.identifier("threadId", request.threadId());
        }
        name("concurrencyKey", request.concurrencyKey());
        Field.identifier("pool", request.pool());
        checkAgent(request);
        checkSandbox(request.sandbox());
        checkWorkspace(request.workspace());
        checkEnvironment(request);
        checkLimits(request.limits());
        request.mcpServers().forEach(RequestValidator::checkMcpServer);
        if (request.policy() != null) {
            checkPolicy(request.policy());
        }
        checkExpectations(request);
        if (request.publish() != null) {
            Publishing.check(request, request.publish());
        }
        ArtifactPatterns.of(request);
        checkLabels(request.labels());
        var _ = NetworkNeeds.of(request);
    }

    public static Refusal tooLarge() {
        return new Refusal(
                ErrorCode.TOO_LARGE,
                "The request is larger than 1 MiB. Put large files in a repository and name it in `workspace.source`.");
    }

    private static void checkAgent(RunRequest request) {
        if (request.harness().isEmpty()) {
            throw Field.invalid("harness", "is required");
        }
        Field.identifier("harness", request.harness());
        if (request.isPlainProgram()) {
            if (request.command().isEmpty()) {
                throw Field.invalid("command", "is required for the exec harness");
            }
        } else if (request.prompt() == null || request.prompt().isBlank()) {
            throw Field.invalid("prompt", "is required");
        }
        arguments("command", request.command());
        if (!request.command().isEmpty() && request.command().getFirst().isBlank()) {
            throw Field.invalid("command[0]", "must name a program");
        }
        name("model", request.model());
    }

    private static void checkSandbox(RunRequest.SandboxChoice sandbox) {
        name("sandbox.snapshot", sandbox.snapshot());
        ServiceNames.checkPorts(sandbox.ports());
        if (sandbox.image() != null && !IMAGE.matcher(sandbox.image()).matches()) {
            throw Field.invalid("sandbox.image", "must be the name of an image, such as debian:13");
        } else if (sandbox.image() != null && sandbox.snapshot() != null) {
            throw Field.invalid("sandbox.image", "cannot go with `sandbox.snapshot`; keep one of them");
        }
    }

    private static void checkPackages(List<String> packages) {
        if (packages.size() > MAX_PACKAGES) {
            throw Field.invalid("workspace.packages", "may hold at most %d packages".formatted(MAX_PACKAGES));
        }
        for (int i = 0; i < packages.size(); i++) {
            if (!PACKAGE.matcher(packages.get(i)).matches()) {
                throw Field.invalid(
                        "workspace.packages[" + i + "]",
                        "must be the name of one package, such as ffmpeg or jq=1.7.1-6");
            }
        }
    }

    private static void checkWorkspace(RunRequest.Workspace workspace) {
        Source source = workspace.source();
        if (source != null) {
            checkRepository("workspace.source", Field.present("workspace.source.url", source.url()), source.ref());
            Field.positive("workspace.source.depth", source.depth());
        }
        Set<String> paths = new HashSet<>();
        for (int i = 0; i < workspace.files().size(); i++) {
            InlineFile file = workspace.files().get(i);
            String field = "workspace.files[" + i + "]";
            Field.present(field + ".content", file.content());
            if (!paths.add(WorkspacePath.relative(field + ".path", Field.present(field + ".path", file.path())))) {
                throw Field.invalid(field + ".path", "names the same file as an earlier one");
            }
        }
        checkPackages(workspace.packages());
        arguments("workspace.setup", workspace.setup());
        for (int i = 0; i < workspace.skills().size(); i++) {
            checkSkillPack("workspace.skills[" + i + "]", workspace.skills().get(i));
        }
    }

    private static void checkSkillPack(String field, RunRequest.SkillPack pack) {
        if (pack.url() != null) {
            checkRepository(field, pack.url(), pack.ref());
        } else if (pack.path() == null || pack.ref() != null || pack.tokenSecret() != null) {
            throw Field.invalid(field, "must have a `url`, or only a `path` in the workspace");
        }
        if (pack.path() != null) {
            WorkspacePath.relative(field + ".path", pack.path());
        }
    }

    private static void checkMcpServer(String name, RunRequest.McpServer server) {
        String field = "mcpServers." + name;
        if (!MCP_NAME.matcher(name).matches()) {
            throw Field.invalid(field, "must be named with at most 32 letters, digits, dashes or underscores");
        } else if ((server.url() == null) == server.command().isEmpty()) {
            throw Field.invalid(field, "must have either `url` or `command`");
        } else if (server.url() != null && !server.url().matches("https?://[^\\s/@]+(/\\S*)?")) {
            throw Field.invalid(field + ".url", "must be an http or https URL with no credentials in it");
        } else if (server.url() == null && !server.headerSecrets().isEmpty()) {
            throw Field.invalid(
                    field + ".headerSecrets", "needs a `url`. A `command` server can read the run's `secrets`");
        }
        arguments(field + ".command", server.command());
        server.headerSecrets().forEach((header, secret) -> {
            if (!HEADER.matcher(header).matches()) {
                throw Field.invalid(field + ".headerSecrets." + header, "must be the name of an HTTP header");
            }
            variable(field + ".headerSecrets." + header, secret);
        });
    }

    private static void checkPolicy(RunRequest.Policy policy) {
        if (!List.of("allow", "ask", "deny").contains(policy.otherwise())) {
            throw Field.invalid("policy.default", "must be one of allow, ask, deny");
        }
        checkPatterns("policy.commands.allow", policy.commands().allow());
        checkPatterns("policy.commands.ask", policy.commands().ask());
        checkPatterns("policy.commands.deny", policy.commands().deny());
    }

    private static void checkPatterns(String field, List<String> patterns) {
        if (patterns.size() > MAX_PATTERNS) {
            throw Field.invalid(field, "may hold at most %d patterns".formatted(MAX_PATTERNS));
        }
        for (int i = 0; i < patterns.size(); i++) {
            name(field + "[" + i + "]", patterns.get(i).strip());
        }
    }

    private static void checkExpectations(RunRequest request) {
        if (request.expect().command() != null) {
            argument("expect.command", request.expect().command());
        }
        if (request.expect().changes() && request.isReadOnly()) {
            throw Field.invalid("expect.changes", "cannot hold under policy.readOnly; keep one of them");
        }
    }

    private static void checkRepository(String field, String url, @Nullable String ref) {
        RepositoryUrl.parse(field + ".url", url);
        name(field + ".ref", ref);
        if (ref != null && (ref.startsWith("-") || ref.contains(":") || ref.contains(" "))) {
            throw Field.invalid(field + ".ref", "must be a branch, a tag or a commit");
        }
    }

    private static void checkEnvironment(RunRequest request) {
        request.env().forEach((name, value) -> {
            variable("env." + name, name);
            argument("env." + name, value);
        });
        for (int i = 0; i < request.secrets().size(); i++) {
            String name = request.secrets().get(i);
            variable("secrets[" + i + "]", name);
            if (request.env().containsKey(name)) {
                throw Field.invalid("env." + name, "is also in `secrets`; keep one of them");
            }
        }
    }

    private static void checkLimits(Limits limits) {
        Field.positive("limits.timeoutSeconds", limits.timeoutSeconds());
        Field.positive("limits.idleSeconds", limits.idleSeconds());
        Field.positive("limits.startupSeconds", limits.startupSeconds());
        Field.positive("limits.setupSeconds", limits.setupSeconds());
        Field.positive("limits.queueSeconds", limits.queueSeconds());
        Field.positive("limits.maxTokens", limits.maxTokens());
        Field.positive("limits.maxCostUsd", limits.maxCostUsd());
    }

    private static void checkLabels(Map<String, String> labels) {
        if (labels.size() > MAX_LABELS) {
            throw Field.invalid("labels", "may hold at most %d labels".formatted(MAX_LABELS));
        }
        labels.forEach((key, value) -> {
            name("labels." + key, key);
            if (key.contains("=") || value.length() > MAX_NAME_CHARS) {
                throw Field.invalid(
                        "labels." + key,
                        "must have no = in its key and at most %d characters in its value".formatted(MAX_NAME_CHARS));
            }
        });
    }

    private static void name(String field, @Nullable String name) {
        if (name != null
                && (name.isEmpty()
                        || name.length() > MAX_NAME_CHARS
                        || name.chars().anyMatch(Character::isISOControl))) {
            throw Field.invalid(field, "must be 1 to %d characters on one line".formatted(MAX_NAME_CHARS));
        }
    }

    private static void variable(String field, String name) {
        if (!VARIABLE.matcher(name).matches()) {
            throw Field.invalid(
                    field, "must be a variable name: letters, digits and underscores, not starting with a digit");
        }
    }

    private static void arguments(String field, List<String> values) {
        for (int i = 0; i < values.size(); i++) {
            argument(field + "[" + i + "]", values.get(i));
        }
    }

    private static void argument(String field, String value) {
        if (value.indexOf('\0') >= 0 || value.getBytes(UTF_8).length > MAX_ARGUMENT_BYTES) {
            throw Field.invalid(
                    field,
                    "must be at most %d bytes, with no NUL. Put such text in `workspace.files`"
                            .formatted(MAX_ARGUMENT_BYTES));
        }
    }
}
