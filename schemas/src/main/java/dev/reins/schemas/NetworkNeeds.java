package dev.reins.schemas;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hosts that a request with {@code sandbox.network} names.
 *
 * @param listed those of its allow list and its MCP servers
 * @param repositories those that Reins clones from
 * @param namesPorts whether an entry of the list itself has a port
 */
public record NetworkNeeds(List<HostPattern> listed, List<HostPattern> repositories, boolean namesPorts) {
    static final String FIELD = "sandbox.network.allow";
    private static final int MAX_ENTRIES = 256;
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;

    /** Empty if it leaves the network open. Refuses a list that is not well formed. */
    public static Optional<NetworkNeeds> of(RunRequest request) {
        RunRequest.Network network = request.sandbox().network();
        if (network == null) {
            return Optional.empty();
        } else if (network.allow().size() > MAX_ENTRIES) {
            throw Field.invalid(FIELD, "may hold at most %d hosts".formatted(MAX_ENTRIES));
        }
        refuseOwnProxy(request);
        List<HostPattern> listed = new ArrayList<>();
        for (String entry : network.allow()) {
            String field = "%s[%d]".formatted(FIELD, listed.size());
            listed.add(relayable(field, HostPattern.parse(field, entry)));
        }
        boolean namesPorts = listed.stream().anyMatch(it -> it.port() != null);
        request.mcpServers().forEach((name, server) -> {
            if (server.url() != null) {
                String field = "mcpServers.%s.url".formatted(name);
                listed.add(relayable(field, HostPattern.ofUrl(field, server.url())));
            }
        });
        RunRequest.Workspace workspace = request.workspace();
        return Optional.of(new NetworkNeeds(
                listed.stream().distinct().toList(),
                Stream.concat(
                                Stream.ofNullable(workspace.source())
                                        .flatMap(it -> repository("workspace.source.url", it.url())),
                                workspace.skills().stream().flatMap(it -> repository("workspace.skills.url", it.url())))
                        .toList(),
                namesPorts));
    }

    private static Stream<HostPattern> repository(String field, @Nullable String url) {
        return url != null && RepositoryUrl.parse(field, url) instanceof RepositoryUrl.Remote remote
                ? Stream.of(relayable(field, HostPattern.ofUrl(field, remote.url())))
                : Stream.empty();
    }

    /** A job has a loopback of its own, on which a relay stands in for each such port of the launcher's. */
    private static HostPattern relayable(String field, HostPattern pattern) {
        if (pattern.isLoopback() && requireNonNullElse(pattern.port(), 0) < FIRST_UNPRIVILEGED_PORT) {
            throw Field.invalid(
                    field,
                    "names the launcher's loopback, which `sandbox.network` opens only for a port from 1024 up, as in localhost:8080");
        }
        return pattern;
    }

    private static void refuseOwnProxy(RunRequest request) {
        Optional<String> variable = Stream.concat(request.env().keySet().stream(), request.secrets().stream())
                .filter(name -> name.matches("(?i)(https?|all)_proxy"))
                .findFirst();
        if (variable.isPresent()) {
            throw Field.invalid(
                    FIELD, "cannot go with a proxy of the run's own in %s; keep one of them".formatted(variable.get()));
        }
    }
}
