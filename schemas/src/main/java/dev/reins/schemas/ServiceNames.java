package dev.reins.schemas;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What a viewer may ask to reach in a sandbox: the image's services, and the ports that a request names. */
public final class ServiceNames {
    public static final List<String> BUILT_IN = List.of("browser", "editor");

    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9-]{0,31}");
    private static final int MAX_PORTS = 16;
    private static final int LAST_PORT = 65_535;

    private ServiceNames() {}

    public static String checked(String field, String name) {
        if (!NAME.matcher(name).matches()) {
            throw Field.invalid(
                    field, "must be a name of at most 32 lower-case letters, digits or dashes, starting with a letter");
        }
        return name;
    }

    static void checkPorts(Map<String, Integer> ports) {
        if (ports.size() > MAX_PORTS) {
            throw Field.invalid("sandbox.ports", "may hold at most %d ports".formatted(MAX_PORTS));
        }
        ports.forEach((name, port) -> {
            String field = "sandbox.ports." + name;
            if (BUILT_IN.contains(checked(field, name))) {
                throw Field.invalid(field, "is the name of one of the image's own services; choose another");
            } else if (port < 1 || port > LAST_PORT) {
                throw Field.invalid(field, "must be a port number, from 1 to " + LAST_PORT);
            }
        });
    }
}
