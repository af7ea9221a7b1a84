package dev.reins.cli.server;

import dev.reins.schemas.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What {@code reins up} was asked for.
 *
 * @param roles none means all, less the broker if {@code kafka} names an outside cluster
 */
public record ServerOptions(
        DataDirectory data,
        @Nullable Integer port,
        @Nullable Path config,
        Set<Role> roles,
        @Nullable Path kafka) {
    public ServerOptions {
        if (roles.isEmpty()) {
            roles = kafka == null ? EnumSet.allOf(Role.class) : EnumSet.complementOf(EnumSet.of(Role.KAFKA));
        }
        if (roles.contains(Role.KAFKA) == (kafka != null)) {
            throw Field.invalid(
                    "--roles",
                    kafka != null
                            ? "has kafka, but --kafka names an outside cluster. Leave one of them out"
                            : "lacks kafka. Add it, or name a cluster with --kafka CLIENT.properties");
        }
        if (port != null && (port < 0 || port > 65_535)) {
            throw Field.invalid("--port", "must be from 0 to 65535");
        }
    }

    List<String> toArguments() {
        List<String> arguments = new ArrayList<>(List.of(
                "up",
                "--data=" + data.root(),
                "--roles=" + roles.stream().map(Role::toString).collect(Collectors.joining(","))));
        Optional.ofNullable(port).ifPresent(it -> arguments.add("--port=" + it));
        Optional.ofNullable(config).ifPresent(it -> arguments.add("--config=" + it.toAbsolutePath()));
        Optional.ofNullable(kafka).ifPresent(it -> arguments.add("--kafka=" + it.toAbsolutePath()));
        return arguments;
    }
}
