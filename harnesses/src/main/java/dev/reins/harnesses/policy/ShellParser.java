package dev.reins.harnesses.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds every simple command in the text of a POSIX shell or bash. It does not check that each {@code if} has its
 * {@code fi}: text that a shell rejects runs no more than was found here.
 */
final class ShellParser {
    /** The reserved words after which a command may start. */
    private static final Set<String> PUNCTUATION =
            Set.of("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}", "!");

    static final Set<String> RESERVED = Stream.concat(
                    PUNCTUATION.stream(), Stream.of("for", "select", "case", "esac", "function", "coproc"))
            .collect(Collectors.toUnmodifiableSet());

    private static final Pattern SEPARATOR = Pattern.compile("[;&|]");

    private enum End {
        TEXT,
        PARENTHESIS,
        ARM,
        ESAC
    }

    private final Cursor text;
    private final List<SimpleCommand> found;
    private final WordReader words;
    private final Redirections redirections;
    private int depth;

    private ShellParser(Cursor text, List<SimpleCommand> found, int outerDepth, boolean inSubstitution) {
        this.text = text;
        this.found = found;
        depth = Unreadable.deeper(outerDepth);
        words = new WordReader(text, found, depth);
        redirections = new Redirections(text, words, found, depth, inSubstitution);
    }

    static List<SimpleCommand> parse(String script, int depth) {
        var found = new ArrayList<SimpleCommand>();
        new ShellParser(new Cursor(script), found, depth, false).listUntil(End.TEXT);
        return found;
    }

    /** The rest of a {@code $(...)}. */
    static void substitution(Cursor text, List<SimpleCommand> found, int depth) {
        new ShellParser(text, found, depth, true).listUntil(End.PARENTHESIS);
    }

    private void listUntil(End end) {
        Unreadable.when(list() != end || redirections.awaitsDocument());
    }

    private End nestedList() {
        depth = Unreadable.deeper(depth);
        End end = list();
        depth--;
        return end;
    }

    private End list() {
        while (true) {
            skipLines();
            if (text.atEnd()) {
                return End.TEXT;
            } else if (text.take(")")) {
                return End.PARENTHESIS;
            } else if (text.take(";;&") || text.take(";;") || text.take(";&")) {
                return End.ARM;
            } else if (text.take("((")) {
                words.arithmetic();
            } else if (text.take("(")) {
                Unreadable.when(nestedList() != End.PARENTHESIS);
            } else if (text.take(SEPARATOR).isEmpty() && command()) {
                return End.ESAC;
            }
        }
    }

    /** Reads a simple command, or what a reserved word starts. True if that word was {@code esac}. */
    private boolean command() {
        var assignments = new ArrayList<Word>();
        var argv = new ArrayList<Word>();
        CharSequence input = Word.COMPUTED.text();
        boolean ambiguous = false;
        for (boolean first = true; ; first = false) {
            text.skipBlanks();
            String operator = redirections.operator();
            if (!operator.isEmpty()) {
                input = redirections.target(operator, input);
                ambiguous |= operator.startsWith("&");
                continue;
            } else if (!words.seesWord()) {
                break;
            }
            // After &>, bash sees more arguments where a POSIX shell sees a new command.
            Unreadable.when(ambiguous);
            Word word = words.word();
            Unreadable.when(argv.isEmpty() && word.opensSubscript());
            if (first && compound(word)) {
                return word.is("esac");
            } else if (word.isAssignment() && text.take("(")) {
                arrayElements();
            }
            (argv.isEmpty() && word.isAssignment() ? assignments : argv).add(word);
        }
        if (text.take("(")) {
            // A function's definition. Its body follows, and is judged whether or not it is called.
            Unreadable.when(argv.size() != 1);
            text.skipBlanks();
            text.expect(")");
        } else {
            found.add(new SimpleCommand(assignments, argv, input));
        }
        return false;
    }

    private boolean compound(Word word) {

        switch (word.bare()) {
            case "for", "select" -> loopHead();
            case "case" -> caseArms();
            case "function" -> nextWord();
            case "[[" -> condition(word);
            case "time" -> {
                text.skipBlanks();
                return !text.sees("-");
            }
            default -> {
                return word.is("esac") || PUNCTUATION.contains(word.bare());
            }
        }
        return true;
    }

    private void loopHead() {
        text.skipBlanks();
        if (text.sees("((")) {
            return;
        }
        Word variable = Word.of(words.word().text() + "=" + Word.UNKNOWN);
        found.add(new SimpleCommand(List.of(variable), List.of(), ""));
        skipLines();
        if (text.take("in")) {
            for (text.skipBlanks(); words.seesWord(); text.skipBlanks()) {
                words.word();
            }
        }
    }

    private void caseArms() {
        nextWord();
        skipLines();
        text.expect("in");
        End end = End.ARM;
        while (end == End.ARM) {
            skipLines();
            boolean opened = text.take("(");
            if (nextWord().is("esac") && !opened) {
                return;
            }
            for (text.skipBlanks(); text.take("|"); text.skipBlanks()) {
                nextWord();
            }
            text.expect(")");
            end = nestedList();
        }
        Unreadable.when(end != End.ESAC);
    }

    /** Within {@code [[ ]]}, the operators are part of the test. */
    private void condition(Word opening) {
        var argv = new ArrayList<>(List.of(opening));
        while (!argv.getLast().is("]]")) {
            skipLines();
            if (words.seesWord()) {
                argv.add(words.word());
            } else {
                Unreadable.when(text.next() == ';');
            }
        }
        found.add(SimpleCommand.of(argv));
    }

    private void arrayElements() {
        for (skipLines(); !text.take(")"); skipLines()) {
            words.word();
        }
        Unreadable.when(words.seesWord());
    }

    private Word nextWord() {
        text.skipBlanks();
        return words.word();
    }

    private void skipLines() {
        for (text.skipBlanks(); text.take("\n"); text.skipBlanks()) {
            redirections.afterNewline();
        }
    }
}
