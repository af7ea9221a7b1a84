package dev.reins.sandboxes.docker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.Volumes;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Each store is a named volume. */
record DockerVolumes(Engine engine) implements Volumes {
    static final String MOUNT = "/mnt/reins";

    private static final String PREFIX = "reins-store-";

    /** Makes the store unless it is there, and says how to mount it. */
    String bind(String name) throws IOException {
        ensure(engine, volumeOf(name), Labels.STORE, name);
        return volumeOf(name) + ":" + MOUNT + ":rw,nocopy";
    }

    /** Makes the volume with this label unless it is there, and returns the value that the label has. */
    static String ensure(Engine engine, String volume, String label, String value) throws IOException {
        // For a name that is taken, engines answer with the volume as it is.
        Map<String, ?> wanted = Map.of("Name", volume, "Labels", Map.of(label, value));
        Engine.Answer answer = engine.post("/volumes/create", wanted);
        // Podman fails the loser of a race.
        JsonNode labels = (answer.isOk() ? answer : engine.post("/volumes/create", wanted))
                .json("make a volume")
                .path("Labels");
        if (!labels.has(label)) {
            throw new IOException(
                    "A volume that is not Reins's is named %s. Remove it, or use another engine.".formatted(volume));
        }
        return labels.path(label).asText();
    }

    @Override
    public List<String> list(String namePrefix) throws IOException {
        return engine.get("/volumes?" + Engine.labelled(Labels.STORE))
                .json("list volumes")
                .path("Volumes")
                .valueStream()
                .map(volume -> volume.path("Labels").path(Labels.STORE).asText())
                .filter(name -> name.startsWith(namePrefix))
                .toList();
    }

    @Override
    public void delete(String name) throws IOException {
        if (exists(name)) {
            engine.delete("/volumes/" + volumeOf(name)).checkUnlessMissing("remove a volume");
        }
    }

    boolean exists(String name) throws IOException {
        return engine.get("/volumes/" + volumeOf(name))
                .found("describe a volume")
                .filter(it -> it.path("Labels").has(Labels.STORE))
                .isPresent();
    }

    static String volumeOf(String name) {
        if (!Containers.NAME.matcher(PREFIX + name).matches()) {
            throw new IllegalArgumentException(
                    "'%s' cannot name a store. Use letters, digits, dots, dashes and underscores.".formatted(name));
        }
        return PREFIX + name;
    }
}
