package dev.reins.cli.server;

import java.util.Locale;

public enum Role {
    KAFKA,
    GATEWAY,
    LAUNCHER,
    PROJECTOR;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
