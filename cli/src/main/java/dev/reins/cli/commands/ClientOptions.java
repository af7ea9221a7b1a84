package dev.reins.cli.commands;

import dev.reins.cli.DataOption;
import dev.reins.cli.client.Api;
import dev.reins.cli.client.Endpoint;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that talks to a server. */
final class ClientOptions {
    @Mixin
    DataOption data;

    @Option(names = "--json", description = "Print the API's JSON.")
    boolean json;

    Optional<Endpoint> remote() {
        return Endpoint.fromEnvironment(System.getenv());
    }

    Api connect() {
        return new Api(() -> remote().orElseGet(() -> Endpoint.of(data.directory())));
    }

    String suggest(String command) {
        return "`" + data.commandLine(command) + "`";
    }
}
