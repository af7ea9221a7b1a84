package dev.reins.sandboxes.docker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.SandboxRefusal;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The images that sandboxes start from. */
record Images(Engine engine) {
    private static final Duration PULL_PATIENCE = Duration.ofMinutes(10);
    private static final int MAX_NAME_CHARS = 400;
    private static final Pattern REFERENCE = Pattern.compile(
            "(?:[A-Za-z0-9][A-Za-z0-9.-]*(?::\\d+)?/)?[a-z0-9][a-z0-9._-]*(?:/[a-z0-9][a-z0-9._-]*)*(?<version>(?::\\w[\\w.-]*)?(?:@sha256:[0-9a-f]{64})?)");

    /** @param user the USER of the image at the bottom: a snapshot's own is root, as its container's was */
    record Image(String id, String user, long baseBytes) {}

    /** The image of this name, which is pulled if the engine lacks it. */
    Image require(String name) throws IOException {
        Matcher reference = REFERENCE.matcher(name);
        if (name.length() > MAX_NAME_CHARS || !reference.matches()) {
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.INVALID,
                    "'%s' is not the name of an image. Give one such as debian:bookworm, in lower case."
                            .formatted(name));
        }
        Optional<JsonNode> found = inspect(name);
        if (found.isEmpty()) {
            // With no tag, an engine would pull them all.
            pull(reference.group("version").isEmpty() ? name + ":latest" : name);
            found = inspect(name);
        }
        JsonNode image = found.orElseThrow(() -> cannotPull(name, "the engine still lacks it"));
        if (image.at("/Config/Labels").has(Labels.SNAPSHOT)) {
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.INVALID,
                    "%s is a snapshot of another run's sandbox. Name an ordinary image.".formatted(name));
        }
        return new Image(
                image.path("Id").asText(),
                image.at("/Config/User").asText(""),
                image.path("Size").asLong());
    }

    Optional<JsonNode> inspect(String name) throws IOException {
        return engine.get("/images/" + name + "/json").found("describe the image " + name);
    }

    private void pull(String name) throws IOException {
        Engine.Answer answer = engine.post("/images/create?fromImage=" + Engine.encode(name), Map.of(), PULL_PATIENCE);
        Optional<String> failure = failure(answer);
        if (failure.isPresent()) {
            throw cannotPull(name, failure.get());
        }
    }

    /** Why a pull or a push failed, if it did. */
    static Optional<String> failure(Engine.Answer answer) throws IOException {
        if (!answer.isOk()) {
            return Optional.of(answer.message());
        }
        // A failure after the first byte comes as one of the progress reports.
        for (JsonNode report : Engine.JSON
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(answer.body())
                .readAll()) {
            if (report.has("errorDetail") || report.has("error")) {
                return Optional.of(report.at("/errorDetail/message")
                        .asText(report.path("error").asText()));
            }
        }
        return Optional.empty();
    }

    private static SandboxRefusal cannotPull(String name, String why) {
        return new SandboxRefusal(
                SandboxRefusal.Kind.INVALID,
                "The image %s cannot be pulled: %s. Check its name. If it needs a login, `docker pull` it on the engine's host first."
                        .formatted(name, why));
    }
}
