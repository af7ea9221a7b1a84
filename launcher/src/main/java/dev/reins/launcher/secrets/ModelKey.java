package dev.reins.launcher.secrets;

import dev.reins.harnesses.Harness;
import dev.reins.launcher.ModelSettings;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The key with which a harness calls its model.
 *
 * @param origin where it is kept, by name
 */
public record ModelKey(String origin, String value) {
    /**
     * Empty where no key is needed. The vendor's own key goes to nobody but the vendor.
     *
     * @throws Refusal if one is needed and there is none
     */
    public static Optional<ModelKey> find(Harness harness, Map<String, ModelSettings> models, Vault vault) {
        ModelSettings model = models.get(harness.name());
        if (harness.vendor().isEmpty()) {
            return Optional.empty();
        } else if (model != null && model.keySecret() != null) {
            return Optional.of(new ModelKey("the secret " + model.keySecret(), vault.forOperator(model.keySecret())));
        } else if (model != null && model.baseUrl() != null) {
            return Optional.empty();
        }
        List<String> variables = harness.vendor().get().keyVariables();
        return Optional.of(variables.stream()
                .flatMap(name ->
                        vault.fromEnvironment(name).map(value -> new ModelKey("the variable " + name, value)).stream())
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        ErrorCode.MODEL_AUTH,
                        "There is no model key for %s. Restart the server with %s set, or set models.%s.keySecret in its configuration. To try Reins with no key, use the model `scripted`."
                                .formatted(harness.name(), String.join(" or ", variables), harness.name()))));
    }

    @Override
    public String toString() {
        return origin;
    }
}
