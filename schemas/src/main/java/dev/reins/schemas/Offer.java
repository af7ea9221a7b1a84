package dev.reins.schemas;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one of a launcher's providers can honour.
 *
 * @param scriptedModel whether its sandboxes reach the launcher's host
 * @param metered the harnesses whose model calls are counted, so that {@code limits.maxTokens} holds
 * @param priced those of them that have prices, so that {@code limits.maxCostUsd} holds
 * @param network null if it cannot enforce an allow list
 */
public record Offer(
        boolean isolates,
        boolean images,
        boolean namedSnapshots,
        boolean packages,
        boolean scriptedModel,
        boolean readOnly,
        List<String> metered,
        List<String> priced,
        @Nullable NetworkOffer network) {
    /** For a launcher that does not say. It would overlook the fields that it does not know, and checks the rest itself. */
    public static final Offer UNSTATED = new Offer(true, false, false, false, true, true, List.of(), List.of(), null);

    /** The first field that cannot be honoured, if there is one. */
    public Optional<Lack> lack(RunRequest request) {
        if (request.sandbox().image() != null && !images) {
            return Optional.of(new Lack("sandbox.image", "runs no images", "Leave it out"));
        } else if (request.sandbox().snapshot() != null && !namedSnapshots) {
            return Optional.of(new Lack("sandbox.snapshot", "has no named snapshots", "Leave it out"));
        } else if (!request.workspace().packages().isEmpty() && !packages) {
            return Optional.of(new Lack(
                    "workspace.packages",
                    "cannot install packages",
                    "Install them on the launcher's host and leave it out"));
        } else if (RunRequest.SCRIPTED_MODEL.equals(request.model()) && !scriptedModel) {
            return Optional.of(new Lack(
                    "model: scripted", "cannot reach the launcher's host, where that model runs", "Use a real model"));
        } else if (request.isReadOnly() && isolates && !readOnly) {
            return Optional.of(new Lack("policy.readOnly", "cannot keep an agent from becoming root", "Leave it out"));
        }
        return NetworkNeeds.of(request).flatMap(this::lackOfNetwork).or(() -> lackOfMeter(request));
    }

    private Optional<Lack> lackOfNetwork(NetworkNeeds needs) {
        return network == null
                ? Optional.of(new Lack(NetworkNeeds.FIELD, "cannot filter a sandbox's traffic", "Leave it out"))
                : network.lack(needs);
    }

    private Optional<Lack> lackOfMeter(RunRequest request) {
        String harness = request.harness();
        boolean costCap = request.limits().maxCostUsd() != null;
        String field = costCap ? "limits.maxCostUsd" : "limits.maxTokens";
        if (!request.limits().capsSpending()) {
            return Optional.empty();
        } else if (!scriptedModel) {
            return Optional.of(
                    new Lack(field, "cannot reach the launcher's host, where model calls are metered", "Leave it out"));
        } else if (!metered.contains(harness)) {
            return Optional.of(new Lack(
                    field,
                    "model calls of the %s harness do not pass through the key holder".formatted(harness),
                    "Leave it out, or use a harness whose model Reins configures, with its keyHolder on",
                    false));
        } else if (costCap && !priced.contains(harness)) {
            return Optional.of(new Lack(
                    field,
                    "the launcher has no prices for " + harness,
                    "Set models.%s.prices in its configuration, or use limits.maxTokens".formatted(harness),
                    false));
        }
        return Optional.empty();
    }

    /** @param ofProvider whether another provider might do */
    public record Lack(String field, String cause, String remedy, boolean ofProvider) {
        Lack(String field, String cause, String remedy) {
            this(field, cause, remedy, true);
        }

        /** @param able the providers on offer that could run the request */
        public Refusal refusal(String provider, List<String> able) {
            if (!ofProvider) {
                return new Refusal(
                        ErrorCode.UNSUPPORTED,
                        "`%s` cannot be enforced, since %s. %s.".formatted(field, cause, remedy));
            }
            return new Refusal(
                    ErrorCode.UNSUPPORTED,
                    "`%s` is not supported by the %s provider, which %s. %s, or %s."
                            .formatted(
                                    field,
                                    provider,
                                    cause,
                                    remedy,
                                    able.isEmpty()
                                            ? "add a provider that can to launcher.providers in the configuration"
                                            : "set `sandbox.provider` to " + String.join(" or ", able)));
        }
    }
}
