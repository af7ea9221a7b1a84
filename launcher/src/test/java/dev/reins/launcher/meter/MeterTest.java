package dev.reins.launcher.meter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The samples have the shape of the vendors' replies, with the fields that do not bear on usage thinned out. */
class MeterTest {
    private static final int REQUEST_BYTES = 4000;

    private static final String RESPONSES_USAGE = """
            {"input_tokens":9000,"input_tokens_details":{"cached_tokens":8192},"output_tokens":410,\
            "output_tokens_details":{"reasoning_tokens":384},"total_tokens":9410}""";

    private static final String RESPONSES_START = """
            event: response.created
            data: {"type":"response.created","sequence_number":0,"response":{"id":"resp_1","status":"in_progress","usage":null}}

            event: response.output_text.delta
            data: {"type":"response.output_text.delta","item_id":"msg_1","delta":"\\"usage\\":{\\"input_tokens\\":1}"}

            """;

    private static final String CHAT_START = """
            data: {"object":"chat.completion.chunk","choices":[],"prompt_filter_results":[]}

            data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":{"content":"Grüße!"},"finish_reason":null}],"usage":null}

            data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":{},"finish_reason":"stop"}],"usage":null}

            """;

    private static final String MESSAGES_START = """
            event: message_start
            data: {"type":"message_start","message":{"id":"msg_1","content":[],"usage":{"input_tokens":12,\
            "cache_creation_input_tokens":300,"cache_read_input_tokens":20000,"output_tokens":1}}}

            event: ping
            data: {"type": "ping"}

            event: content_block_delta
            data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Twelve bytes"}}

            """;

    @Test
    void responsesCountCachedAndReasoningTokensWithinTheirTotals() {
        var expected = new Charge(new Tokens(9000, 8192, 0, 410), true);

        assertThat(charge(
                        Dialect.RESPONSES,
                        "{\n  \"object\": \"response\",\n\n  \"usage\": %s\n}\n".formatted(RESPONSES_USAGE)))
                .isEqualTo(expected);
        for (String end : List.of("completed", "incomplete", "failed")) {
            String last = "event: response.%1$s\ndata: {\"type\":\"response.%1$s\",\"response\":{\"usage\":%2$s}}\n\n"
                    .formatted(end, RESPONSES_USAGE);
            assertThat(charge(Dialect.RESPONSES, RESPONSES_START + last)).isEqualTo(expected);
        }
    }

    @Test
    void chatCompletionsCountReasoningOnceWhicheverWayTheVendorDoes() {
        String usage = """
                "usage":{"prompt_tokens":32,"completion_tokens":%d,"total_tokens":135,\
                "prompt_tokens_details":{"cached_tokens":6},"completion_tokens_details":{"reasoning_tokens":94}}""";
        var expected = new Charge(new Tokens(32, 6, 0, 103), true);

        for (String told : List.of(usage.formatted(103), usage.formatted(9))) {
            assertThat(charge(Dialect.CHAT_COMPLETIONS, "{\"choices\":[{\"message\":{}}],%s}".formatted(told)))
                    .isEqualTo(expected);
            assertThat(charge(
                            Dialect.CHAT_COMPLETIONS,
                            CHAT_START + "data: {\"choices\":[],%s}\n\ndata: [DONE]\n\n".formatted(told)))
                    .isEqualTo(expected);
        }
    }

    @Test
    void messagesAddCachedInputAndTakeTheLastOutputCount() {
        var expected = new Charge(new Tokens(20_312, 20_000, 300, 116), true);
        String end = """
                event: message_delta
                data: {"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},
                data: "usage":{"output_tokens":116}}

                event: message_stop
                data: {"type":"message_stop"}
                """;

        assertThat(charge(Dialect.MESSAGES, MESSAGES_START + end)).isEqualTo(expected);
        assertThat(charge(Dialect.MESSAGES, """
                {"type":"message","usage":{"input_tokens":12,"cache_creation_input_tokens":300,"cache_read_input_tokens":20000,"output_tokens":116}}""")).isEqualTo(expected);
    }

