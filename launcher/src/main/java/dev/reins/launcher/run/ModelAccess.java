package dev.reins.launcher.run;

import static java.util.Objects.requireNonNullElse;

import dev.reins.harnesses.Placement;
import dev.reins.launcher.ModelSettings;
import dev.reins.launcher.holder.Grant;
import dev.reins.launcher.holder.KeyHolder;
import dev.reins.launcher.holder.KeyHolders;
import dev.reins.launcher.holder.Upstream;
import dev.reins.launcher.meter.Budget;
import dev.reins.sandboxes.HostRoute;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a run's agent gets to its model: through a key holder wherever there can be one, else with the key itself. */
final class ModelAccess {
    private static final List<String> NO_PROXY = List.of("NO_PROXY", "no_proxy");

    private final RunContext run;
    private final ModelSettings settings;
    private final boolean scripted;

    ModelAccess(RunContext run) {
        this.run = run;
        settings = ModelSettings.of(run.harness(), run.services().settings().models());
        scripted = RunRequest.SCRIPTED_MODEL.equals(run.request().model());
    }

    /** An heir keeps to the first owner's holder, whose address the agent may have been given. */
    Placement.@Nullable Model arrange() throws IOException, InterruptedException {
        if (run.harness().vendor().isEmpty()) {
            return null;
        }
        Optional<Note.Held> held = run.progress().held();
        boolean inReach = held.isPresent() && held.get().pass().grant().isPresent();
        if (!inReach && run.progress().beganAt(AgentStep.STEP).isEmpty()) {
            findHolder();
        }
        String url = run.progress().holderUrl().orElseGet(this::baseUrl);
        return new Placement.Model(
                url,
                run.request().model() != null ? run.request().model() : settings.model(),
                scripted ? url : baseUrl());
    }

    /** What the agent is given as its key. */
    String key() {
        return requireNonNullElse(run.credentials().agentsKey(run.progress()), Upstream.NO_KEY);
    }

    /** Keeps the agent's calls to the holder away from a proxy that the run has for other traffic. */
    Map<String, String> proxyExemption() {
        Map<String, String> env = run.request().env();
        boolean proxied = Stream.concat(env.keySet().stream(), run.request().secrets().stream())
                .anyMatch(name -> name.matches("(?i)(https?|all)_proxy"));
        Optional<String> host = run.progress()
                .holderUrl()
                .filter(_ -> proxied)
                .map(url -> URI.create(url).getHost());
        if (host.isEmpty()) {
            return Map.of();
        }
        String exempt = Stream.concat(
                        NO_PROXY.stream().flatMap(name -> Stream.ofNullable(env.get(name))), host.stream())
                .distinct()
                .collect(Collectors.joining(","));
        return NO_PROXY.stream().collect(Collectors.toMap(name -> name, _ -> exempt));
    }

    void revive(KeyHolder holder) throws IOException, InterruptedException {
        holder.revive(requiredRoute().listenOn(), upstream());
    }

    private void findHolder() throws IOException, InterruptedException {
        if (scripted
                || run.request().limits().capsSpending()
                || run.progress().held().isPresent()) {
            admit(requiredRoute());
        } else if (settings.usesKeyHolder() || run.progress().guarded().isPresent()) {
            Optional<HostRoute> route;
            try {
                route = run.provider().hostRoute();
            } catch (SandboxRefusal noRoute) {
                guardOrWithhold(noRoute);
                return;
            }
            if (route.isPresent()) {
                admit(route.get());
            } else {
                guard();
            }
        }
    }

    private void guardOrWithhold(SandboxRefusal noRoute) throws IOException, InterruptedException {
        // With no network it could call nothing. And its loopback is the sandbox's, where the agent could listen for
        // the key.
        boolean mayReachModel =
                noRoute.kind() != SandboxRefusal.Kind.UNSUPPORTED && !Upstream.isLoopback(URI.create(baseUrl()));
        if (run.credentials().modelKey() != null && !(mayReachModel && guard())) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "The sandbox cannot reach a key holder. %s To give the agent the key itself, set models.%s.keyHolder to false."
                            .formatted(noRoute.getMessage(), run.harness().name()));
        }
    }

    /** An heir starts it anew if the agent has not begun, since the sandbox may have been stopped meanwhile. */
    private boolean guard() throws IOException, InterruptedException {
        String key = run.credentials().modelKey();
        return key != null && GuardedKey.hold(run, URI.create(baseUrl()), key);
    }

    private HostRoute requiredRoute() throws IOException {
        return run.provider()
                .hostRoute()
                .orElseThrow(() -> new IOException("The sandbox no longer reaches the key holder's host"));
    }

    private void admit(HostRoute route) throws IOException, InterruptedException {
        RunRequest.Limits limits = run.request().limits();
        // An heir's configuration may differ.
        Offers.check(run.provider(), run.services().settings().models(), run.request());
        var budget = new Budget(limits.maxTokens(), limits.maxCostUsd(), settings.prices());
        KeyHolders.Admission admission = run.services()
                .keyHolders()
                .admit(
                        route.listenOn(),
                        upstream(),
                        new Grant(run.credentials().modelToken(), budget),
                        Deadline.total(run.request(), run.progress().startedAt())
                                .at());
        String host = requireNonNullElse(run.services().settings().keyHolderHost(), route.reachedAs());
        run.steps()
                .note(new Note.Held(
                        admission.holder().directory().toString(),
                        admission.pass().id(),
                        "http://%s:%d%s".formatted(host, admission.port(), KeyHolder.BASE_PATH),
                        budget));
    }

    private Upstream upstream() {
        return scripted
                ? Upstream.SCRIPTED
                : Upstream.of(baseUrl(), run.credentials().modelKey(), System.getenv());
    }

    private String baseUrl() {
        return requireNonNullElse(
                settings.baseUrl(), run.harness().vendor().orElseThrow().baseUrl());
    }
}
