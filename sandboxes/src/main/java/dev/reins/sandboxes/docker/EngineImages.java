package dev.reins.sandboxes.docker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.RegistryLogin;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The images of the provider's engine, for whoever releases them. Names must be well formed. */
public final class EngineImages implements AutoCloseable {
    private static final Pattern PUSHED = Pattern.compile(": digest: (sha256:[0-9a-f]{64}) ");

    private final Engine.Locator locator;
    private final Engine engine;

    /** @param layers the digests of their content, which unlike the id mean the same in every kind of store */
    public record Image(String id, String platform, Map<String, String> labels, List<String> layers) {}

    public record Tag(String reference, Instant createdAt) {}

    public EngineImages(DockerSettings settings) {
        locator = () -> EngineAddress.ofThisProcess().find(settings.host());
        engine = new Engine(locator);
    }

    /** As in DOCKER_HOST. */
    public String host() throws IOException {
        return "unix://" + locator.socket();
    }

    public Optional<Image> find(String reference) throws IOException {
        return new Images(engine)
                .inspect(reference)
                .map(image -> new Image(
                        image.path("Id").asText(),
                        image.path("Os").asText() + "/"
                                + image.path("Architecture").asText(),
                        image.at("/Config/Labels")
                                .propertyStream()
                                .collect(Collectors.toMap(
                                        Map.Entry::getKey,
                                        label -> label.getValue().asText())),
                        image.at("/RootFS/Layers")
                                .valueStream()
                                .map(JsonNode::asText)
                                .toList()));
    }

    public List<Tag> tags() throws IOException {
        return engine.get("/images/json")
                .json("list images")
                .valueStream()
                .flatMap(image -> image.path("RepoTags")
                        .valueStream()
                        .map(tag -> new Tag(
                                tag.asText(),
                                Instant.ofEpochSecond(image.path("Created").asLong()))))
                .distinct()
                .toList();
    }

    public void tag(String id, String repository, String tag) throws IOException {
        engine.post("/images/%s/tag?repo=%s&tag=%s".formatted(id, Engine.encode(repository), Engine.encode(tag)))
                .check("tag the image");
    }

    /** The image goes with its last tag. */
    public void untag(String reference) throws IOException {
        engine.delete("/images/" + reference + "?noprune=true").checkUnlessMissing("remove the tag " + reference);
    }

    /** Returns the digest under which the registry took it, whatever else went wrong. The login is stored nowhere. */
    public String push(String repository, String tag, RegistryLogin login, Duration deadline) throws IOException {
        Engine.Answer answer =
                engine.post("/images/%s/push?tag=%s".formatted(repository, Engine.encode(tag)), login, deadline);
        Matcher pushed = PUSHED.matcher(answer.body());
        if (!pushed.find()) {
            throw new IOException("The push to %s gave no digest: %s"
                    .formatted(login.host(), Images.failure(answer).orElse("the engine does not say why")));
        }
        return pushed.group(1);
    }

    /** Why the registry does not serve it, if it does not. */
    public Optional<String> tryPull(String reference, RegistryLogin login, Duration deadline) throws IOException {
        return Images.failure(engine.post("/images/create?fromImage=" + Engine.encode(reference), login, deadline));
    }

    @Override
    public void close() {
        engine.close();
    }
}