    @Test
    void whatTheModelDoesNotCountIsEstimated() {
        assertThat(charge(Dialect.RESPONSES, RESPONSES_START + "data: {\"type\":\"response.comp"))
                .isEqualTo(new Charge(new Tokens(1000, 0, 0, 7), false));
        assertThat(charge(Dialect.CHAT_COMPLETIONS, CHAT_START + "data: [DONE]\n\n"))
                .isEqualTo(new Charge(new Tokens(1000, 0, 0, 2), false));
        assertThat(charge(Dialect.MESSAGES, MESSAGES_START))
                .isEqualTo(new Charge(new Tokens(20_312, 20_000, 300, 3), false));
        assertThat(charge(Dialect.CHAT_COMPLETIONS, "{\"usage\":{\"prompt_tokens\":-5}}"))
                .isEqualTo(new Charge(new Tokens(1000, 0, 0, 8), false));
    }

    @Test
    void anEventThatIsTooLongIsSkipped() {
        var meter = new ReplyMeter(Dialect.RESPONSES);
        meter.feed("data: {\"image\":\"%s\"}\n\n"
                .formatted("A".repeat(ReplyMeter.MAX_EVENT_BYTES))
                .getBytes(UTF_8));
        meter.feed("data: {\"type\":\"response.completed\",\"response\":{\"usage\":%s}}\n\n"
                .formatted(RESPONSES_USAGE)
                .getBytes(UTF_8));

        assertThat(meter.charge(0).tokens().total()).isEqualTo(9410);
    }

    @Test
    void eachKindOfTokenHasItsPrice() {
        var tokens = new Tokens(4_000_000, 2_000_000, 1_000_000, 100_000);

        assertThat(new Prices(3.0, 15.0, 0.3, 3.75).costUsd(tokens)).isEqualTo(8.85);
        assertThat(new Prices(3.0, 15.0, null, null).costUsd(tokens)).isEqualTo(13.5);
        assertThatThrownBy(() -> new Prices(3.0, null, null, null).check("prices"))
                .hasMessageContaining("prices.outputPerMillion");
        assertThatThrownBy(() -> new Prices(3.0, 1.0, -1.0, null).check("prices"))
                .hasMessageContaining("prices.cachedInputPerMillion");
    }

    @Test
    void aRunMaySpendItsWholeCapButAskForNoMore() {
        var all = new Tokens(100, 0, 0, 20);
        Reading atCap = Reading.ZERO.withOpen(new Charge(all, true));

        for (Budget budget :
                List.of(new Budget(120L, null, null), new Budget(null, 0.0003, new Prices(1.0, 10.0, null, null)))) {
            assertThat(budget.exhaustedBy(new Tokens(100, 0, 0, 19))).isEmpty();
            assertThat(budget.exhaustedBy(all)).isPresent();
            assertThat(budget.breach(atCap.withOpen(new Charge(all, false)))).isEmpty();
            assertThat(budget.breach(atCap.withRefusal())).isPresent();
            assertThat(budget.breach(atCap.withOpen(new Charge(all, true)))).isPresent();
        }
    }

    /** The same whether the reply comes whole, or a byte at a time with a byte order mark and CRLF. */
    private static Charge charge(Dialect dialect, String reply) {
        var whole = new ReplyMeter(dialect);
        whole.feed(reply.getBytes(UTF_8));
        whole.end();
        var trickled = new ReplyMeter(dialect);
        for (byte next : ("\uFEFF" + reply.replace("\n", "\r\n")).getBytes(UTF_8)) {
            trickled.feed(new byte[] {next});
        }
        trickled.end();
        assertThat(trickled.charge(REQUEST_BYTES)).isEqualTo(whole.charge(REQUEST_BYTES));
        return whole.charge(REQUEST_BYTES);
    }
}
