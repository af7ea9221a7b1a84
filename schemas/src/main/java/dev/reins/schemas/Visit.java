package dev.reins.schemas;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value of the visits topic, in JSON: a gateway asks for something in a run's sandbox, and the launcher that can reach
 * the sandbox answers. The first answer counts.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(Visit.Ask.class),
    @JsonSubTypes.Type(Visit.Taken.class),
    @JsonSubTypes.Type(Visit.Link.class),
    @JsonSubTypes.Type(Visit.Listing.class),
    @JsonSubTypes.Type(Visit.Refused.class)
})
public sealed interface Visit {
    /** The same in an ask and in all that follows from it. */
    String id();

    /**
     * The gateway has checked the caller's rights.
     *
     * @param deadline when the gateway stops waiting
     */
    record Ask(String id, RunKey run, @Nullable String threadId, Instant deadline, Wish wish) implements Visit {
        public Ask {
            Stream.of(id, run, deadline, wish).forEach(Objects::requireNonNull);
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
    @JsonSubTypes({@JsonSubTypes.Type(Service.class), @JsonSubTypes.Type(Path.class)})
    sealed interface Wish {}

    /** Starts one of {@link ServiceNames#BUILT_IN} unless it is up, or reaches a declared port. Gives a {@link Link}. */
    record Service(String name) implements Wish {
        public Service {
            requireNonNull(name);
        }
    }

    /**
     * Gives a directory's {@link Listing}, or a {@link Link} to a file. Only the launcher can tell which it is.
     *
     * @param path as {@link WorkspacePath#relative} gives it, or empty for the workspace itself
     * @param asPdf whether the link is to the file as a PDF, to be shown in a browser; if not, it is a download. A directory is then refused
     */
    record Path(String path, boolean asPdf) implements Wish {
        public Path {
            requireNonNull(path);
        }
    }

    /**
     * A launcher's word that it will answer, sent before any slow work. Without it or an answer, the gateway concludes
     * after a few seconds that no launcher has the sandbox.
     */
    record Taken(String id) implements Visit {}

    sealed interface Answer extends Visit {}

    record Link(String id, String url, Instant expiresAt) implements Answer {
        public Link {
            Stream.of(url, expiresAt).forEach(Objects::requireNonNull);
        }
    }

    /** @param truncated whether the directory has more than these, which are at most {@link #MAX_ENTRIES} */
    record Listing(String id, List<DirectoryEntry> entries, boolean truncated) implements Answer {
        /** So many names of 255 bytes fit in a record, even if JSON escapes each byte. */
        public static final int MAX_ENTRIES = 1000;
    }

    /** @param size in bytes, of a file */
    record DirectoryEntry(String name, Kind kind, @Nullable Long size) {
        public enum Kind {
            FILE,
            DIRECTORY,
            /** A symbolic link. */
            LINK,
            OTHER;

            @JsonValue
            public String wireName() {
                return name().toLowerCase(Locale.ROOT);
            }
        }
    }

    /** @param message names the cause and the remedy */
    record Refused(String id, ErrorCode code, String message) implements Answer {
        public Refused {
            Stream.of(code, message).forEach(Objects::requireNonNull);
        }

        public static Refused of(String id, Refusal refusal) {
            return new Refused(id, refusal.code(), refusal.getMessage());
        }
    }
}
