package dev.reins.schemas;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The text of an {@link Entry#APPROVAL} entry: what became of a command that the agent wanted to run.
 *
 * @param question the agent's own mark for its request
 * @param approvalId present if the policy left it to a person
 */
public record Ruling(
        String question,
        String command,
        Decision decision,
        @Nullable String approvalId) {
    public enum Decision {
        ALLOW,
        ASK,
        DENY;

        @JsonValue
        public String wireName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Ruling answered(boolean allow) {
        return new Ruling(question, command, allow ? Decision.ALLOW : Decision.DENY, approvalId);
    }
}
