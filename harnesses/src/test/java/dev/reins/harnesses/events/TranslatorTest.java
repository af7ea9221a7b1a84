package dev.reins.harnesses.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.OutputReader;
import dev.reins.harnesses.Signal;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Json;
import dev.reins.schemas.Ruling;
import dev.reins.schemas.Run;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import org.junit.jupiter.api.Test;

class TranslatorTest {
    private static final Run RUN = Json.read(
            "{\"runId\": \"r\", \"status\": \"succeeded\", \"harness\": \"codex\", \"createdAt\": 1, \"finishedAt\": 2}"
                    .getBytes(UTF_8),
            Run.class);
    private static final String LONG = "a" + "🐎".repeat(EntryEvents.MAX_PIECE_CHARS);

    @Provide
    Arbitrary<List<Signal>> signals() {
        Arbitrary<String> text = Arbitraries.frequency(
                Tuple.of(50, "word"), Tuple.of(10, ""), Tuple.of(10, "\ud83d\""), Tuple.of(1, LONG));
        Arbitrary<String> id =
                Arbitraries.oneOf(text, Arbitraries.integers().between(0, 500).map(String::valueOf));
        Arbitrary<Boolean> fragment = Arbitraries.of(true, false);
        return Arbitraries.<Signal>oneOf(
                        Combinators.combine(text, fragment).as(Signal.Message::new),
                        Combinators.combine(text, fragment).as(Signal.Reasoning::new),
                        Combinators.combine(id, text)
                                .as((call, words) -> new Signal.ToolStarted(
                                        call, words, Json.object().put("a", words))),
                        Combinators.combine(id, text, Arbitraries.of(Signal.ToolOutcome.class))
                                .as(Signal.ToolEnded::new),
                        text.map(Signal.Warning::new),
                        Arbitraries.just(new Signal.Ended(null)))
                .list()
                .ofMaxSize(200);
    }

    @Property(seed = "1", tries = 100)
    void whateverAnAgentSaysIsWellBracketedAndWholeThoughTheStateIsStoredAfterEachLine(
            @ForAll("signals") List<Signal> signals) {
        List<Event> events = new ArrayList<>();
        Brackets brackets = Brackets.NONE;
        for (int seq = 1; seq <= signals.size() + 1; seq++) {
            var made = new EntryEvents("r", seq, 0, Json.read(Json.bytes(brackets), Brackets.class));
            if (seq <= signals.size()) {
                made.add(signals.get(seq - 1));
            } else {
                made.closeAll();
            }
            events.addAll(made.events());
            brackets = made.brackets();
        }

        assertWellBracketed(events);
        assertThat(text(events))
                .isEqualTo(signals.stream()
                        .map(signal -> signal instanceof Signal.Message message ? message.text() : "")
                        .collect(Collectors.joining()));
    }

    @Test
    void callsThatNeverEndTakeBoundedRoom() {
        var made = new EntryEvents("r", 1, 0, Brackets.NONE);
        for (int i = 0; i < 1000; i++) {
            made.add(new Signal.ToolStarted("x".repeat(10_000) + i, "shell", Json.object()));
        }

        assertThat(Json.bytes(made.brackets())).hasSizeLessThan(8000);
        made.closeAll();
        assertWellBracketed(made.events());
    }

    @Test
    void aRepeatedStartOrResultIsIgnoredAndAResultWithNoStartGetsOne() {
        var made = new EntryEvents("r", 1, 0, Brackets.NONE);
        var start = new Signal.ToolStarted("a", "shell", Json.object());
        var result = new Signal.ToolEnded("a", "out", Signal.ToolOutcome.FAILED);
        List.of(start, start, result, result, new Signal.ToolEnded("b", "", Signal.ToolOutcome.SUCCEEDED))
                .forEach(made::add);

        assertWellBracketed(made.events());
        assertThat(json(made.events()).flatMap(event -> event.findValuesAsText("toolCallName").stream()))
                .containsExactly("shell", "unknown");
    }

    @Test
    void outputThatCameOnlyInFragmentsIsTheResult() {
        var made = new EntryEvents("r", 1, 0, Brackets.NONE);
        for (String last : List.of("three", "one two three")) {
            made.add(new Signal.ToolStarted(last, "shell", Json.object()));
            made.add(new Signal.Printed(last, "one ", true));
            made.add(new Signal.Printed(last, "two ", true));
            made.add(new Signal.ToolEnded(last, last, Signal.ToolOutcome.SUCCEEDED));
        }

        assertThat(json(made.events()).flatMap(event -> event.findValuesAsText("content").stream()))
                .containsExactly("one two three", "one two three");
    }

