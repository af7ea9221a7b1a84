package dev.reins.harnesses.policy;

import java.util.ArrayDeque;
import java.util.List;
import java.util.regex.Pattern;

/** Reads redirections, and the here-documents that they leave for the end of the line. */
final class Redirections {
    private static final Pattern OPERATOR =
            Pattern.compile("(?:[0-9]++|\\{\\w++})?(?:<<<|<<-?|<[>&]|>[>&|]|[<>](?!\\())|&>>?");
    private static final Pattern DELIMITER = Pattern.compile("[\\w .!@%+:=-]++");

    private final Cursor text;
    private final WordReader words;
    private final List<SimpleCommand> found;
    private final int depth;
    private final boolean inSubstitution;
    private final ArrayDeque<Document> awaited = new ArrayDeque<>();

    private record Document(String delimiter, boolean expands, boolean stripsTabs, StringBuilder body) {}

    Redirections(Cursor text, WordReader words, List<SimpleCommand> found, int depth, boolean inSubstitution) {
        this.inSubstitution = inSubstitution;
        this.text = text;
        this.words = words;
        this.found = found;
        this.depth = depth;
    }

    /** The operator that starts here, or nothing. */
    String operator() {
        return text.take(OPERATOR);
    }

    /** Reads an operator's target. Returns the command's {@linkplain SimpleCommand#input input} after it. */
    CharSequence target(String operator, CharSequence input) {
        text.skipBlanks();
        Word target = words.word();
        CharSequence content;
        if (operator.endsWith("<<<")) {
            content = target.text();
        } else if (operator.contains("<<")) {
            Unreadable.when(!DELIMITER.matcher(target.text()).matches());
            var body = new StringBuilder();
            awaited.add(new Document(target.text(), target.is(target.text()), operator.endsWith("-"), body));
            content = body;
        } else {
            content = operator.endsWith("<") && !isStream(target) ? "" : Word.COMPUTED.text();
        }
        return operator.startsWith("<") || operator.startsWith("0") ? content : input;
    }

    /** Whether the path names another command's output rather than a file. */
    static boolean isStream(Word path) {
        return path.text().contains("/dev/std") || path.text().contains("/fd/");
    }

    void afterNewline() {
        while (!awaited.isEmpty()) {
            Document document = awaited.remove();
            String body = body(document);
            document.body()
                    .append(document.expands() ? new WordReader(new Cursor(body), found, depth).document() : body);
        }
    }

    boolean awaitsDocument() {
        return !awaited.isEmpty();
    }

    private String body(Document document) {
        var body = new StringBuilder();
        while (true) {
            Unreadable.when(text.atEnd());
            String line = document.expands() ? continuedLine() : text.line();
            line = document.stripsTabs() ? line.replaceFirst("^\t+", "") : line;
            if (line.equals(document.delimiter())) {
                return body.toString();
            }
            // Within $(...), bash ends the document here and other shells do not.
            Unreadable.when(line.startsWith(document.delimiter()) && line.contains(")") && inSubstitution);
            body.append(line).append('\n');
        }
    }

    private String continuedLine() {
        var line = new StringBuilder();
        while (!text.atEnd() && !text.take("\n")) {
            if (!text.take("\\\n")) {
                line.append(text.take("\\\\") ? "\\\\" : String.valueOf(text.next()));
            }
        }
        return line.toString();
    }
}
