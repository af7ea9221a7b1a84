package dev.reins.cli.view;

import dev.reins.schemas.RunStatus;

public enum Style {
    PLAIN(0),
    BOLD(1),
    DIM(2),
    RED(31),
    GREEN(32),
    YELLOW(33),
    CYAN(36);

    private final int code;

    Style(int code) {
        this.code = code;
    }

    public static Style of(RunStatus status) {
        return switch (status) {
            case SUCCEEDED -> GREEN;
            case FAILED -> RED;
            case CANCELLED, WAITING -> YELLOW;
            case QUEUED, PREPARING, RUNNING -> CYAN;
        };
    }

    String paint(String text) {
        return this == PLAIN ? text : "\033[" + code + "m" + text + "\033[0m";
    }
}
