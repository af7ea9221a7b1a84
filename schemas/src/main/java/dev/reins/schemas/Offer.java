package dev.reins.schemas;

import java.util.List;
import java.util.Optional;

/**
 * What one of a launcher's providers can honour.
 *
 * @param scriptedModel whether its sandboxes reach the launcher's host
 */
public record Offer(
        boolean isolates,
        boolean images,
        boolean namedSnapshots,
        boolean packages,
        boolean scriptedModel,
        boolean readOnly) {
    /** For a launcher that does not say. It would overlook the fields that it does not know, and checks the rest itself. */
    public static final Offer UNSTATED = new Offer(true, false, false, false, true, true);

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
        return Optional.empty();
    }

    public record Lack(String field, String cause, String remedy) {
        /** @param able the providers on offer that could run the request */
        public Refusal refusal(String provider, List<String> able) {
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
