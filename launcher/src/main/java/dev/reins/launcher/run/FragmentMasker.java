package dev.reins.launcher.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.OutputReader;
import dev.reins.harnesses.Signal;
import dev.reins.schemas.Json;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Masks a secret that an agent streams a few characters a line, as it does a model's text. Lines wait here only while
 * the text so far ends in the beginning of a secret.
 */
final class FragmentMasker implements LineSplitter.Sink {
    private static final int MAX_HELD_BYTES = 4 << 20;
    private static final String STARS = "***";

    private final List<String> secrets;
    private final OutputReader reader;
    private final LineSplitter.Sink sink;
    private final List<Line> held = new ArrayList<>();
    private final StringBuilder text = new StringBuilder();
    private int heldBytes;
    private boolean inLongLine;

    private record Line(byte[] bytes, String fragment, long offsetAfter) {}

    FragmentMasker(List<String> secrets, Harness harness, LineSplitter.Sink sink) {
        this.secrets = secrets;
        this.reader = new OutputReader(harness);
        this.sink = sink;
    }

    @Override
    public void accept(byte[] piece, boolean more, long offsetAfter) {
        Optional<String> fragment = more || inLongLine ? Optional.empty() : fragmentOf(reader.read(piece, false));
        inLongLine = more;
        if (fragment.isEmpty()) {
            finish();
            sink.accept(piece, more, offsetAfter);
            return;
        }
        held.add(new Line(piece, fragment.get(), offsetAfter));
        text.append(fragment.get());
        heldBytes += piece.length + 1;
        if (heldBytes > MAX_HELD_BYTES || secrets.stream().noneMatch(this::mayGoOn)) {
            finish();
        }
    }

    /** Empty if the line ends the text. A line that means nothing adds nothing to it. */
    private static Optional<String> fragmentOf(List<Signal> signals) {
        return switch (signals.size() == 1 ? signals.getFirst() : null) {
            case Signal.Message(String part, boolean fragment) when fragment -> Optional.of(part);
            case Signal.Reasoning(String part, boolean fragment) when fragment -> Optional.of(part);
            case null, default -> signals.isEmpty() ? Optional.of("") : Optional.empty();
        };
    }

    private boolean mayGoOn(String secret) {
        String tail = text.substring(Math.max(0, text.length() - secret.length() + 1));
        return IntStream.range(0, tail.length()).anyMatch(at -> secret.regionMatches(0, tail, at, tail.length() - at));
    }

    @Override
    public void finish() {
        var hidden = new BitSet();
        for (String secret : secrets) {
            for (int at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
                hidden.set(at, at + secret.length());
            }
        }
        int start = 0;
        for (Line line : held) {
            int end = start + line.fragment().length();
            boolean clean = hidden.get(start, end).isEmpty();
            sink.accept(clean ? line.bytes() : rewritten(line, masked(hidden, start, end)), false, line.offsetAfter());
            start = end;
        }
        held.clear();
        text.setLength(0);
        heldBytes = 0;
    }

    private String masked(BitSet hidden, int start, int end) {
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
        replaceLast(tree, line.fragment(), masked);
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
