package dev.reins.cli.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.Sha256;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks image registries and Debian's dated archive, with no login. */
final class PinSources implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int MAX_BYTES = 4 << 20;
    private static final Pattern IMAGE = Pattern.compile(
            "(localhost(?::\\d{1,5})?|[a-z0-9-]+(?:\\.[a-z0-9-]+)+(?::\\d{1,5})?)/([a-z0-9._/-]+):(\\w[\\w.-]*)");
    private static final Pattern LOOPBACK = Pattern.compile("(localhost|127\\.0\\.0\\.1)(:\\d+)?");
    private static final Pattern CHALLENGE_FIELD = Pattern.compile("(\\w+)=\"([^\"]*)\"");
    private static final String MANIFESTS = String.join(
            ", ",
            "application/vnd.oci.image.index.v1+json",
            "application/vnd.docker.distribution.manifest.list.v2+json",
            "application/vnd.oci.image.manifest.v1+json",
            "application/vnd.docker.distribution.manifest.v2+json");

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();

    /** Computed from the manifest's own bytes. */
    String digestOf(String image) throws IOException, InterruptedException {
        URI manifest = manifestOf(image);
        HttpResponse<byte[]> answer = get(manifest, "Accept", MANIFESTS);
        if (answer.statusCode() == 401) {
            answer = get(manifest, "Accept", MANIFESTS, "Authorization", "Bearer " + token(answer, image));
        }
        String remedy =
                "Check that %s exists and is public, or write its digest into pins.json yourself.".formatted(image);
        if (!json(answer, remedy).has("schemaVersion")) {
            throw new IOException("%s is not an image's manifest. %s".formatted(manifest, remedy));
        }
        String digest = "sha256:" + Sha256.hex(answer.body());
        if (!answer.headers().firstValue("Docker-Content-Digest").orElse(digest).equals(digest)) {
            throw new IOException(
                    "The manifest of %s does not have the digest that its registry states. Check any proxy on the way."
                            .formatted(image));
        }
        return digest;
    }

    void requireAptDate(URI snapshots, String date) throws IOException, InterruptedException {
        for (String index : List.of("debian/%s/dists/bookworm", "debian-security/%s/dists/bookworm-security")) {
            URI release = URI.create("%s/archive/%s/InRelease"
                    .formatted(snapshots.toString().replaceFirst("/+$", ""), index.formatted(date)));
            body(get(release, "Accept", "*/*"), "Try again later, or name a mirror with --apt-snapshots.");
        }
    }

    static URI manifestOf(String image) {
        Matcher name = IMAGE.matcher(image);
        if (!name.matches()) {
            throw Field.invalid(image, "must be REGISTRY/NAME:TAG, such as docker.io/library/debian:bookworm-slim");
        }
        String host = name.group(1).equals("docker.io") ? "registry-1.docker.io" : name.group(1);
        return URI.create("%s://%s/v2/%s/manifests/%s"
                .formatted(LOOPBACK.matcher(host).matches() ? "http" : "https", host, name.group(2), name.group(3)));
    }

    private String token(HttpResponse<byte[]> refusal, String image) throws IOException, InterruptedException {
        String remedy = "If %s needs a login, write its digest into pins.json yourself.".formatted(image);
        String challenge = refusal.headers().firstValue("WWW-Authenticate").orElse("");
        var fields = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        CHALLENGE_FIELD.matcher(challenge).results().forEach(field -> fields.put(field.group(1), field.group(2)));
        String realm = fields.getOrDefault("realm", "");
        if (!realm.matches("https?://[\\w.:/-]+")) {
            throw new IOException("The registry offers no anonymous token. " + remedy);
        }
        String query = Stream.of("service", "scope")
                .filter(fields::containsKey)
                .map(key -> key + "=" + URLEncoder.encode(fields.getOrDefault(key, ""), UTF_8))
                .collect(Collectors.joining("&"));
        JsonNode grant = json(get(URI.create(realm + "?" + query), "Accept", "application/json"), remedy);
        return grant.path("token").asText(grant.path("access_token").asText());
    }

    private static JsonNode json(HttpResponse<byte[]> answer, String remedy) throws IOException {
        try {
            return Json.MAPPER.readTree(body(answer, remedy));
        } catch (com.fasterxml.jackson.core.JsonProcessingException e) {
            throw new IOException("%s did not answer with JSON. %s".formatted(answer.uri(), remedy), e);
        }
    }

    private static byte[] body(HttpResponse<byte[]> answer, String remedy) throws IOException {
        if (answer.statusCode() != 200) {
            throw new IOException("%s answered %d. %s".formatted(answer.uri(), answer.statusCode(), remedy));
        }
        return answer.body();
    }

    private HttpResponse<byte[]> get(URI uri, String... headers) throws IOException, InterruptedException {
        try {
            return http.sendAsync(
                            HttpRequest.newBuilder(uri).headers(headers).build(),
                            BodyHandlers.limiting(BodyHandlers.ofByteArray(), MAX_BYTES))
                    .get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException | IllegalArgumentException e) {
            throw new IOException(
                    "Cannot read %s (%s). Check the address, and run this where it can be reached."
                            .formatted(uri, Objects.requireNonNullElse(e.getCause(), e)),
                    e);
        }
    }

    @Override
    public void close() {
        http.shutdownNow();
    }
}
