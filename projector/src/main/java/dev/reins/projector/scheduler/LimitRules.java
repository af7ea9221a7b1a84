package dev.reins.projector.scheduler;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.reins.harnesses.Harnesses;
import dev.reins.schemas.Field;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunRequest.Limits;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The configuration's {@code limits}: what a request gets if it does not say, and the most that it may ask for. */
public record LimitRules(@JsonProperty("default") Limits usual, Limits max) {
    public static final LimitRules NONE = new LimitRules(Limits.NONE, Limits.NONE);

    public LimitRules {
        usual = requireNonNullElse(usual, Limits.NONE);
        max = requireNonNullElse(max, Limits.NONE);
    }

    /** Throws a {@link Refusal} that names the key at fault. */
    public void check() {
        usual.byName().forEach((name, value) -> Field.positive("limits.default." + name, value));
        max.byName().forEach((name, value) -> Field.positive("limits.max." + name, value));
        refuseAboveMax("limits.default.", usual);
    }

    /** The request as it is to run. Throws a {@link Refusal} if it asks for too much. */
    RunRequest apply(RunRequest request) {
        Limits asked = request.limits();
        refuseAboveMax("limits.", asked);
        Limits builtIn = Limits.NONE;
        boolean plain = request.isPlainProgram();
        // Reins gives the others no model, so it has nothing of theirs to cap.
        boolean hasModel = Harnesses.require(request.harness()).vendor().isPresent();
        return request.withLimits(new Limits(
                choose(asked, Limits::timeoutSeconds, builtIn.timeout()),
                choose(asked, Limits::idleSeconds, plain ? null : builtIn.idle()),
                plain ? null : choose(asked, Limits::startupSeconds, builtIn.startup()),
                choose(asked, Limits::setupSeconds, builtIn.setup()),
                choose(asked, Limits::queueSeconds, builtIn.queue()),
                hasModel ? choose(asked, Limits::maxTokens, null) : asked.maxTokens(),
                hasModel ? choose(asked, Limits::maxCostUsd, null) : asked.maxCostUsd()));
    }

    /** @param builtIn what holds if the limit stays unset; null if nothing does */
    private <N extends Number> @Nullable N choose(
            Limits asked, Function<Limits, @Nullable N> limit, @Nullable Duration builtIn) {
        N given = limit.apply(asked) != null ? limit.apply(asked) : limit.apply(usual);
        N most = limit.apply(max);
        boolean bounds = most != null && (builtIn == null || most.longValue() < builtIn.toSeconds());
        return given == null && bounds ? most : given;
    }

    private void refuseAboveMax(String prefix, Limits limits) {
        limits.byName().forEach((name, value) -> {
            Number most = max.byName().get(name);
            if (most != null && value.doubleValue() > most.doubleValue()) {
                throw Field.invalid(
                        prefix + name,
                        "must be at most %s, which is limits.max.%s in the configuration".formatted(most, name));
            }
        });
    }
}
