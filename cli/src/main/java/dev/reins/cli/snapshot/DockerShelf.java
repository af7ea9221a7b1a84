package dev.reins.cli.snapshot;

import dev.reins.launcher.source.HostCommand;
import dev.reins.sandboxes.docker.EngineImages;
import dev.reins.schemas.Entry;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Releases as tags of one repository: in the engine and, unless that is under localhost/, in its registry. */
record DockerShelf(Workshop workshop, String configured) implements Shelf {
    /** The registry's own codes for it, and the words of Docker's containerd store. */
    private static final Pattern ABSENT = Pattern.compile("(?im)(manifest|name)[ _]unknown|: not found$");

    @Override
    public List<String> field() {
        return List.of("providers", "docker", "image");
    }

    @Override
    public String qualifier() {
        return repository() + ":";
    }

    @Override
    public List<Entry> list() throws IOException {
        // Engines list Docker Hub's images with or without its name.
        String start = "^(docker\\.io/)?" + Pattern.quote(qualifier().replaceFirst("^docker\\.io/", ""));
        return workshop.engine().tags().stream()
                .flatMap(tag -> ReleaseName.parse(tag.reference().replaceFirst(start, ""))
                        .map(name -> new Entry(name, "present", tag.createdAt()))
                        .stream())
                .toList();
    }

    @Override
    public void requireFree(ReleaseName name) throws IOException, InterruptedException {
        if (fetch(name).isPresent()) {
            throw Shelf.taken(qualifier() + name);
        }
    }

    @Override
    public void publish(ReleaseName name, EngineImages.Image image) throws IOException, InterruptedException {
        requireFree(name);
        workshop.engine().tag(image.id(), repository(), name.toString());
        if (hasRegistry()) {
            String reference = qualifier() + name;
            workshop.progress().step("Pushing " + reference);
            HostCommand push;
            try {
                push = workshop.builder().run(List.of("push", "--quiet", reference));
            } finally {
                // The tag comes back only from the registry, which so decides the outcome.
                workshop.engine().untag(reference);
            }
            if (fetch(name).filter(served -> served.id().equals(image.id())).isEmpty()) {
                throw new IOException("The registry does not serve the image that was pushed as %s.\n%s"
                        .formatted(reference, Program.lastWords(push))
                        .strip());
            }
        }
    }

    @Override
    public List<String> faults(ReleaseName name) throws IOException, InterruptedException {
        EngineImages.Image image = fetch(name).orElse(null);
        if (image == null) {
            return List.of("There is no image %s%s. `reins snapshot list` shows those in the engine."
                    .formatted(qualifier(), name));
        } else if (!name.toString().equals(image.labels().get(Workshop.LABEL))) {
            return List.of("Its tag is on an image that was not published under that name. Publish again.");
        }
        return image.platform().equals(Workshop.PLATFORM)
                ? List.of()
                : List.of("It is for %s, not %s.".formatted(image.platform(), Workshop.PLATFORM));
    }

    /** An image does not expire, and {@link #faults} pulls one that was pruned. */
    @Override
    public void revive(ReleaseName name) {}

    /** As a launcher would: an image that the engine has is not pulled again. */
    private Optional<EngineImages.Image> fetch(ReleaseName name) throws IOException, InterruptedException {
        String reference = qualifier() + name;
        Optional<EngineImages.Image> held = workshop.engine().find(reference);
        if (held.isPresent() || !hasRegistry()) {
            return held;
        }
        HostCommand pull = workshop.builder().run(List.of("pull", "--quiet", reference));
        if (pull.status() != 0 && !ABSENT.matcher(Program.lastWords(pull)).find()) {
            throw new IOException(
                    "The registry does not say whether it has %s. Check that the repository exists, and that you are logged in.\n%s"
                            .formatted(reference, Program.lastWords(pull)));
        }
        return workshop.engine().find(reference);
    }

    private String repository() {
        return workshop.release().repository();
    }

    private boolean hasRegistry() {
        return !repository().startsWith("localhost/");
    }

    /** The engine is the workshop's. */
    @Override
    public void close() {}
}
