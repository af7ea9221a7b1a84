package dev.reins.launcher.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.OutputReader;
import dev.reins.harnesses.Signal;
import dev.reins.launcher.secrets.Masker;
import dev.reins.schemas.Json;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Masks a secret that an agent streams a few characters a line, as it does a model's text or a command's output. Lines
 * wait here only while some text so far ends in the beginning of a secret.
 */
final class FragmentMasker implements LineSplitter.Sink {
    private static final int MAX_HELD_BYTES = 4 << 20;
    private static final String STARS = "***";
    private static final String MODEL = "";

    private final List<String> secrets;
    private final OutputReader reader;
    private final LineSplitter.Sink sink;
    private final List<Line> held = new ArrayList<>();
    private final Map<String, StringBuilder> texts = new HashMap<>();
    private int heldBytes;
    private boolean inLongLine;

    /** @param source the id of the call that printed it, since calls run side by side */
    private record Fragment(String source, String text) {}

    /** @param start where the fragment lies in its source's text */
    private record Line(byte[] bytes, Fragment fragment, int start, long offsetAfter) {}

    FragmentMasker(List<String> secrets, Harness harness, LineSplitter.Sink sink) {
        this.secrets = secrets;
        this.reader = new OutputReader(harness);
        this.sink = sink;
    }

    @Override
    public void accept(byte[] piece, boolean more, long offsetAfter) {
        boolean whole = !more && !inLongLine;
        inLongLine = more;
        List<Signal> signals = whole ? reader.read(piece, false) : List.of();
        Optional<Fragment> fragment = whole ? fragmentOf(signals) : Optional.empty();
        if (fragment.isEmpty()) {
            finish();
            sink.accept(withoutSecretsBeginning(piece, signals), more, offsetAfter);
            return;
        }
        StringBuilder text = texts.computeIfAbsent(fragment.get().source(), _ -> new StringBuilder());
        held.add(new Line(piece, fragment.get(), text.length(), offsetAfter));
        text.append(fragment.get().text());
        heldBytes += piece.length + 1;
        if (heldBytes > MAX_HELD_BYTES
                || texts.values().stream()
                        .flatMap(this::beginningsAtEndOf)
                        .findAny()
                        .isEmpty()) {
            finish();
        }
    }

    /** Empty if the line ends the texts. A line that means nothing adds nothing to them. */
    private static Optional<Fragment> fragmentOf(List<Signal> signals) {
        return Optional.ofNullable(
                switch (signals.size() == 1 ? signals.getFirst() : null) {
                    case Signal.Message(String part, boolean fragment) when fragment -> new Fragment(MODEL, part);
                    case Signal.Reasoning(String part, boolean fragment) when fragment -> new Fragment(MODEL, part);
                    case Signal.Printed(String call, String part, boolean fragment)
                    when fragment -> new Fragment(call, part);
                    case null, default -> signals.isEmpty() ? new Fragment(MODEL, "") : null;
                });
    }

    /** A report of all output so far need not wait: if it was no secret after all, the next one shows it. */
    private byte[] withoutSecretsBeginning(byte[] line, List<Signal> signals) {
        List<String> beginnings = signals.stream()
                .flatMap(signal ->
                        signal instanceof Signal.Printed printed ? beginningsAtEndOf(printed.text()) : Stream.empty())
                .toList();
        return beginnings.isEmpty() ? line : new Masker(beginnings).mask(line);
    }

    /** For each secret, the longest proper beginning of it that the text ends in. */
    private Stream<String> beginningsAtEndOf(CharSequence text) {
        return secrets.stream().flatMap(secret -> {
            String tail = text.subSequence(Math.max(0, text.length() - secret.length() + 1), text.length())
                    .toString();
            return IntStream.range(0, tail.length())
                    .filter(at -> secret.regionMatches(0, tail, at, tail.length() - at))
                    .limit(1)
                    .mapToObj(tail::substring);
        });
    }

    @Override
    public void finish() {
        Map<String, BitSet> hiddenBySource = new HashMap<>();
        for (Line line : held) {
            StringBuilder text = requireNonNull(texts.get(line.fragment().source()));
            BitSet hidden = hiddenBySource.computeIfAbsent(line.fragment().source(), _ -> secretsIn(text));
            int end = line.start() + line.fragment().text().length();
            boolean clean = hidden.get(line.start(), end).isEmpty();
            sink.accept(
                    clean ? line.bytes() : rewritten(line, masked(text, hidden, line.start(), end)),
                    false,
                    line.offsetAfter());
        }
        held.clear();
        texts.clear();
        heldBytes = 0;
    }

    private BitSet secretsIn(StringBuilder text) {
        var hidden = new BitSet();
        for (String secret : secrets) {
            for (int at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
                hidden.set(at, at + secret.length());
            }
        }
        return hidden;
    }

    private static String masked(StringBuilder text, BitSet hidden, int start, int end) {
        var masked = new StringBuilder();
        for (int at = start; at < end; at++) {
            if (!hidden.get(at)) {
                masked.append(text.charAt(at));
            } else if (at == 0 || !hidden.get(at - 1)) {
                masked.append(STARS);
            }
        }
        return masked.toString();
    }

    /** Only the last value that equals the fragment: an earlier one, such as the line's type, may do so by chance. */
    private static byte[] rewritten(Line line, String masked) {
        JsonNode tree = Json.read(line.bytes(), JsonNode.class);
        replaceLast(tree, line.fragment().text(), masked);
        return Json.bytes(tree);
    }

    private static boolean replaceLast(JsonNode node, String fragment, String masked) {
        for (var property : List.copyOf(node.properties()).reversed()) {
            if (fragment.equals(property.getValue().textValue())) {
                ((ObjectNode) node).put(property.getKey(), masked);
                return true;
            } else if (replaceLast(property.getValue(), fragment, masked)) {
                return true;
            }
        }
        return false;
    }
}
