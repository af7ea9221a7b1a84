package dev.reins.cli.snapshot;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** An image folder's pins.json, which is changed in place so that it keeps its order. */
record ImagePins(Path folder, ObjectNode json) {
    static final String FILE = "pins.json";
    static final String CONDA_LOCK = "conda-lock.json";
    static final String CONDA_PLATFORM = "linux-64";
    static final DateTimeFormatter APT_DATE = DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'")
            .withResolverStyle(ResolverStyle.STRICT)
            .withZone(ZoneOffset.UTC);
    static final Pattern SHA_256 = Pattern.compile("[0-9a-f]{64}");
    static final Pattern DIGEST = Pattern.compile("sha256:" + SHA_256);

    /** @param argument the build argument that names it to the Dockerfile */
    record Image(String argument, String name, String digest) {
        boolean isPinned() {
            return DIGEST.matcher(digest).matches();
        }
    }

    /** Packages from conda-forge, by their versions, and the file that locks them with all that they need. */
    record Environment(Path lock, Map<String, String> versions) {
        /** Those that the lock lacks, as NAME=VERSION. */
        List<String> unlocked() {
            JsonNode locked = Files.exists(lock) ? read(lock).path(CONDA_PLATFORM) : Json.MAPPER.createArrayNode();
            Set<String> held = locked.valueStream()
                    .map(each -> each.path("name").asText() + "="
                            + each.path("version").asText())
                    .collect(Collectors.toSet());
            return wanted().stream().filter(each -> !held.contains(each)).toList();
        }

        boolean isLocked() {
            return unlocked().isEmpty()
                    && Files.exists(lock)
                    && ImageInputs.withoutSha256(lock).isEmpty();
        }

        List<String> wanted() {
            return versions.entrySet().stream()
                    .map(each -> each.getKey() + "=" + each.getValue())
                    .toList();
        }
    }

    static ImagePins of(Path folder) {
        return new ImagePins(folder, read(folder.resolve(FILE)));
    }

    List<Image> images() {
        return json.path("images")
                .propertyStream()
                .map(each -> new Image(
                        each.getKey(),
                        each.getValue().path("name").asText(""),
                        each.getValue().path("digest").asText("")))
                .toList();
    }

    String aptDate() {
        return json.path("aptDate").asText("");
    }

    /** An archive answers for a date to come with its newest state, which moves. */
    boolean hasPastAptDate() {
        try {
            return !APT_DATE.parse(aptDate(), Instant::from).isAfter(Instant.now());
        } catch (DateTimeParseException _) {
            return false;
        }
    }

    List<Environment> environments() {
        return json.path("conda")
                .propertyStream()
                .map(each -> new Environment(
                        folder.resolve("locks").resolve(each.getKey()).resolve(CONDA_LOCK), texts(each.getValue())))
                .toList();
    }

    /** The build's other contexts, by name. */
    Map<String, Path> contexts() {
        var contexts = new LinkedHashMap<String, Path>();
        texts(json.path("contexts"))
                .forEach((name, path) -> contexts.put(name, folder.resolve(path).normalize()));
        return contexts;
    }

    void setDigest(Image image, String digest) {
        json.withObjectProperty("images").withObjectProperty(image.argument()).put("digest", digest);
    }

    void setAptDate(String date) {
        json.put("aptDate", date);
    }

    private static Map<String, String> texts(JsonNode object) {
        var texts = new LinkedHashMap<String, String>();
        object.forEachEntry((key, value) -> texts.put(key, value.asText()));
        return texts;
    }

    static ObjectNode read(Path file) {
        try {
            if (Json.MAPPER.readTree(Files.readAllBytes(file)) instanceof ObjectNode object) {
                return object;
            }
            throw Field.invalid(file.toString(), "must hold a JSON object");
        } catch (JsonProcessingException e) {
            throw Field.invalid(file.toString(), "must be JSON: " + e.getOriginalMessage());
        } catch (NoSuchFileException _) {
            throw Field.invalid(
                    file.toString(),
                    "is missing. Name the image's folder, such as image/sandbox in a checkout of Reins");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whole or not at all. */
    static void write(Path file, JsonNode content) throws IOException {
        var lines = new DefaultIndenter("  ", "\n");
        var printer = new DefaultPrettyPrinter(
                        Separators.createDefaultInstance().withObjectFieldValueSpacing(Separators.Spacing.AFTER))
                .withObjectIndenter(lines)
                .withArrayIndenter(lines);
        Files.createDirectories(Objects.requireNonNull(file.toAbsolutePath().getParent()));
        Path draft = Files.writeString(
                file.resolveSibling(file.getFileName() + ".new"),
                Json.MAPPER.writer(printer).writeValueAsString(content) + "\n");
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
