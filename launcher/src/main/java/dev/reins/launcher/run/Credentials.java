package dev.reins.launcher.run;

import dev.reins.harnesses.Harness;
import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.holder.Grant;
import dev.reins.launcher.holder.Pass;
import dev.reins.launcher.holder.Upstream;
import dev.reins.launcher.secrets.Masker;
import dev.reins.launcher.secrets.ModelKey;
import dev.reins.launcher.secrets.Vault;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Publishing;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The secret values that one run needs, read before anything is started for it.
 *
 * @param variables the request's {@code secrets}, and those of its MCP servers
 * @param gitTokens those of the source and the skill packs, by the secret's name
 * @param earlier those of the thread's earlier runs, which this one is not given but may come across
 * @param publishToken never given to a job, not even as something to search for
 * @param modelToken what the agent shows the launcher's key holder, if it has one
 * @param guardToken what it shows one in its sandbox
 */
record Credentials(
        Map<String, String> variables,
        Map<String, String> gitTokens,
        List<String> earlier,
        @Nullable String publishToken,
        @Nullable String modelKey,
        String modelToken,
        String guardToken) {
    static Credentials resolve(RunKey key, Assignment assignment, Progress progress, LauncherSettings settings)
            throws IOException {
        String tenant = key.tenant();
        RunRequest request = assignment.request();
        Vault vault = settings.vault();
        Map<String, String> variables = new HashMap<>();
        request.secretVariables().forEach(name -> variables.put(name, vault.forRun(tenant, name)));
        RunRequest.Source source = request.workspace().source();
        Map<String, String> gitTokens = new HashMap<>();
        Stream.concat(
                        Stream.ofNullable(source).map(RunRequest.Source::tokenSecret),
                        request.workspace().skills().stream().map(RunRequest.SkillPack::tokenSecret))
                .filter(Objects::nonNull)
                .forEach(name -> gitTokens.put(name, vault.forRun(tenant, name)));
        List<String> earlier = Optional.ofNullable(assignment.lineage().heritage()).stream()
                .flatMap(heritage -> heritage.secrets().stream())
                .flatMap(name -> unlessWithdrawn(vault, tenant, name))
                .toList();
        String publishToken = publishToken(tenant, assignment, vault);
        if (publishToken != null && (variables.containsValue(publishToken) || earlier.contains(publishToken))) {
            throw Publishing.tokenInReach("the secrets of this run or of its thread");
        }
        String modelKey = modelKey(request, progress.agent().harness(), settings);
        return new Credentials(
                variables,
                gitTokens,
                earlier,
                publishToken,
                modelKey,
                modelToken(progress),
                modelKey == null ? Upstream.NO_KEY : GuardedKey.token(key, modelKey));
    }

    private static String modelToken(Progress progress) throws IOException {
        Optional<Grant> earlier =
                progress.held().isPresent() ? progress.held().get().pass().grant() : Optional.empty();
        return earlier.map(Grant::token).orElseGet(Pass::newToken);
    }

    private static @Nullable String publishToken(String tenant, Assignment assignment, Vault vault) {
        RunRequest request = assignment.request();
        RunRequest.Source source = Optional.ofNullable(request.workspace().source())
                .or(() -> Optional.ofNullable(assignment.lineage().heritage()).map(Heritage::source))
                .orElse(null);
        String name = request.publish() == null ? null : Publishing.tokenSecret(request.publish(), source);
        return name == null ? null : vault.forRun(tenant, name);
    }

    private static Stream<String> unlessWithdrawn(Vault vault, String tenant, String name) {
        try {
            return Stream.of(vault.forRun(tenant, name));
        } catch (Refusal withdrawn) {
            return Stream.empty();
        }
    }

    private static @Nullable String modelKey(RunRequest request, Harness harness, LauncherSettings settings) {
        return RunRequest.SCRIPTED_MODEL.equals(request.model())
                ? null
                : ModelKey.find(harness, settings.models(), settings.vault())
                        .map(ModelKey::value)
                        .orElse(null);
    }

    /** The secret variables of a job that reaches this repository. */
    Map<String, String> forGit(RunRequest.Source source) {
        return source.tokenSecret() == null
                ? Map.of()
                : Map.of("REINS_GIT_TOKEN", Objects.requireNonNull(gitTokens.get(source.tokenSecret())));
    }

    Masker masker() {
        return new Masker(Stream.of(
                        variables.values().stream(),
                        gitTokens.values().stream(),
                        earlier.stream(),
                        Stream.ofNullable(publishToken),
                        modelKey == null ? Stream.<String>empty() : Stream.of(modelKey, modelToken, guardToken))
                .flatMap(values -> values)
                .toList());
    }

    /** What the agent is given as its key. */
    @Nullable
    String agentsKey(Progress progress) {
        return progress.held().isPresent() ? modelToken : progress.guarded().isPresent() ? guardToken : modelKey;
    }

    /** What an agent has been given. A job that searches for more would show it to programs that the agent may have replaced. */
    Masker givenToAgent(Progress progress) {
        return new Masker(Stream.of(
                        variables.values().stream(),
                        earlier.stream(),
                        Stream.ofNullable(modelKey == null ? null : agentsKey(progress)))
                .flatMap(values -> values)
                .toList());
    }

    @Override
    public String toString() {
        return "Credentials" + variables.keySet();
    }
}
