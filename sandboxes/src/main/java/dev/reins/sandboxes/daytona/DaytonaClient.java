package dev.reins.sandboxes.daytona;

import static dev.reins.sandboxes.daytona.Http.escape;
import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.RegistryLogin;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Daytona's control plane. Each call is repeated through outages, rate limits and a sandbox's changes of state, for as
 * long as the client's patience lasts. So a call that makes something may fail for a name that it took itself, and
 * its caller must then read by that name. No call waits for a state.
 */
public final class DaytonaClient implements AutoCloseable {
    /** A create or a start may be held for 30 s. */
    private static final Duration REPLY = Duration.ofSeconds(45);

    private static final int PAGE_SIZE = 200;
    private static final int MAX_PAGES = 1000;
    private static final int NEVER = -1;

    private final Http http;
    private final DaytonaAccount account;
    private final Duration patience;

    /** @param deleteOnStop if not, Daytona never deletes it by itself */
    public record NewSandbox(
            String name,
            String snapshot,
            Map<String, String> labels,
            List<SandboxInfo.Mount> mounts,
            int autoStopMinutes,
            boolean deleteOnStop,
            Firewall firewall) {}

    public record VolumeInfo(String id, String name, String organizationId, String state, String errorReason) {
        static VolumeInfo of(JsonNode json) {
            return new VolumeInfo(
                    json.path("id").asText(""),
                    json.path("name").asText(""),
                    json.path("organizationId").asText(""),
                    json.path("state").asText(""),
                    json.path("errorReason").asText(""));
        }
    }

    /** @param repository where in Daytona's transient registry images may be pushed, with its host */
    public record PushAccess(String repository, RegistryLogin login) {}

    public DaytonaClient(DaytonaAccount account, Duration patience) {
        this(new Http(account), account, patience);
    }

    private DaytonaClient(Http http, DaytonaAccount account, Duration patience) {
        this.http = http;
        this.account = account;
        this.patience = patience;
    }

    /** A view on the same connections, which needs no closing of its own. */
    public DaytonaClient withPatience(Duration other) {
        return new DaytonaClient(http, account, other);
    }

    /** The state in the reply may be stale. */
    public SandboxInfo createSandbox(NewSandbox sandbox) throws IOException {
        Map<String, Object> fields = new HashMap<>(Map.of(
                "name", sandbox.name(),
                "snapshot", sandbox.snapshot(),
                "labels", sandbox.labels(),
                "volumes", sandbox.mounts(),
                "autoStopInterval", sandbox.autoStopMinutes(),
                "autoDeleteInterval", sandbox.deleteOnStop() ? 0 : NEVER));
        if (!sandbox.firewall().equals(Firewall.OPEN)) {
            fields.putAll(sandbox.firewall().fields());
        }
        return SandboxInfo.of(call(POST, "/sandbox", fields));
    }

    /** Billing tiers 1 and 2 give 400. */
    public void setFirewall(String id, Firewall firewall) throws IOException {
        call(POST, "/sandbox/%s/network-settings".formatted(escape(id)), firewall.fields());
    }

    /** The one read that can tell whether a sandbox exists. */
    public Optional<SandboxInfo> sandbox(String idOrName) throws IOException {
        return unlessMissing(GET, "/sandbox/" + escape(idOrName)).map(SandboxInfo::of);
    }

    /** The list lags: it may lack a new sandbox, and show one that is gone. */
    public List<SandboxInfo> sandboxes(Map<String, String> labels) throws IOException {
        String query = "/sandbox?limit=%d&labels=%s".formatted(PAGE_SIZE, escape(Http.JSON.writeValueAsString(labels)));
        List<SandboxInfo> all = new ArrayList<>();
        String cursor = "";
        for (int page = 1; page <= MAX_PAGES; page++) {
            JsonNode reply = call(GET, cursor.isEmpty() ? query : query + "&cursor=" + escape(cursor), null);
            items(reply).forEach(item -> all.add(SandboxInfo.of(item)));
            cursor = reply.path("nextCursor").asText("");
            if (cursor.isEmpty()) {
                return all;
            }
        }
        throw endless("sandboxes", MAX_PAGES);
    }

