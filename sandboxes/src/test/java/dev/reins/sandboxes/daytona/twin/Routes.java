package dev.reins.sandboxes.daytona.twin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table of calls, in which `*` is one segment of the path. */
final class Routes<T> {
    interface Action<T> {
        void serve(Exchange exchange, T subject) throws IOException;
    }

    interface Simple {
        void serve(Exchange exchange) throws IOException;
    }

    private record Route<T>(Pattern pattern, Action<T> action) {}

    private final List<Route<T>> routes = new ArrayList<>();

    void add(String line, Action<T> action) {
        routes.add(new Route<>(Pattern.compile(line.replace("*", "([^/]+)") + "/?"), action));
    }

    void add(String line, Simple action) {
        add(line, (exchange, _) -> action.serve(exchange));
    }

    void serve(Exchange exchange, T subject) throws IOException {
        for (Route<T> route : routes) {
            Matcher match = route.pattern().matcher(exchange.line());
            if (match.matches()) {
                exchange.matched(match.toMatchResult());
                route.action().serve(exchange, subject);
                return;
            }
        }
        // Not 404, which a client could take for "already deleted".
        throw new Refusal(501, "The double does not reproduce " + exchange.line());
    }
}
