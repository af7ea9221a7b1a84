package dev.reins.harnesses.policy;

import static dev.reins.harnesses.policy.Word.UNKNOWN;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads words. The commands that their expansions would run go to {@code found}. */
final class WordReader {
    private static final String WORD_ENDS = " \t\n;&|()<>";
    private static final Pattern PARAMETER = Pattern.compile("[A-Za-z_]\\w*+|[0-9@*#?$!-]");
    private static final Pattern CONTINUATIONS = Pattern.compile("(?:\\\\\n)*+");
    private static final Pattern CONSTANT = Pattern.compile("[0-9\\s()+*/%<>-]*+");

    /** The start of a <code>${...}</code> that neither assigns nor evaluates anything. */
    private static final Pattern PLAIN_EXPANSION =
            Pattern.compile("#?(?:\\w++|[@*#?$!-])(?:\\[[@*0-9]++])?(?=[}#%/^,]|:?[-+?])");

    /** Arithmetic can assign to PATH, or run a command held in a variable, so it counts as a command of this name. */
    private static final SimpleCommand ARITHMETIC = SimpleCommand.of(List.of(Word.of("((")));

    private final Cursor text;
    private final List<SimpleCommand> found;
    private int depth;

    WordReader(Cursor text, List<SimpleCommand> found, int depth) {
        this.text = text;
        this.found = found;
        this.depth = depth;
    }

    boolean seesWord() {
        return seesProcess() || !(text.atEnd() || text.seesOneOf(WORD_ENDS));
    }

    Word word() {
        Unreadable.when(!seesWord());
        var value = new StringBuilder();
        var bare = new StringBuilder();
        while (seesWord()) {
            if (!text.take("\\\n")) {
                String special = special();
                char plain = special == null ? text.next() : UNKNOWN;
                value.append(special == null ? String.valueOf(plain) : special);
                bare.append(plain);
            }
        }
        return new Word(value.toString(), bare.toString());
    }

    /** The whole text, as the body of a here-document whose delimiter has no quotes. */
    String document() {
        var value = new StringBuilder();
        while (!text.atEnd()) {
            value.append(quotedPiece("$`\\"));
        }
        return value.toString();
    }

    /** The rest of a {@code ((...))}. */
    void arithmetic() {
        var expression = new StringBuilder();
        for (int open = 0; open > 0 || !text.sees(")"); ) {
            open += text.sees("(") ? 1 : text.sees(")") ? -1 : 0;
            Unreadable.when(text.seesOneOf("'\\"));
            expression.append(text.take("\"") ? doubleQuoted() : quotedPiece(""));
        }
        text.expect("))");
        if (!CONSTANT.matcher(expression).matches()) {
            found.add(ARITHMETIC);
        }
    }

    private boolean seesProcess() {
        return text.sees("<(") || text.sees(">(");
    }

    /** The value of the quotation or expansion that starts here, if one does. */
    private @Nullable String special() {
        if (text.take("<(") || text.take(">(")) {
            ShellParser.substitution(text, found, depth);
            return "/dev/fd/" + UNKNOWN;
        } else if (text.take("\\")) {
            return String.valueOf(text.next());
        } else if (text.take("'")) {
            return text.through('\'');
        } else if (text.take("\"")) {
            return doubleQuoted();
        } else if (text.take("`")) {
            return backticks("$`\\");
        } else if (!text.take("$")) {
            return null;
        }
        text.take(CONTINUATIONS);
        return text.take("'") ? escapedString() : text.take("\"") ? doubleQuoted() : expansion();
    }

    private String doubleQuoted() {
        var value = new StringBuilder();
        while (!text.take("\"")) {
            value.append(quotedPiece("$`\\\""));
        }
        return value.toString();
    }

    private String quotedPiece(String escapable) {
        if (text.take("\\\n")) {
            return "";
        } else if (text.take("`")) {
            return backticks(escapable);
        } else if (text.take("$")) {
            text.take(CONTINUATIONS);
            return expansion();
        }
        return String.valueOf(unescaped(escapable));
    }

    private char unescaped(String escapable) {
        char next = text.next();
        return next == '\\' && text.seesOneOf(escapable) ? text.next() : next;
    }

    /** The rest of a {@code $'...'}. Shells disagree on where it ends if a quote is escaped. */
    private String escapedString() {
        var body = new Cursor(text.through('\''));
        var value = new StringBuilder();
        while (!body.atEnd()) {
            value.append(
                    !body.take("\\")
                            ? body.next()
                            : switch (body.next()) {
                                case 'n' -> '\n';
                                case 't' -> '\t';
                                case '\\' -> '\\';
                                default -> UNKNOWN;
                            });
        }
        return value.toString();
    }

    private String backticks(String escapable) {
        var script = new StringBuilder();
        while (!text.take("`")) {
            script.append(unescaped(escapable));
        }
        found.addAll(ShellParser.parse(script.toString(), depth));
        return Word.COMPUTED.text();
    }

    /** What follows a dollar sign. */
    private String expansion() {
        Unreadable.when(text.sees("["));
        depth = Unreadable.deeper(depth);
        boolean expands = true;
        if (text.take("((")) {
            arithmetic();
        } else if (text.take("(")) {
            ShellParser.substitution(text, found, depth);
        } else if (text.take("{")) {
            braces();
        } else {
            expands = !text.take(PARAMETER).isEmpty();
        }
        depth--;
        return expands ? Word.COMPUTED.text() : "$";
    }

    private void braces() {
        Unreadable.when(text.seesOneOf(" \t\n|("));
        if (text.take(PLAIN_EXPANSION).isEmpty()) {
            found.add(ARITHMETIC);
        }
        while (!text.take("}")) {
            if (text.take("'")) {
                // Whether these quotes count depends on the shell and the operator.
                Unreadable.when(text.through('\'').chars().anyMatch(inside -> "$`}\"".indexOf(inside) >= 0));
            } else {
                Unreadable.when(text.sees("$'"));
                if (special() == null) {
                    text.next();
                }
            }
        }
    }
}
