package dev.reins.launcher.run;

import dev.reins.harnesses.Harness;
import dev.reins.launcher.LauncherSettings;
import dev.reins.launcher.ModelSettings;
import dev.reins.launcher.secrets.Masker;
import dev.reins.launcher.secrets.Vault;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import java.util.HashMap;
import java.util.List;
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

    /** Null where no key is needed. The vendor's own key goes to nobody but the vendor. */
    private static @Nullable String modelKey(RunRequest request, Harness harness, LauncherSettings settings) {
        ModelSettings model = settings.models().get(harness.name());
        if (harness.vendor().isEmpty() || RunRequest.SCRIPTED_MODEL.equals(request.model())) {
            return null;
        } else if (model != null && model.keySecret() != null) {
            return settings.vault().forOperator(model.keySecret());
        } else if (model != null && model.baseUrl() != null) {
            return null;
        }
        List<String> variables = harness.vendor().get().keyVariables();
        return settings.vault()
                .fromEnvironment(variables)
                .orElseThrow(() -> new Refusal(
                        ErrorCode.MODEL_AUTH,
                        "There is no model key for %s. Restart the server with %s set, or set models.%s.keySecret in its configuration. To try Reins with no key, use the model `scripted`."
                                .formatted(harness.name(), String.join(" or ", variables), harness.name())));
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
