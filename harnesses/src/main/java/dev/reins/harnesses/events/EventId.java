package dev.reins.harnesses.events;

import dev.reins.schemas.Field;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An event's place in its run, which is the same for every reader.
 *
 * @param seq the journal entry that caused it; 0 for what precedes the journal
 * @param index its number among that entry's events, from 1
 */
public record EventId(long seq, int index) {
    /** The run's last event, which a client that comes back can be told is the last without a look at the journal. */
    public static final EventId END = new EventId(Long.MAX_VALUE, 1);

    private static final Pattern SPELLING = Pattern.compile("(\\d{1,18})(?:\\.(\\d{1,9}))?");

    /** The place of a reader that has all the events of the first {@code seq} entries; with 0, it has nothing. */
    public static EventId afterEntry(long seq) {
        return new EventId(seq, seq == 0 ? 0 : Integer.MAX_VALUE);
    }

    /** Reads an id, or an entry's number. */
    public static EventId parse(String field, String text) {
        if (text.equals(END.toString())) {
            return END;
        }
        Matcher parts = SPELLING.matcher(text);
        if (!parts.matches()) {
            throw Field.invalid(field, "must be the id of an event, such as 12.3");
        }
        long seq = Long.parseLong(parts.group(1));
        return parts.group(2) == null ? afterEntry(seq) : new EventId(seq, Integer.parseInt(parts.group(2)));
    }

    public boolean isAfter(EventId other) {
        return seq != other.seq ? seq > other.seq : index > other.index;
    }

    @Override
    public String toString() {
        return equals(END) ? "end" : seq + "." + index;
    }
}
