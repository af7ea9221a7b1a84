package dev.reins.sandboxes.docker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.sandboxes.remote.BoxOptions;
import dev.reins.sandboxes.remote.RemoteSandbox;
import dev.reins.sandboxes.remote.Tools;
import java.io.IOException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Each snapshot is a committed image. No variable of a job is ever in a container's configuration, so none is in it. */
record DockerSnapshots(Containers containers, Images images) implements Snapshots {
    private static final String REPOSITORY = "localhost/reins-snapshot";
    private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9-]{0,118}");
    private static final Duration COMMIT_PATIENCE = Duration.ofMinutes(10);
    private static final int IN_USE = 409;

    @Override
    public String base(SandboxSpec spec) throws IOException {
        return baseImage(spec).id();
    }

    /** What a container of this spec is made from. */
    Images.Image imageFor(SandboxSpec spec) throws IOException {
        String warm = spec.warm();
        if (warm == null) {
            return baseImage(spec);
        }
        JsonNode image = inspect(warm).orElseThrow(() -> new IOException("The snapshot %s is gone.".formatted(warm)));
        JsonNode labels = image.at("/Config/Labels");
        return new Images.Image(
                image.path("Id").asText(),
                labels.path(Labels.USER).asText(),
                labels.path(Labels.BASE_BYTES).asLong());
    }

    private Images.Image baseImage(SandboxSpec spec) throws IOException {
        return images.require(
                Objects.requireNonNullElse(spec.image(), containers.settings().image()));
    }

    @Override
    public Optional<Saved> find(String name) throws IOException {
        return inspect(name)
                .map(image -> new Saved(
                        name,
                        OffsetDateTime.parse(image.path("Created").asText()).toInstant(),
                        Math.max(
                                0,
                                image.path("Size").asLong()
                                        - image.at("/Config/Labels")
                                                .path(Labels.BASE_BYTES)
                                                .asLong())));
    }

    private Optional<JsonNode> inspect(String name) throws IOException {
        return images.inspect(imageOf(name))
                .filter(image -> image.at("/Config/Labels").has(Labels.SNAPSHOT));
    }

    @Override
    public void save(String place, FencingToken token, String name) throws IOException {
        if (inspect(name).isPresent()) {
            return;
        }
        Containers.Container container = containers.find(place).orElseThrow(() -> gone(place));
        if (!List.of(Tools.DIRECTORY, DockerVolumes.MOUNT).containsAll(container.mountPoints())) {
            throw new IOException(
                    "The image declares a VOLUME, which a snapshot would lack. Use one that does not, for runs to start warm.");
        }
        Engine engine = containers.engine();
        var box = new DockerBox(engine, container.id());
        RemoteSandbox.readyForSnapshot(box, place, token);
        // A draft is listed as a snapshot, so one that a killed launcher leaves expires as they do.
        String draft = name + "-" + UUID.randomUUID().toString().substring(0, 8);
        engine.post(
                        "/commit?pause=false&container=%s&repo=%s&tag=%s&changes=%s"
                                .formatted(
                                        container.id(),
                                        Engine.encode(REPOSITORY),
                                        draft,
                                        Engine.encode("LABEL %s=%s".formatted(Labels.SNAPSHOT, name))),
                        Map.of(),
                        COMMIT_PATIENCE)
                .check("save a snapshot");
        try {
            // The commit does not pause the container, and a later owner may have begun its agent meanwhile.
            if (RemoteSandbox.find(box, place, token, BoxOptions.DEFAULT).isEmpty()) {
                throw gone(place);
            }
            if (inspect(name).isEmpty()) {
                engine.post("/images/%s/tag?repo=%s&tag=%s".formatted(imageOf(draft), Engine.encode(REPOSITORY), name))
                        .check("name a snapshot");
            }
        } finally {
            delete(draft);
        }
    }

    @Override
    public List<Saved> list(String namePrefix) throws IOException {
        List<String> names = containers
                .engine()
                .get("/images/json?" + Engine.labelled(Labels.SNAPSHOT))
                .json("list images")
                .valueStream()
                .flatMap(image -> image.path("RepoTags").valueStream())
                .map(JsonNode::asText)
                .filter(tag -> tag.startsWith(REPOSITORY + ":" + namePrefix))
                .map(tag -> tag.substring(REPOSITORY.length() + 1))
                .filter(NAME.asMatchPredicate())
                .distinct()
                .toList();
        List<Saved> saved = new ArrayList<>();
        for (String name : names) {
            find(name).ifPresent(saved::add);
        }
        return saved;
    }

    /** Never by force, with which Podman removes the image's containers too. */
    @Override
    public void delete(String name) throws IOException {
        Engine.Answer answer = containers.engine().delete("/images/" + imageOf(name) + "?noprune=true");
        if (answer.status() != IN_USE) {
            answer.checkUnlessMissing("remove a snapshot");
        }
    }

    private static IOException gone(String place) {
        return new IOException("The sandbox %s is gone.".formatted(place));
    }

    private static String imageOf(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "'%s' cannot name a snapshot. Use lower-case letters, digits and dashes.".formatted(name));
        }
        return REPOSITORY + ":" + name;
    }
}
