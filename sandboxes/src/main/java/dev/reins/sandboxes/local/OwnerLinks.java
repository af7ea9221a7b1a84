package dev.reins.sandboxes.local;

import dev.reins.sandboxes.FencingToken;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fences a sandbox's directory. Each owner reaches it through a link that is named by its token, and its heir removes
 * that link. The kernel follows the link anew in each call, so an owner that wakes finds that its paths lead nowhere.
 * A lock would not do, since a paused owner would keep it.
 */
final class OwnerLinks {
    private static final Pattern NAME = Pattern.compile("owner-(\\d{1,9})-(\\d{1,18})");

    private OwnerLinks() {}

    /** The sandbox through the token's link. Each makes its link before it looks, so one of two rivals sees the other. */
    static Layout take(Layout layout, FencingToken token) throws IOException {
        Path own = layout.directory().resolve("owner-" + token.turn() + "-" + token.epoch());
        try {
            Files.createSymbolicLink(own, Path.of("."));
        } catch (FileAlreadyExistsException _) {
            // The call is being repeated.
        }
        for (Path entry : Trees.list(layout.directory())) {
            Matcher name = NAME.matcher(entry.getFileName().toString());
            if (name.matches()) {
                int rank = new FencingToken(Integer.parseInt(name.group(1)), Long.parseLong(name.group(2)))
                        .compareTo(token);
                if (rank > 0) {
                    Files.deleteIfExists(own);
                    throw new IOException("The sandbox %s has a later owner.".formatted(layout.directory()));
                } else if (rank < 0) {
                    Files.deleteIfExists(entry);
                }
            }
        }
        return new Layout(own);
    }
}