    public void start(String id) throws IOException {
        call(POST, "/sandbox/%s/start".formatted(escape(id)), null);
    }

    /** Not repeated, so that the caller hears of a refusal at once. */
    void startOnce(String id) throws IOException {
        http.json(POST, "%s/sandbox/%s/start".formatted(account.apiUrl(), escape(id)), null, REPLY);
    }

    /** Kills its processes. A sandbox that has stopped already gives 400. */
    public void stop(String id) throws IOException {
        call(POST, "/sandbox/%s/stop?force=true".formatted(escape(id)), null);
    }

    public void recover(String id) throws IOException {
        call(POST, "/sandbox/%s/recover".formatted(escape(id)), null);
    }

    /** Frees the name at once. The sandbox is gone when its id is no longer found. */
    public void deleteSandbox(String idOrName) throws IOException {
        unlessMissing(DELETE, "/sandbox/" + escape(idOrName));
    }

    void replaceLabels(String id, Map<String, String> labels) throws IOException {
        call(PUT, "/sandbox/%s/labels".formatted(escape(id)), Map.of("labels", labels));
    }

    /** Resets the clock of auto-stop. False if the sandbox is gone. */
    public boolean touch(String id) throws IOException {
        return unlessMissing(POST, "/sandbox/%s/last-activity".formatted(escape(id)))
                .isPresent();
    }

    /** Only the snapshot's own state tells how this ends, and it may not be found until then. */
    public void snapshotSandbox(String id, String name) throws IOException {
        call(POST, "/sandbox/%s/snapshot".formatted(escape(id)), Map.of("name", name));
    }

    public Optional<SnapshotInfo> snapshot(String idOrName) throws IOException {
        return unlessMissing(GET, "/snapshots/" + escape(idOrName)).map(SnapshotInfo::of);
    }

    /** Those whose names start exactly so. Daytona itself matches anywhere in a name, and in any case. */
    public List<SnapshotInfo> snapshots(String namePrefix) throws IOException {
        return distinct(snapshotPages(namePrefix, PAGE_SIZE, MAX_PAGES)).stream()
                .filter(snapshot -> snapshot.name().startsWith(namePrefix))
                .toList();
    }

    /** Those with this text anywhere in their names, in any case. It fails rather than miss one, as pages that shift would. */
    public List<SnapshotInfo> everySnapshot(String namePart, int pageSize, int maxPages) throws IOException {
        List<JsonNode> pages = snapshotPages(namePart, pageSize, maxPages);
        List<SnapshotInfo> all = distinct(pages);
        if (all.stream()
                .anyMatch(snapshot -> snapshot.id().isEmpty() || snapshot.name().isEmpty())) {
            throw new IOException("Daytona's list of snapshots has one with no id or no name");
        } else if (pages.stream().anyMatch(page -> page.path("total").asInt(-1) != all.size())) {
            throw new IOException(
                    "Daytona's list of snapshots is incomplete, or changed while it was read. Try again.");
        }
        return all;
    }

    private List<JsonNode> snapshotPages(String namePart, int pageSize, int maxPages) throws IOException {
        List<JsonNode> pages = new ArrayList<>();
        for (int page = 1; page <= maxPages; page++) {
            pages.add(
                    call(GET, "/snapshots?limit=%d&page=%d&name=%s".formatted(pageSize, page, escape(namePart)), null));
            if (page >= pages.getLast().path("totalPages").asInt()) {
                return pages;
            }
        }
        throw endless("snapshots", maxPages);
    }

    /** By id, since pages shift as snapshots are made. */
    private static List<SnapshotInfo> distinct(List<JsonNode> pages) throws IOException {
        Map<String, SnapshotInfo> all = new LinkedHashMap<>();
        for (JsonNode page : pages) {
            items(page).stream().map(SnapshotInfo::of).forEach(snapshot -> all.put(snapshot.id(), snapshot));
        }
        return List.copyOf(all.values());
    }

    public PushAccess pushAccess(String region) throws IOException {
        JsonNode reply = call(GET, "/docker-registry/registry-push-access?regionId=" + escape(region), null);
        String host = reply.path("registryUrl").asText("").replaceFirst("^https?://", "");
        return new PushAccess(
                host + "/" + reply.path("project").asText(""),
                new RegistryLogin(
                        host,
                        reply.path("username").asText(""),
                        reply.path("secret").asText("")));
    }

