package dev.reins.launcher.run;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.reins.schemas.RunError;
import org.jspecify.annotations.Nullable;

/** The text of a {@code control} entry: what an owner is about to do or has done, for whoever takes over. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "note")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Note.Placed.class, name = "placed"),
    @JsonSubTypes.Type(value = Note.Began.class, name = "began"),
    @JsonSubTypes.Type(value = Note.Stopping.class, name = "stopping"),
    @JsonSubTypes.Type(value = Note.Ended.class, name = "ended")
})
sealed interface Note {
    /** The run's sandbox is, or will be, here and nowhere else. */
    record Placed(String place) implements Note {}

    /** A job is about to be started. */
    record Began(String step) implements Note {}

    /** The current job is about to be stopped. With no error, the run was cancelled. */
    record Stopping(@Nullable RunError error) implements Note {}

    record Ended(String step, int status) implements Note {}
}
