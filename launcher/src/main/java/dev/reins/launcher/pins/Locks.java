package dev.reins.launcher.pins;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Pin;
import dev.reins.schemas.Json;
import dev.reins.schemas.Sha256;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** A pin's checked-in lock files. */
record Locks(Pin pin) {
    static final String NPM_LOCK = "package-lock.json";
    private static final String CONDA_LOCK = "conda-lock.json";
    private static final int HASH_CHARS = 12;

    record CondaPackage(String name, String version, String build, String sha256) {}

    /** Changes whenever a lock does. */
    String fingerprint() {
        var locks = new ByteArrayOutputStream();
        locks.writeBytes(file(NPM_LOCK));
        if (pin.form() == Pin.Form.NODE_SCRIPT) {
            locks.writeBytes(file(CONDA_LOCK));
        }
        return Sha256.hex(locks.toByteArray()).substring(0, HASH_CHARS);
    }

    boolean coverItsArchitecture() {
        return json(NPM_LOCK).path("packages").properties().stream()
                        .anyMatch(locked -> pin.shipped().startsWith(locked.getKey() + "/"))
                && (pin.form() != Pin.Form.NODE_SCRIPT || !condaPackages().isEmpty());
    }

    /** Node.js and the libraries that it loads. */
    List<CondaPackage> condaPackages() {
        return json(CONDA_LOCK)
                .path(pin.architecture().condaPlatform())
                .valueStream()
                .map(locked -> Json.MAPPER.convertValue(locked, CondaPackage.class))
                .toList();
    }

    private JsonNode json(String name) {
        return Json.read(file(name), JsonNode.class);
    }

    byte[] file(String name) {
        String resource = "/pins/" + pin.name() + "/" + name;
        try (InputStream stream = Pin.class.getResourceAsStream(resource)) {
            return requireNonNull(stream, resource + " is not on the class path")
                    .readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
