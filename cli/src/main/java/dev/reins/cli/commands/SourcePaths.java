package dev.reins.cli.commands;

import static java.util.Objects.requireNonNullElse;

import dev.reins.schemas.Field;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Turns the paths that people type for a repository into the absolute ones that a request needs. */
record SourcePaths(boolean serverIsLocal, Consumer<String> notices) {
    /** A directory that exists wins over GitHub's {@code owner/repo}. A URL is left as it is. */
    String absolute(String field, String given, Path base) {
        if (given.isEmpty()
                || given.contains("://")
                || given.indexOf('\0') >= 0
                || (!serverIsLocal && given.startsWith("/"))) {
            return given;
        }
        Path path = given.startsWith("~/")
                ? Path.of(
                        requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")), given.substring(2))
                : base.resolve(given);
        if (!Files.exists(path) && given.matches("\\w[\\w-]*/[\\w.-]+|[\\w.-]+@.+")) {
            return given;
        } else if (!Files.isDirectory(path)) {
            throw Field.invalid(
                    field,
                    "names %s, which is not a directory. Give a directory, an https URL, or owner/repo for GitHub"
                            .formatted(path.normalize()));
        } else if (!serverIsLocal) {
            notices.accept("The server reads %s on its own machine.".formatted(path.normalize()));
        }
        try {
            return path.toRealPath().toString();
        } catch (IOException e) {
            throw Field.invalid(field, "cannot be read: " + e);
        }
    }

    /** As {@link #absolute}, but a directory inside a git checkout means the whole checkout. */
    String repository(String field, String given, Path base) {
        String url = absolute(field, given, base);
        if (!url.startsWith("/") || url.indexOf('\0') >= 0 || (!serverIsLocal && given.startsWith("/"))) {
            return url;
        }
        Path named = Path.of(url);
        for (Path top = named; top != null; top = top.getParent()) {
            if (isRepository(top)) {
                if (!top.equals(named)) {
                    notices.accept("Using the whole checkout, %s.".formatted(top));
                }
                return top.toString();
            }
        }
        return url;
    }

    private static boolean isRepository(Path directory) {
        Path git = directory.resolve(".git");
        return Files.isRegularFile(git) || isGitDirectory(git) || isGitDirectory(directory);
    }

    private static boolean isGitDirectory(Path directory) {
        return Files.isRegularFile(directory.resolve("HEAD")) && Files.isDirectory(directory.resolve("objects"));
    }
}
