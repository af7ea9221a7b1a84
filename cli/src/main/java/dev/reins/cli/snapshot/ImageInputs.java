package dev.reins.cli.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a build of the sandbox image reads, and whether all of it is pinned. It needs no network. */
public final class ImageInputs {
    private static final String REMEDY = " Run `reins snapshot pin`.";
    private static final String NPM_LOCK = "package-lock.json";
    private static final Pattern FROM =
            Pattern.compile("(?im)^FROM(?:[ \\t]+--\\S+)*[ \\t]+(\\S+)(?:[ \\t]+AS[ \\t]+(\\S+))?");
    private static final Pattern COPIED_FROM = Pattern.compile("(?:--from=|--mount=(?:\\S+,)?from=)([^\\s,]+)");
    private static final Pattern UNCHECKED_ADD = Pattern.compile("(?im)^ADD\\b(?!.*--checksum=).*?(\\S+://\\S+)");

    private ImageInputs() {}

    /** One sentence for each fault, with its remedy. */
    public static List<String> unpinned(Path folder) {
        ImagePins pins = ImagePins.of(folder);
        var faults = new ArrayList<String>();
        pins.images().stream()
                .filter(image -> !image.isPinned())
                .forEach(image -> faults.add(
                        "The image %s (%s) has no digest.".formatted(image.name(), image.argument()) + REMEDY));
        if (!pins.hasPastAptDate()) {
            faults.add("aptDate is not a past time, written as YYYYMMDDTHHMMSSZ." + REMEDY);
        }
        pins.environments()
                .forEach(environment -> environment
                        .unlocked()
                        .forEach(wanted ->
                                faults.add("%s does not lock %s.".formatted(environment.lock(), wanted) + REMEDY)));
        try {
            faults.addAll(inDockerfile(pins));
            for (Path input : paths(folder)) {
                faults.addAll(inLocksUnder(input));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return List.copyOf(faults);
    }

    /** The arguments after `docker build` that apply the pins, ending with the context. A pin that is empty is left out. */
    public static List<String> buildArguments(Path folder) {
        ImagePins pins = ImagePins.of(folder);
        var arguments = new ArrayList<String>();
        pins.images().stream()
                .filter(ImagePins.Image::isPinned)
                .forEach(image -> arguments.add(
                        "--build-arg=%s=%s@%s".formatted(image.argument(), image.name(), image.digest())));
        if (pins.hasPastAptDate()) {
            arguments.add("--build-arg=APT_DATE=" + pins.aptDate());
        }
        pins.contexts()
                .forEach((name, path) -> arguments.add("--build-context=%s=%s".formatted(name, path.toAbsolutePath())));
        arguments.add(folder.toAbsolutePath().toString());
        return List.copyOf(arguments);
    }

    /** The directories that hold every input: the folder, and the build's other contexts. */
    public static List<Path> paths(Path folder) {
        return Stream.concat(Stream.of(folder), ImagePins.of(folder).contexts().values().stream())
                .toList();
    }

    private static List<String> inDockerfile(ImagePins pins) throws IOException {
        String text = Files.readString(pins.folder().resolve("Dockerfile"))
                .replaceAll("(?m)^[\\h\\uFEFF]*(#.*\\R?)?", "")
                .replaceAll("\\\\\\h*\\R", " ");
        var known = new HashSet<>(pins.contexts().keySet());
        known.add("scratch");
        pins.images().forEach(image -> known.addAll(List.of("$" + image.argument(), "${" + image.argument() + "}")));
        var sources = new ArrayList<String>();
        FROM.matcher(text).results().forEach(from -> {
            if (!known.contains(from.group(1))) {
                sources.add(from.group(1));
            }
            known.add(from.group(2));
        });
        COPIED_FROM
                .matcher(text)
                .results()
                .map(from -> from.group(1))
                .filter(source -> !known.contains(source) && !source.matches("\\d+"))
                .forEach(sources::add);
        return Stream.concat(
                        sources.stream()
                                .filter(source ->
                                        !ImagePins.DIGEST.matcher(source).find())
                                .map(
                                        "The Dockerfile uses the image %s with no digest. List it under `images` in pins.json."
                                                ::formatted),
                        UNCHECKED_ADD
                                .matcher(text)
                                .results()
                                .map(add -> "The Dockerfile downloads %s unchecked. Give that ADD a --checksum."
                                        .formatted(add.group(1))))
                .toList();
    }

    private static List<String> inLocksUnder(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of("The build context %s is missing. Correct `contexts` in pins.json.".formatted(directory));
        }
        try (Stream<Path> files = Files.walk(directory)) {
            return files.sorted().flatMap(ImageInputs::inLock).toList();
        }
    }

    private static Stream<String> inLock(Path file) {
        return switch (String.valueOf(file.getFileName())) {
            case ImagePins.CONDA_LOCK ->
                withoutSha256(file).stream().map(name -> "%s has no SHA-256 for %s.".formatted(file, name) + REMEDY);
            case NPM_LOCK ->
                ImagePins.read(file)
                        .path("packages")
                        .propertyStream()
                        .filter(locked -> !locked.getKey().isEmpty() && !isChecked(locked.getValue()))
                        .map(locked -> "%s has no checksum for %s. Write the lock anew with npm."
                                .formatted(file, locked.getKey()));
            case "package.json" ->
                Files.exists(file.resolveSibling(NPM_LOCK))
                        ? Stream.empty()
                        : Stream.of("%s has no lock. Run `npm install --package-lock-only` beside it.".formatted(file));
            default -> Stream.empty();
        };
    }

    static List<String> withoutSha256(Path condaLock) {
        return ImagePins.read(condaLock)
                .path(ImagePins.CONDA_PLATFORM)
                .valueStream()
                .filter(locked -> !ImagePins.SHA_256
                        .matcher(locked.path("sha256").asText())
                        .matches())
                .map(locked -> locked.path("name").asText())
                .toList();
    }

    /** A bundled package is inside another's archive. */
    private static boolean isChecked(JsonNode npmPackage) {
        return npmPackage.path("integrity").asText().startsWith("sha512-")
                || npmPackage.path("inBundle").asBoolean();
    }
}
