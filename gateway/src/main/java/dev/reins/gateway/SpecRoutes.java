package dev.reins.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Json;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** The API's descriptions, which need no token. Each is served with all that it refers to, so a saved copy is whole. */
final class SpecRoutes {
    private static final String REQUEST = "request.schema.json";
    private static final String REF = "$ref";

    private SpecRoutes() {}

    static void mount(Router router) {
        serve(router, REQUEST, read("/specs/" + REQUEST));
        for (String name : List.of("openapi.json", "asyncapi.json")) {
            serve(router, name, bundled(read("/specs/" + name)));
        }
    }

    private static void serve(Router router, String name, JsonNode document) {
        router.get("/" + name).handler(request -> RunRoutes.json(request, 200, document));
    }

    private static ObjectNode bundled(ObjectNode document) {
        for (String types : List.of(REQUEST, "run.schema.json")) {
            document.withObject("/components/schemas")
                    .setAll(read("/specs/" + types).withObject("/$defs"));
        }
        document.findParents(REF).forEach(reference -> localise((ObjectNode) reference));
        return document;
    }

    private static void localise(ObjectNode reference) {
        String target = reference.path(REF).asText();
        if (target.endsWith(".avsc")) {
            reference.removeAll().setAll(read(target.substring(target.lastIndexOf("/avro/"))));
        } else {
            reference.put(REF, target.replaceFirst(".*#/\\$defs/", "#/components/schemas/"));
        }
    }

    private static ObjectNode read(String resource) {
        try (InputStream file = requireNonNull(SpecRoutes.class.getResourceAsStream(resource), resource)) {
            return Json.read(file.readAllBytes(), ObjectNode.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
