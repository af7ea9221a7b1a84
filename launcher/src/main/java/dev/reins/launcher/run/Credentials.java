package dev.reins.launcher.run;

import dev.reins.harnesses.Harness;
import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.secrets.Masker;
import dev.reins.launcher.secrets.ModelKey;
import dev.reins.launcher.secrets.Vault;
import dev.reins.schemas.RunRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The secret values that one run needs, read before anything is started for it.
 *
 * @param variables the request's {@code secrets}, and those of its MCP servers
 * @param gitTokens those of the source and the skill packs, by the secret's name
 */
record Credentials(
        Map<String, String> variables,
        Map<String, String> gitTokens,
        @Nullable String modelKey) {
    static Credentials resolve(String tenant, RunRequest request, Harness harness, LauncherSettings settings) {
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
        return new Credentials(variables, gitTokens, modelKey(request, harness, settings));
    }

    private static @Nullable String modelKey(RunRequest request, Harness harness, LauncherSettings settings) {
        return RunRequest.SCRIPTED_MODEL.equals(request.model())
                ? null
                : ModelKey.find(harness, settings.models(), settings.vault())
                        .map(ModelKey::value)
                        .orElse(null);
    }

    Masker masker() {
        return new Masker(
                Stream.of(variables.values().stream(), gitTokens.values().stream(), Stream.ofNullable(modelKey))
                        .flatMap(values -> values)
                        .toList());
    }

    @Override
    public String toString() {
        return "Credentials" + variables.keySet();
    }
}
