package dev.reins.cli.server;

import org.jspecify.annotations.Nullable;

/** The content of {@code server.json}. The url and token are there if the server runs a gateway, and ca if its clients should trust that file. */
public record ServerInfo(
        long pid,
        @Nullable String url,
        @Nullable String token,
        @Nullable String ca,
        String kafka) {}
