package dev.reins.launcher.meter;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** Where each wire format tells its usage, in a whole reply or in one event of a stream. */
public enum Dialect {
    RESPONSES {
        @Override
        Tokens count(JsonNode event, Tokens soFar) {
            return openAi(
                    event.has("response") ? event.at("/response/usage") : event.path("usage"),
                    "input",
                    "output",
                    soFar);
        }

        @Override
        boolean finishes(JsonNode event) {
            return List.of("response.completed", "response.incomplete", "response.failed")
                    .contains(event.path("type").asText());
        }

        @Override
        JsonNode delta(JsonNode event) {
            return event.path("delta");
        }
    },

    CHAT_COMPLETIONS {
        @Override
        Tokens count(JsonNode event, Tokens soFar) {
            return openAi(event.path("usage"), "prompt", "completion", soFar);
        }

        // Some servers give a running count in every chunk.
        @Override
        boolean finishes(JsonNode event) {
            return event.hasNonNull("usage")
                    && (event.path("choices").isEmpty()
                            || event.at("/choices/0").hasNonNull("finish_reason"));
        }

        @Override
        JsonNode delta(JsonNode event) {
            return event.at("/choices/0/delta");
        }
    },

    MESSAGES {
        // Counts are cumulative, and a later one may leave fields out. Cached input is not among input_tokens.
        @Override
        Tokens count(JsonNode event, Tokens soFar) {
            JsonNode usage = event.has("message") ? event.at("/message/usage") : event.path("usage");
            long fresh =
                    Math.max(number(usage.path("input_tokens")), soFar.input() - soFar.cached() - soFar.cacheWrite());
            long cached = Math.max(number(usage.path("cache_read_input_tokens")), soFar.cached());
            long written = Math.max(number(usage.path("cache_creation_input_tokens")), soFar.cacheWrite());
            return new Tokens(
                    fresh + cached + written,
                    cached,
                    written,
                    Math.max(number(usage.path("output_tokens")), soFar.output()));
        }

        @Override
        boolean finishes(JsonNode event) {
            return event.path("type").asText().equals("message_delta") && event.hasNonNull("usage");
        }

        @Override
        JsonNode delta(JsonNode event) {
            JsonNode delta = event.path("delta");
            return List.of("text", "thinking", "partial_json").stream()
                    .filter(delta::has)
                    .findFirst()
                    .map(delta::path)
                    .orElse(delta.path("text"));
        }
    };

    /** No call takes more, and sums of such counts cannot overflow. */
    private static final long MAX_COUNT = Integer.MAX_VALUE;

    /** The call's count after this event. */
    abstract Tokens count(JsonNode event, Tokens soFar);

    /** Whether the event is one that has a stream's final count. */
    abstract boolean finishes(JsonNode event);

    /** The part of a streamed event that the model wrote. */
    abstract JsonNode delta(JsonNode event);

    /** xAI's completion_tokens leave out reasoning, where OpenAI's include it. The total has it for both. */
    private static Tokens openAi(JsonNode usage, String in, String out, Tokens soFar) {
        if (!usage.isObject()) {
            return soFar;
        }
        long input = number(usage.path(in + "_tokens"));
        JsonNode details = usage.path(in + "_tokens_details");
        long cached = Math.min(input, number(details.path("cached_tokens")));
        long written = Math.min(input - cached, number(details.path("cache_write_tokens")));
        return new Tokens(
                input,
                cached,
                written,
                Math.max(number(usage.path(out + "_tokens")), number(usage.path("total_tokens")) - input));
    }

    private static long number(JsonNode count) {
        return Math.clamp(count.asLong(), 0, MAX_COUNT);
    }
}
