package dev.reins.launcher.run;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.launcher.holder.KeyHolder;
import dev.reins.launcher.holder.Pass;
import dev.reins.launcher.meter.Budget;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.Published;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Usage;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The text of a {@code control} entry: what an owner is about to do or has done, for whoever takes over. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "note")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Note.Placed.class, name = "placed"),
    @JsonSubTypes.Type(value = Note.Excused.class, name = "excused"),
    @JsonSubTypes.Type(value = Note.Leased.class, name = "leased"),
    @JsonSubTypes.Type(value = Note.Held.class, name = "held"),
    @JsonSubTypes.Type(value = Note.Guarded.class, name = "guarded"),
    @JsonSubTypes.Type(value = Note.Metered.class, name = "metered"),
    @JsonSubTypes.Type(value = Note.Began.class, name = "began"),
    @JsonSubTypes.Type(value = Note.Stopping.class, name = "stopping"),
    @JsonSubTypes.Type(value = Note.Ended.class, name = "ended"),
    @JsonSubTypes.Type(value = Note.Halted.class, name = "halted"),
    @JsonSubTypes.Type(value = Note.Warned.class, name = "warned"),
    @JsonSubTypes.Type(value = Note.Furnishing.class, name = "furnishing"),
    @JsonSubTypes.Type(value = Note.Configuring.class, name = "configuring"),
    @JsonSubTypes.Type(value = Note.Checked.class, name = "checked"),
    @JsonSubTypes.Type(value = Note.Pushing.class, name = "pushing"),
    @JsonSubTypes.Type(value = Note.Pushed.class, name = "pushed"),
    @JsonSubTypes.Type(value = Note.Kept.class, name = "kept")
})
sealed interface Note {
    /**
     * The run's sandbox is, or will be, here and nowhere else. Only a place with {@code warmFrom} is ever given up for another.
     *
     * @param warmFrom the snapshot that it is made from
     * @param saveAs the snapshot that is to be made from it
     * @param base the configured image or snapshot as the place was chosen, which an heir's configuration may not name
     */
    record Placed(
            String place,
            @Nullable String warmFrom,
            @Nullable String saveAs,
            @Nullable String base,
            @Nullable Replacing replacing)
            implements Note {
        static Placed at(String place) {
            return new Placed(place, null, null, null, null);
        }
    }

    /**
     * The thread's sandbox is still there, and is to be removed once the new one has its files.
     *
     * @param reason a clause about the old one
     * @param sha256 of the archive that was just saved from it; absent if it could not be started
     * @param workspace the path of its workspace; absent likewise
     */
    record Replacing(
            String reason,
            @Nullable String sha256,
            @Nullable String workspace) {}

    /** This much time went on saving a snapshot, and counts towards none of the run's limits. */
    record Excused(long millis) implements Note {}

    /** A thread's workspace is about to be set up, or is ready. In between, it is of no use to a later turn. */
    record Furnishing(boolean done) implements Note {}

    /** These files are about to be written into a thread's HOME, and the next turn is to remove them. */
    record Configuring(List<String> paths) implements Note {}

    /** A job is about to be started. */
    record Began(String step) implements Note {}

    /**
     * The current job is about to be stopped.
     *
     * @param afterItsEnd whether it is an agent that has had its say; if not, and there is no error, it was cancelled
     */
    record Stopping(@Nullable RunError error, boolean afterItsEnd) implements Note {
        static final Stopping CANCELLED = new Stopping(null, false);
        static final Stopping AFTER_ITS_END = new Stopping(null, true);

        static Stopping because(RunError error) {
            return new Stopping(error, false);
        }

        Optional<Halt> halt() {
            return afterItsEnd ? Optional.empty() : Optional.of(new Halt(error));
        }
    }

    record Ended(String step, int status) implements Note {}

    /** In stored journals, from before the scripted model ran in a key holder. */
    record Leased(String modelDirectory) implements Note {}

    /** The agent calls its model at this URL, through the key holder of this directory. */
    record Held(String directory, String passId, String url, Budget budget) implements Note {
        KeyHolder holder() {
            return new KeyHolder(Path.of(directory));
        }

        Pass pass() {
            return holder().pass(passId);
        }
    }

    /** The agent calls its model at this URL, through a key holder in its own sandbox. */
    record Guarded(String url) implements Note {}

    /** All that the key holder counted. */
    record Metered(Usage usage) implements Note {}

    /** The run is cut short, and only its work is still to be saved. With no error, it was cancelled. */
    record Halted(@Nullable RunError error) implements Note {}

    /** One of the launcher's own warnings, for the final entry. */
    record Warned(String text) implements Note {}

    /** The agent's answer has met {@code expect.schema}. */
    record Checked(JsonNode output) implements Note {}

    /** This commit, and no other, is about to be pushed. */
    record Pushing(Published intended) implements Note {}

    record Pushed(Published published) implements Note {}

    /** These are whole in the artifact store. */
    record Kept(List<Artifact> artifacts) implements Note {}
}