    @Test
    void aLineInPiecesIsReadAcrossRestoresAndAtTheEnd() {
        byte[] line =
                Json.bytes(Map.of("type", "item.completed", "item", Map.of("type", "agent_message", "text", LONG)));
        var translator = new Translator("r", "codex");
        for (int at = 0; at < line.length; at += 100_000) {
            byte[] piece = Arrays.copyOfRange(line, at, Math.min(line.length, at + 100_000));
            assertThat(translator.accept(entry(Entry.STDOUT, piece, true))).isEmpty();
            translator = new Translator("r", "codex", translator.brackets(), translator.unfinishedLine());
        }
        List<Event> events = translator.finish(RUN, Event.Names.of(RUN));

        assertThat(json(events).map(event -> event.path("delta").asText()).collect(Collectors.joining()))
                .isEqualTo(LONG);
    }

    @Test
    void anEndlessLineIsNotKeptAndIsReported() {
        var translator = new Translator("r", "codex");
        var piece = new byte[Entry.MAX_DATA_BYTES];
        int fitting = OutputReader.MAX_LINE_BYTES / piece.length;
        for (int i = 0; i < 2 * fitting; i++) {
            translator.accept(entry(Entry.STDOUT, piece, true));
        }

        assertThat(translator.unfinishedLine().size()).isEqualTo(fitting + 1);
        assertThat(json(translator.accept(entry(Entry.STDOUT, piece, false))))
                .singleElement()
                .satisfies(
                        event -> assertThat(event.at("/value/message").asText()).contains("not interpreted"));
        assertThat(translator.unfinishedLine()).isEmpty();
    }

    @Test
    void refusalsAndApprovalsAreCustomEventsAndUnreadableRecordsAreNone() {
        var asked = new Ruling("1", "git push", Ruling.Decision.ASK, "ap-1");
        var translator = new Translator("r", "codex");
        List<Event> events = Stream.of(
                        new Ruling("2", "ls", Ruling.Decision.ALLOW, null),
                        new Ruling("3", "sudo ls", Ruling.Decision.DENY, null),
                        Map.of(),
                        "junk",
                        asked,
                        asked.answered(true),
                        asked.answered(false))
                .flatMap(ruling -> translator.accept(entry(Entry.APPROVAL, Json.bytes(ruling), false)).stream())
                .toList();

        assertThat(json(events).map(event -> event.path("name").asText() + " " + event.path("value")))
                .containsExactly(
                        "reins.command_refused {\"command\":\"sudo ls\"}",
                        "reins.approval_requested {\"approvalId\":\"ap-1\",\"command\":\"git push\"}",
                        "reins.approval_granted {\"approvalId\":\"ap-1\",\"command\":\"git push\"}",
                        "reins.command_refused {\"approvalId\":\"ap-1\",\"command\":\"git push\"}");
    }

    /** Each message and call passes through its stages in order, and no id is used for two. */
    private static void assertWellBracketed(List<Event> events) {
        Map<String, StringBuilder> stages = new HashMap<>();
        json(events)
                .forEach(event -> stages.computeIfAbsent(
                                event.path("toolCallId")
                                        .asText(event.path("messageId").asText("none")),
                                _ -> new StringBuilder())
                        .append(event.path("type").asText())
                        .append(event.at("/metadata/more").asBoolean() ? "+ " : " "));
        assertThat(stages.values())
                .allSatisfy(
                        story -> assertThat(story)
                                .matches(
                                        "(CUSTOM )+"
                                                + "|TEXT_MESSAGE_START (TEXT_MESSAGE_CONTENT )+TEXT_MESSAGE_END "
                                                + "|REASONING_START REASONING_MESSAGE_START (REASONING_MESSAGE_CONTENT )+REASONING_MESSAGE_END REASONING_END "
                                                + "|TOOL_CALL_START (TOOL_CALL_ARGS )+TOOL_CALL_END (TOOL_CALL_RESULT\\+ )*TOOL_CALL_RESULT "));
        assertThat(events.stream().map(Event::id)).doesNotHaveDuplicates();
        assertThat(events).allMatch(event -> new EventJson().bytes(event).length < 800_000);
    }

    private static String text(List<Event> events) {
        return events.stream()
                .map(event ->
                        event.body() instanceof Event.TextContent content && content.voice() == Event.Voice.MESSAGE
                                ? content.delta()
                                : "")
                .collect(Collectors.joining());
    }

    private static Stream<JsonNode> json(List<Event> events) {
        return events.stream().map(event -> Json.read(new EventJson().bytes(event), JsonNode.class));
    }

    private static Entry entry(String kind, byte[] data, boolean more) {
        return new Entry(1, 1, 0, kind, data, more, false, 0, 0);
    }
}
