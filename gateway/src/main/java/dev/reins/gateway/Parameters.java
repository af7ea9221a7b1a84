package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.schemas.Field;
import io.vertx.ext.web.RoutingContext;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A request's query parameters. One that is not known is refused rather than ignored; an empty one counts as absent. */
final class Parameters {
    private final RoutingContext request;

    Parameters(RoutingContext request, String... known) {
        this.request = request;
        for (String name : request.queryParams().names()) {
            if (!name.equalsIgnoreCase(Access.TOKEN_PARAMETER)
                    && Stream.of(known).noneMatch(name::equalsIgnoreCase)) {
                throw Field.invalid(name, "is not a parameter here. There are " + String.join(", ", known));
            }
        }
    }

    List<String> all(String name) {
        return request.queryParam(name).stream()
                .filter(value -> !value.isEmpty())
                .toList();
    }

    Optional<String> one(String name) {
        List<String> values = all(name);
        if (values.size() > 1) {
            throw Field.invalid(name, "is given more than once");
        }
        return values.stream().findFirst();
    }

    boolean flag(String name, boolean otherwise) {
        return one(name)
                .map(value -> switch (value.toLowerCase(Locale.ROOT)) {
                    case "true", "1" -> true;
                    case "false", "0" -> false;
                    default -> throw Field.invalid(name, "must be true or false");
                })
                .orElse(otherwise);
    }

    long number(String name, long otherwise) {
        return one(name).map(value -> wholeNumber(name, value)).orElse(otherwise);
    }

    /** What follows {@code /v1/runs/ID/section/}, as it was sent: the router's own parameter does not keep every name. */
    static String pathUnder(String section, RoutingContext request) {
        String escaped = requireNonNull(request.request().path()).replaceFirst("^/v1/runs/[^/]+/" + section + "/", "");
        return URLDecoder.decode(escaped.replace("+", "%2B"), UTF_8);
    }

    static long wholeNumber(String name, String value) {
        if (!value.matches("\\d{1,18}")) {
            throw Field.invalid(name, "must be a whole number, 0 or more");
        }
        return Long.parseLong(value);
    }
}