    /** Only the snapshot's own state tells how this ends. */
    public void createSnapshot(String name, String image, SnapshotInfo.Size size, String region) throws IOException {
        call(
                POST,
                "/snapshots",
                Map.of(
                        "name",
                        name,
                        "imageName",
                        image,
                        "cpu",
                        size.cpus(),
                        "memory",
                        size.memoryGiB(),
                        "disk",
                        size.diskGiB(),
                        "regionId",
                        region));
    }

    /** Refused with 400 unless it has been inactive for ten minutes. */
    public void activateSnapshot(String id) throws IOException {
        call(POST, "/snapshots/%s/activate".formatted(escape(id)), null);
    }

    /** The name is held until the snapshot is no longer found. */
    public void deleteSnapshot(String id) throws IOException {
        unlessMissing(DELETE, "/snapshots/" + escape(id));
    }

    public Optional<VolumeInfo> volume(String name) throws IOException {
        return unlessMissing(GET, "/volumes/by-name/" + escape(name)).map(VolumeInfo::of);
    }

    /** All that are not deleted. The list has no pages. */
    public List<VolumeInfo> volumes() throws IOException {
        JsonNode reply = call(GET, "/volumes", null);
        if (!reply.isArray()) {
            throw new IOException("Daytona's list of volumes is not a list");
        }
        return reply.valueStream().map(VolumeInfo::of).toList();
    }

    /** A name that is taken gives 400 or 409. */
    public void createVolume(String name) throws IOException {
        call(POST, "/volumes", Map.of("name", name));
    }

    /** The origin at which anyone can reach this port for the while. */
    URI signedPreview(String id, int port, Duration life) throws IOException {
        String path = "/sandbox/%s/ports/%d/signed-preview-url?expiresInSeconds=%d"
                .formatted(escape(id), port, life.toSeconds());
        String url = call(GET, path, null).path("url").asText("");
        if (!url.matches("(https|%s)://[\\w.:-]+/?".formatted(account.apiUrl().getScheme()))) {
            throw new IOException(
                    "Daytona's preview URL is not an origin that can be trusted with a viewer's requests");
        }
        return URI.create(url.replaceFirst("/$", ""));
    }

    Duration patience() {
        return patience;
    }

    Toolbox toolbox(SandboxInfo sandbox) throws IOException {
        String proxy = sandbox.toolboxProxyUrl().isEmpty()
                ? call(GET, "/sandbox/%s/toolbox-proxy-url".formatted(escape(sandbox.id())), null)
                        .path("url")
                        .asText("")
                : sandbox.toolboxProxyUrl();
        if (!proxy.startsWith("https://") && !proxy.startsWith(account.apiUrl().getScheme() + "://")) {
            throw new IOException("Daytona names '%s' as its toolbox, and the key is not sent there".formatted(proxy));
        }
        return new Toolbox(http, proxy.replaceAll("/+$", "") + "/" + escape(sandbox.id()));
    }

    private Optional<JsonNode> unlessMissing(HttpMethod method, String path) throws IOException {
        try {
            return Optional.of(call(method, path, null));
        } catch (DaytonaException e) {
            // Daytona explains its 404s. A bare one is a proxy's, and says nothing of what exists.
            if (e.status() == 404 && !e.said().isEmpty()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private JsonNode call(HttpMethod method, String path, @Nullable Object body) throws IOException {
        Duration deadline = Collections.min(List.of(REPLY, patience));
        return Wait.retrying(patience, () -> http.json(method, account.apiUrl() + path, body, deadline));
    }

    private static List<JsonNode> items(JsonNode page) throws IOException {
        if (!page.path("items").isArray()) {
            throw new IOException("A page of one of Daytona's lists has no items");
        }
        return page.path("items").valueStream().toList();
    }

    private static IOException endless(String what, int maxPages) {
        return new IOException("Daytona's list of %s has over %d pages".formatted(what, maxPages));
    }

    @Override
    public void close() {
        http.close();
    }
}
